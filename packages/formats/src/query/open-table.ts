// A split as a table that a query can read.

import type { Connection } from "#duckdb";
import type { FileSource, FileSplit } from "#plan";
import { readableOf } from "../format-table.ts";
import type { FileTask } from "../task.ts";
import type { OpenTable } from "./opened-table.ts";
import { streamSplit } from "./stream-split.ts";

/**
 * `positions` choose among the source's own columns and then those of its folders. `onError` hears what a reader throws
 * while the query runs.
 */
export function openTable(
  source: FileSource,
  split: FileSplit,
  positions: number[],
  task: FileTask,
  connection: Connection,
  onError: (thrown: unknown) => void,
): Promise<OpenTable> {
  return (
    readableOf(source).openTable?.(source, split, positions, task, connection) ??
    streamSplit(source, split, positions, task, connection, onError)
  );
}
