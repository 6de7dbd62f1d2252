/** `put` stores one value that is not null, and says whether it fitted. `finish` runs after the last. */
export interface Writer {
  put(row: number, value: unknown): boolean;
  /** Stores the usual values from a row on in a loop of its own, and gives the row of the first other. */
  putRun?(values: unknown[], from: number): number;
  data?: ArrayBufferView;
  finish?(): void;
}
