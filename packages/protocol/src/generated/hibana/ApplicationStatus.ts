// Original file: proto/master.proto

import type { Long } from '@grpc/proto-loader';

export interface ApplicationStatus__Input {
  'id'?: (string);
  'name'?: (string);
  'state'?: (string);
  'deployMode'?: (string);
  'coresInUse'?: (number);
  'submittedMs'?: (number | string | Long);
  'endedMs'?: (number | string | Long);
  'exitCode'?: (number);
  'executor'?: (string);
  'reason'?: (string);
  '_endedMs'?: "endedMs";
  '_exitCode'?: "exitCode";
  '_executor'?: "executor";
  '_reason'?: "reason";
}

export interface ApplicationStatus {
  'id': (string);
  'name': (string);
  'state': (string);
  'deployMode': (string);
  'coresInUse': (number);
  'submittedMs': (number);
  'endedMs'?: (number);
  'exitCode'?: (number);
  'executor'?: (string);
  'reason'?: (string);
}
