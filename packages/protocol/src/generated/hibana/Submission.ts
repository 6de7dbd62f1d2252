// Original file: proto/master.proto

import type { Long } from '@grpc/proto-loader';

export interface Submission__Input {
  'id'?: (string);
  'name'?: (string);
  'entry'?: (string);
  'directory'?: (string);
  'args'?: (string)[];
  'conf'?: ({[key: string]: string});
  'archiveBytes'?: (number | string | Long);
}

export interface Submission {
  'id': (string);
  'name': (string);
  'entry': (string);
  'directory': (string);
  'args': (string)[];
  'conf': ({[key: string]: string});
  'archiveBytes': (number);
}
