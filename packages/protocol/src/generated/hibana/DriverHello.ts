// Original file: proto/master.proto


export interface DriverHello__Input {
  'application'?: (string);
  'name'?: (string);
  'batchFormat'?: (number);
}

export interface DriverHello {
  'application': (string);
  'name': (string);
  'batchFormat': (number);
}
