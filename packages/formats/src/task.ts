import type { Care } from "#duckdb";
import type { PartReport, Shipped } from "#plan";
import type { ClassRegistry, FlatWriter, RecordEncoder } from "#records";
import type { Settings } from "#settings";

/** What readers and writers need of the task that runs them. */
export interface FileTask {
  /** Whether it can take `ByteLines` and frames among its batches. It never does where folders give columns. */
  takesByteLines?: boolean;
  partition: number;
  taskId: number;
  /** An existing folder for temporary files. */
  scratchDir: string;
  signal: AbortSignal;
  classes: ClassRegistry;
  settings: Settings;
  /** For the rows of a query. */
  care?: Care;
  callDriver(method: string, argument: unknown): Promise<unknown>;
  revive(shipped: Shipped): unknown;
  addTo(accumulator: number, amount: number): void;
  countBytes(bytes: number): void;
}

export interface PartWriter {
  /** Consumes the record at once. A promise asks the caller to wait before it writes more. */
  write(record: unknown): void | Promise<void>;
  writeFlat?: FlatWriter["writeFlat"];
  /** An encoder that can be given the records in place of `write`, since nothing has to wait, and how many it has written. */
  direct?: { encoder: RecordEncoder; records: number };
  close(): Promise<PartReport>;
  abort(): Promise<void>;
}

/** Turns records into the bytes of one file. */
export interface RecordWriter {
  write(record: unknown): void | Promise<void>;
  writeFlat?: PartWriter["writeFlat"];
  direct?: PartWriter["direct"];
  /** Writes what is still held back. */
  finish(): void | Promise<void>;
  /** What the driver must learn of the records. */
  report?(): Omit<PartReport, "parts">;
}
