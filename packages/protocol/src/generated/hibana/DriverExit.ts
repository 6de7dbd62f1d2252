// Original file: proto/master.proto


export interface DriverExit__Input {
  'application'?: (string);
  'exitCode'?: (number);
  'reason'?: (string);
}

export interface DriverExit {
  'application': (string);
  'exitCode': (number);
  'reason': (string);
}
