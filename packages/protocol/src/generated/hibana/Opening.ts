// Original file: proto/link.proto


export interface Opening__Input {
  'executor'?: (string);
  'application'?: (string);
  'link'?: (string);
  'attempt'?: (number);
  'resuming'?: (boolean);
  'relayed'?: (boolean);
  'alias'?: (string);
}

export interface Opening {
  'executor': (string);
  'application': (string);
  'link': (string);
  'attempt': (number);
  'resuming': (boolean);
  'relayed': (boolean);
  'alias': (string);
}
