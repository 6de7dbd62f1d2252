// Original file: proto/master.proto

import type { Submission__Input as _hibana_Submission__Input, Submission as _hibana_Submission } from '../hibana/Submission.ts';

export interface Upload__Input {
  'submission'?: (_hibana_Submission__Input | null);
  'archive'?: (Buffer | Uint8Array | string);
  'part'?: "submission"|"archive";
}

export interface Upload {
  'submission'?: (_hibana_Submission | null);
  'archive'?: (Buffer);
}
