// Original file: proto/master.proto

import type { ExecutorInfo__Input as _hibana_ExecutorInfo__Input, ExecutorInfo as _hibana_ExecutorInfo } from '../hibana/ExecutorInfo.ts';

export interface Membership__Input {
  'executors'?: (_hibana_ExecutorInfo__Input)[];
  'lost'?: ({[key: string]: string});
  'uiUrl'?: (string);
}

export interface Membership {
  'executors': (_hibana_ExecutorInfo)[];
  'lost': ({[key: string]: string});
  'uiUrl': (string);
}
