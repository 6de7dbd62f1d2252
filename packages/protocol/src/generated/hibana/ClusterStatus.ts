// Original file: proto/master.proto

import type { ExecutorStatus__Input as _hibana_ExecutorStatus__Input, ExecutorStatus as _hibana_ExecutorStatus } from '../hibana/ExecutorStatus.ts';
import type { ApplicationStatus__Input as _hibana_ApplicationStatus__Input, ApplicationStatus as _hibana_ApplicationStatus } from '../hibana/ApplicationStatus.ts';

export interface ClusterStatus__Input {
  'executors'?: (_hibana_ExecutorStatus__Input)[];
  'applications'?: (_hibana_ApplicationStatus__Input)[];
}

export interface ClusterStatus {
  'executors': (_hibana_ExecutorStatus)[];
  'applications': (_hibana_ApplicationStatus)[];
}
