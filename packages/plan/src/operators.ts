import type { BlobId, Shipped } from "./blocks.ts";
import type { ReportedOperator } from "./compilation.ts";
import type { FileSink, FileSource, FileSplit } from "./files.ts";
import type { GraphNode, NodeId } from "./graph.ts";
import type { SqlStep } from "./sql.ts";

/** One record in, any number out. Neighbouring steps run as one generated loop. */
export type Step =
  | { kind: "map" | "flatMap" | "filter" | "keyBy" | "mapValues" | "flatMapValues"; fn: Shipped }
  | { kind: "keys" | "values" };

export interface AsyncOptions {
  concurrency: number;
  retries: number;
  ratePerSecond?: number;
  timeoutMs?: number;
  onError?: Shipped;
}

/** Which partition a record goes to. All but `roundRobin` take pairs. */
export type Partitioner =
  /** With `slices`, each run of that many holds the keys that would otherwise share one partition. */
  | { kind: "hash"; slices?: number }
  | { kind: "custom"; fn: Shipped }
  /** `bounds` encodes the last key of each partition but the last, in the order of the sort. */
  | { kind: "range"; bounds: Uint8Array; ascending: boolean; keyFn?: Shipped }
  | { kind: "roundRobin" };

/** `anti` yields the left pairs whose key is not on the right; the others yield `[key, [left, right]]`. */
export type JoinKind = "inner" | "left" | "right" | "full" | "anti";

/**
 * The primitives. A node's parents are its dependencies, in order. A group, a join or a sort may read several partitions
 * of each parent, its slices, and then works on one slice after another.
 */
export type Operator =
  /** A source whose split holds the records, or names a range of numbers. */
  | { kind: "given" }
  | { kind: "files"; source: FileSource }
  /** A source with no splits: every partition is a cached block. */
  | { kind: "stored" }
  /** `mayAwait` says that the function is declared async. Any other is awaited too, if it returns a promise. */
  | { kind: "step"; step: Step; mayAwait?: boolean }
  /** `fn(index, ...iterables)`, with one iterable for each parent, gives an iterable, an async one or a promise of one. */
  | { kind: "partitions"; fn: Shipped }
  | { kind: "mapAsync"; fn: Shipped; options: AsyncOptions }
  /** Every parent partition that the dependencies name, one after another: a union, a coalesce, or just the parent. */
  | { kind: "concat" }
  | { kind: "cartesian" }
  /** Yields one record: the length of the parent's partition. */
  | { kind: "count" }
  /** Yields the parent's records as they were written, in map order. */
  | { kind: "shuffle"; partitioner: Partitioner }
  /**
   * Merges the values of each key within a partition. A key starts from `create(value)`, from `merge(copy of zero, value)`,
   * or with neither from its first value. With no `merge`, the first value is kept.
   */
  | { kind: "combine"; merge?: Shipped; create?: Shipped; zero?: Shipped }
  /** Yields `[key, values]` for one parent, or `[key, [values, values, …]]` for several. */
  | { kind: "group" }
  | { kind: "join"; join: JoinKind }
  | { kind: "sql"; step: SqlStep }
  /** A stable sort of a partition's pairs. */
  | { kind: "sort"; ascending: boolean; keyFn?: Shipped };

export interface PlanNode extends GraphNode {
  operator: Operator;
  /** The method that the user called, such as `reduceByKey`. */
  label: string;
  /** From `setName`. */
  name?: string;
  /** Every blob that a task needs in order to compute this node: shipments, and the broadcasts and packages they use. */
  blobs: BlobId[];
  /** The shipments that define classes as its functions must see them. Only in a job where that differs between nodes. */
  classes?: BlobId[];
  /** The same for the set-up of packages. */
  setUp?: { state: BlobId | undefined };
}

/** What one partition of a source reads. */
export type Split =
  | { kind: "records"; frames: Uint8Array }
  /** Frames too large to send with a task. */
  | { kind: "blob"; blob: BlobId }
  | { kind: "range"; start: number; step: number; count: number }
  | { kind: "files"; split: FileSplit };

/** Steps that would run as one loop. */
export interface RehearsedLoop {
  readsLines: boolean;
  steps: { operator: ReportedOperator; step: Step }[];
}

/** What a task makes of its partition. Each gives a list of records, which the driver gets as frames. */
export type ResultSink =
  | { kind: "collect"; limit?: number }
  /** Gives `[count]`. */
  | { kind: "count" }
  /** Gives `[total]`, starting from a copy of `zero` or else from the first record; with neither, `[]`. */
  | { kind: "fold"; fn: Shipped; zero?: Shipped }
  /** Gives about `size` pairs of `[sort key, weight]`, reading only a part of the input where it can. */
  | { kind: "sample"; size: number; keyFn?: Shipped }
  /** Gives a `LoopReport` on each, and reads no record. */
  | { kind: "rehearse"; loops: RehearsedLoop[] }
  /** Gives the writer's report of the files that it staged. */
  | { kind: "save"; sink: FileSink };

export type Sink = ResultSink | { kind: "shuffle"; shuffle: NodeId; partitions: number; partitioner: Partitioner };
