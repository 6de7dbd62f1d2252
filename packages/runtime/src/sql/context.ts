import type { Care, Connection } from "#duckdb";
import type { PartitionIterator } from "../loop/pull.ts";
import type { Sink } from "../loop/segment.ts";
import type { Place } from "../parts.ts";
import type { RunningTask } from "../task.ts";

/** One partition of a SQL node, within the task that computes it. */
export interface SqlPlace {
  task: RunningTask;
  place: Place;
  /** For what functions and readers add to accumulators. */
  scope: number;
  /** Runs a parent's partition into a sink. */
  push(parent: Place, sink: Sink): Promise<void>;
  /** With `keeps`, no record is one that the user's code may still change. */
  iterate(parent: Place, keeps: boolean): Promise<PartitionIterator>;
}

export interface SqlContext extends SqlPlace {
  connection: Connection;
  timeZone: string;
  /** An empty folder, which is removed with the connection. */
  folder: string;
  care: Care;
  /** Each is shown the error of a query that has failed, and gives its own if its input was the cause. */
  suspects: ((error: Error) => Promise<Error | undefined>)[];
  /** How many rows each input that is a range has, by its index. */
  rangeRows: number[];
  /** Runs `cleanUp` before the connection is closed. */
  defer(cleanUp: () => unknown): void;
}
