// Original file: proto/master.proto

import type { ExecutorHello__Input as _hibana_ExecutorHello__Input, ExecutorHello as _hibana_ExecutorHello } from '../hibana/ExecutorHello.ts';
import type { Heartbeat__Input as _hibana_Heartbeat__Input, Heartbeat as _hibana_Heartbeat } from '../hibana/Heartbeat.ts';
import type { LogPiece__Input as _hibana_LogPiece__Input, LogPiece as _hibana_LogPiece } from '../hibana/LogPiece.ts';
import type { DriverExit__Input as _hibana_DriverExit__Input, DriverExit as _hibana_DriverExit } from '../hibana/DriverExit.ts';

export interface ExecutorReport__Input {
  'hello'?: (_hibana_ExecutorHello__Input | null);
  'heartbeat'?: (_hibana_Heartbeat__Input | null);
  'log'?: (_hibana_LogPiece__Input | null);
  'exit'?: (_hibana_DriverExit__Input | null);
  'report'?: "hello"|"heartbeat"|"log"|"exit";
}

export interface ExecutorReport {
  'hello'?: (_hibana_ExecutorHello | null);
  'heartbeat'?: (_hibana_Heartbeat | null);
  'log'?: (_hibana_LogPiece | null);
  'exit'?: (_hibana_DriverExit | null);
}
