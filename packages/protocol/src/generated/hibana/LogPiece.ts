// Original file: proto/master.proto

import type { Long } from '@grpc/proto-loader';

export interface LogPiece__Input {
  'application'?: (string);
  'offset'?: (number | string | Long);
  'data'?: (Buffer | Uint8Array | string);
}

export interface LogPiece {
  'application': (string);
  'offset': (number);
  'data': (Buffer);
}
