// Original file: proto/master.proto

import type { DriverHello__Input as _hibana_DriverHello__Input, DriverHello as _hibana_DriverHello } from '../hibana/DriverHello.ts';
import type { DriverGoodbye__Input as _hibana_DriverGoodbye__Input, DriverGoodbye as _hibana_DriverGoodbye } from '../hibana/DriverGoodbye.ts';
import type { EventReport__Input as _hibana_EventReport__Input, EventReport as _hibana_EventReport } from '../hibana/EventReport.ts';

export interface DriverReport__Input {
  'hello'?: (_hibana_DriverHello__Input | null);
  'goodbye'?: (_hibana_DriverGoodbye__Input | null);
  'events'?: (_hibana_EventReport__Input | null);
  'report'?: "hello"|"goodbye"|"events";
}

export interface DriverReport {
  'hello'?: (_hibana_DriverHello | null);
  'goodbye'?: (_hibana_DriverGoodbye | null);
  'events'?: (_hibana_EventReport | null);
}
