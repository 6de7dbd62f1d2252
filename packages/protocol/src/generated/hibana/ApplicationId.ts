// Original file: proto/master.proto


export interface ApplicationId__Input {
  'id'?: (string);
}

export interface ApplicationId {
  'id': (string);
}
