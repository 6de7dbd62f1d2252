// Original file: proto/master.proto

import type { Long } from '@grpc/proto-loader';

export interface EventsStored__Input {
  'sequence'?: (number | string | Long);
}

export interface EventsStored {
  'sequence': (number);
}
