// Original file: proto/master.proto

import type { Long } from '@grpc/proto-loader';

export interface ExecutorStatus__Input {
  'id'?: (string);
  'address'?: (string);
  'cores'?: (number);
  'memoryBytes'?: (number | string | Long);
  'state'?: (string);
  'coresInUse'?: (number);
  'cachedBytes'?: (number | string | Long);
  'joinedMs'?: (number | string | Long);
  'reason'?: (string);
  '_reason'?: "reason";
}

export interface ExecutorStatus {
  'id': (string);
  'address': (string);
  'cores': (number);
  'memoryBytes': (number);
  'state': (string);
  'coresInUse': (number);
  'cachedBytes': (number);
  'joinedMs': (number);
  'reason'?: (string);
}
