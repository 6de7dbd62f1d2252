// Original file: proto/master.proto

import type { ExecutorInfo__Input as _hibana_ExecutorInfo__Input, ExecutorInfo as _hibana_ExecutorInfo } from '../hibana/ExecutorInfo.ts';

export interface ExecutorHello__Input {
  'executor'?: (_hibana_ExecutorInfo__Input | null);
  'batchFormat'?: (number);
  'maxDrivers'?: (number);
  'draining'?: (boolean);
}

export interface ExecutorHello {
  'executor': (_hibana_ExecutorInfo | null);
  'batchFormat': (number);
  'maxDrivers': (number);
  'draining': (boolean);
}
