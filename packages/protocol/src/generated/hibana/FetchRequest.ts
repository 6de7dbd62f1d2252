// Original file: proto/executor.proto


export interface _hibana_FetchRequest_Item__Input {
  'kind'?: (string);
  'name'?: (string);
  'part'?: (number);
}

export interface _hibana_FetchRequest_Item {
  'kind': (string);
  'name': (string);
  'part': (number);
}

export interface FetchRequest__Input {
  'application'?: (string);
  'items'?: (_hibana_FetchRequest_Item__Input)[];
}

export interface FetchRequest {
  'application': (string);
  'items': (_hibana_FetchRequest_Item)[];
}
