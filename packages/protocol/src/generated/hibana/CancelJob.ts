// Original file: proto/master.proto

import type { Long } from '@grpc/proto-loader';

export interface CancelJob__Input {
  'job'?: (number | string | Long);
}

export interface CancelJob {
  'job': (number);
}
