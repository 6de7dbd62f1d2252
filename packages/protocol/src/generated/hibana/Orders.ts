// Original file: proto/master.proto

import type { Long } from '@grpc/proto-loader';

export interface _hibana_Orders_Driver__Input {
  'application'?: (string);
  'logBytes'?: (number | string | Long);
}

export interface _hibana_Orders_Driver {
  'application': (string);
  'logBytes': (number);
}

export interface Orders__Input {
  'heartbeatMs'?: (number);
  'drivers'?: (_hibana_Orders_Driver__Input)[];
}

export interface Orders {
  'heartbeatMs': (number);
  'drivers': (_hibana_Orders_Driver)[];
}
