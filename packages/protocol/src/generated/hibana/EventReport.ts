// Original file: proto/master.proto

import type { Long } from '@grpc/proto-loader';

export interface EventReport__Input {
  'sequence'?: (number | string | Long);
  'json'?: (string);
}

export interface EventReport {
  'sequence': (number);
  'json': (string);
}
