// Original file: proto/executor.proto


export interface Challenge__Input {
  'nonce'?: (string);
}

export interface Challenge {
  'nonce': (string);
}
