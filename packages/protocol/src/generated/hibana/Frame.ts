// Original file: proto/link.proto

import type { Opening__Input as _hibana_Opening__Input, Opening as _hibana_Opening } from '../hibana/Opening.ts';
import type { Long } from '@grpc/proto-loader';

export interface Frame__Input {
  'opening'?: (_hibana_Opening__Input | null);
  'sequence'?: (number | string | Long);
  'pieces'?: (Buffer | Uint8Array | string)[];
  'unfinished'?: (boolean);
  'acknowledged'?: (number | string | Long);
  'draining'?: (boolean);
  'closing'?: (boolean);
}

export interface Frame {
  'opening': (_hibana_Opening | null);
  'sequence': (number);
  'pieces': (Buffer)[];
  'unfinished': (boolean);
  'acknowledged': (number);
  'draining': (boolean);
  'closing': (boolean);
}
