// Original file: proto/master.proto

import type { Long } from '@grpc/proto-loader';

export interface ExecutorInfo__Input {
  'id'?: (string);
  'address'?: (string);
  'cores'?: (number);
  'memoryBytes'?: (number | string | Long);
}

export interface ExecutorInfo {
  'id': (string);
  'address': (string);
  'cores': (number);
  'memoryBytes': (number);
}
