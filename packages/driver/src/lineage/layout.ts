import type { Partitioner } from "#plan";
import type { Closure } from "./closure.ts";

/** A rule that puts equal keys in the same partition. */
export type Partitioning =
  | { kind: "hash" }
  | { kind: "custom"; fn: Closure }
  /** `bounds` are known once the input has been sampled. */
  | { kind: "range"; ascending: boolean; keyFn?: Closure; bounds: unknown[] };

/** What is known of an RDD without running a job or fixing a closure. */
export interface Layout {
  partitions: number;
  partitioning?: Partitioning;
  /** For a source, the size of the files that it reads. */
  fileBytes?: number;
}

export const HASH: Partitioning = { kind: "hash" };

/**
 * Whether both put each key in the same partition. One partition function may have been captured twice with different
 * variables, so two uses of it count as equal only once they are known to have been shipped alike.
 */
export function coPartitioned(a: Layout, b: Layout): boolean {
  if (a.partitions !== b.partitions || !a.partitioning || !b.partitioning) return false;
  if (a.partitioning === b.partitioning) return true;
  return (
    a.partitioning.kind === "custom" && b.partitioning.kind === "custom" && a.partitioning.fn.shipsAs(b.partitioning.fn)
  );
}

/** A range is never imposed on other records, whose keys might have no order. */
export function partitionerOf(partitioning: Partitioning | undefined): Partitioner {
  return partitioning?.kind === "custom" ? { kind: "custom", fn: partitioning.fn.shipped } : { kind: "hash" };
}
