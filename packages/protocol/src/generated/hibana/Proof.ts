// Original file: proto/executor.proto


export interface Proof__Input {
  'mac'?: (string);
}

export interface Proof {
  'mac': (string);
}
