// Original file: proto/master.proto

import type { Long } from '@grpc/proto-loader';

export interface LogRequest__Input {
  'application'?: (string);
  'offset'?: (number | string | Long);
  'follow'?: (boolean);
}

export interface LogRequest {
  'application': (string);
  'offset': (number);
  'follow': (boolean);
}
