// Original file: proto/master.proto


export interface DriverGoodbye__Input {
  'exitCode'?: (number);
}

export interface DriverGoodbye {
  'exitCode': (number);
}
