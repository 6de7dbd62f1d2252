// Original file: proto/master.proto

import type { Long } from '@grpc/proto-loader';

export interface Heartbeat__Input {
  'draining'?: (boolean);
  'cachedBytes'?: (number | string | Long);
  'coresInUse'?: ({[key: string]: number});
}

export interface Heartbeat {
  'draining': (boolean);
  'cachedBytes': (number);
  'coresInUse': ({[key: string]: number});
}
