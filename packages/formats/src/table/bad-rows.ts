import type { BadRows } from "#plan";
import type { FileTask } from "../task.ts";

export const BAD_ROW_CURE: string =
  'To read past such rows, set the mode to "DROPMALFORMED" or "PERMISSIVE", and count them with badRecords.';

export function countBadRow(task: FileTask, { accumulator }: BadRows): void {
  if (accumulator !== undefined) task.addTo(accumulator, 1);
}
