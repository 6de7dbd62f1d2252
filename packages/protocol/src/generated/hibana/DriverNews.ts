// Original file: proto/master.proto

import type { Membership__Input as _hibana_Membership__Input, Membership as _hibana_Membership } from '../hibana/Membership.ts';
import type { EventsStored__Input as _hibana_EventsStored__Input, EventsStored as _hibana_EventsStored } from '../hibana/EventsStored.ts';
import type { CancelJob__Input as _hibana_CancelJob__Input, CancelJob as _hibana_CancelJob } from '../hibana/CancelJob.ts';
import type { ExecutorStatus__Input as _hibana_ExecutorStatus__Input, ExecutorStatus as _hibana_ExecutorStatus } from '../hibana/ExecutorStatus.ts';

export interface DriverNews__Input {
  'membership'?: (_hibana_Membership__Input | null);
  'eventsStored'?: (_hibana_EventsStored__Input | null);
  'cancelJob'?: (_hibana_CancelJob__Input | null);
  'executorChanged'?: (_hibana_ExecutorStatus__Input | null);
  'news'?: "membership"|"eventsStored"|"cancelJob"|"executorChanged";
}

export interface DriverNews {
  'membership'?: (_hibana_Membership | null);
  'eventsStored'?: (_hibana_EventsStored | null);
  'cancelJob'?: (_hibana_CancelJob | null);
  'executorChanged'?: (_hibana_ExecutorStatus | null);
}
