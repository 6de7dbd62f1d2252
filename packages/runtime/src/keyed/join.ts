import { once } from "#base";
import type { JoinKind } from "#plan";
import { type Columnar, KeyTable, type Reader, shiftedReader } from "#records";
import type { RowStore } from "../store/row-store.ts";
import { type PairFrame, pairFrame, pairFramesOf, type SizedFrame, type Stored } from "../store/stored.ts";
import type { RunningTask } from "../task.ts";
import { bucketsFor, dealSides, mergeNumberedRuns, type Numbered, numberedRun } from "./buckets.ts";
import { Grouping, keyRowsOf } from "./grouping.ts";
import { KeySample } from "./key-sample.ts";

const BATCH_ROWS = 1024;

/** In place of a row, where an outer join has none. */
const ABSENT = -1;

/** Which rows a join gives, in terms of the side held in memory (built) and the side that streams past it (probed). */
interface Roles {
  matches: boolean;
  unmatchedProbes: boolean;
  unmatchedBuilt: boolean;
  /** Makes a result's value. The missing side of an outer join is `null`. */
  combine(probed: unknown, built: unknown): unknown;
  /** The same, for a compiled loop. */
  combineReaders?(probed: Reader, built: Reader): Reader;
  layout: string;
}

const probedFirst = (probed: unknown, built: unknown): unknown => [probed, built];
const builtFirst = (probed: unknown, built: unknown): unknown => [built, probed];

function rolesOf(kind: JoinKind, buildLeft: boolean): Roles {
  if (kind === "anti") {
    return {
      matches: false,
      unmatchedProbes: true,
      unmatchedBuilt: false,
      combine: probed => probed,
      combineReaders: probed => probed,
      layout: "anti",
    };
  }
  const keepsLeft = kind === "left" || kind === "full";
  const keepsRight = kind === "right" || kind === "full";
  return {
    matches: true,
    unmatchedProbes: buildLeft ? keepsRight : keepsLeft,
    unmatchedBuilt: buildLeft ? keepsLeft : keepsRight,
    combine: buildLeft ? builtFirst : probedFirst,
    combineReaders: (probed, built) => ({ kind: "tuple", items: buildLeft ? [built, probed] : [probed, built] }),
    layout: "join",
  };
}

/** As much of the built side as fits the budget. */
class BuiltChunk {
  readonly table: KeyTable = new KeyTable();
  readonly grouping: Grouping = new Grouping(this.table);
  /** The first frame that did not fit. */
  readonly next: SizedFrame | undefined;

  constructor(first: SizedFrame | undefined, frames: Iterator<SizedFrame>, budgetBytes: number) {
    let frame = first;
    for (; frame && (frame === first || this.bytes < budgetBytes); frame = frames.next().value)
      this.grouping.add(frame);
    this.next = frame;
  }

  get bytes(): number {
    return this.grouping.bytes + this.table.bytes;
  }
}

/**
 * A hash join, built on the smaller side. Results follow the other side's order, with each row's matches in their own
 * order, and the unmatched rows of the built side last. Every result is decoded afresh.
 */
export function* join(
  task: RunningTask,
  left: Stored,
  right: Stored,
  kind: JoinKind,
  operation: string,
): Generator<PairFrame, void> {
  const buildLeft = kind !== "anti" && left.bytes < right.bytes;
  const [probed, built] = buildLeft ? [right, left] : [left, right];
  const roles = rolesOf(kind, buildLeft);
  const whole = buildWhole(task, built, operation);
  if (typeof whole !== "number") return yield* probe(task, whole, pairFramesOf(task, probed, false, operation), roles);

  const [probedBuckets, builtBuckets] = dealSides(task, [probed, built], bucketsFor(task, whole), 0, operation);
  const runs = builtBuckets.flatMap((bucket, index) =>
    joinBucket(task, probedBuckets[index], bucket, roles, operation),
  );
  yield* mergeNumberedRuns(task, runs);
}

/** Reads a side into memory or, if it does not fit, gives about how many bytes it would take. */
function buildWhole(task: RunningTask, built: Stored, operation: string): BuiltChunk | number {
  const frames = pairFramesOf(task, built, true, operation);
  const chunk = new BuiltChunk(frames.next().value, frames, task.memory.budgetBytes);
  frames.return?.();
  return chunk.next ? (chunk.bytes / chunk.grouping.encodedBytes) * built.bytes : chunk;
}

/** A hot key can keep a bucket above the budget. Then the probed side streams past one chunk of it after another. */
function joinBucket(task: RunningTask, probed: Stored, built: Stored, roles: Roles, operation: string): Stored[] {
  const combine = (probedValue: unknown, builtValue: unknown): Numbered => {
    const [a, b] = [probedValue, builtValue] as (Numbered | null)[];
    return [(a ?? b)![0], roles.combine(a ? a[1] : null, b ? b[1] : null)];
  };
  const frames = pairFramesOf(task, built, true, operation);
  const matchedProbes: Uint8Array[] = [];
  const runs: Stored[] = [];
  let first = frames.next().value;
  do {
    const chunk = new BuiltChunk(first, frames, task.memory.budgetBytes);
    first = chunk.next;
    const chunkRoles = {
      ...roles,
      combine,
      combineReaders: undefined,
      unmatchedProbes: roles.unmatchedProbes && !first,
    };
    const remembered = roles.unmatchedProbes && (first || runs.length > 0) ? matchedProbes : undefined;
    const results = probe(task, chunk, pairFramesOf(task, probed, false, operation), chunkRoles, remembered);
    runs.push(numberedRun<Numbered>(task, results, result => result));
  } while (first);
  return runs;
}

/** Gives the results of a probed frame, for a compiled loop. The data is the rows of both sides, and then their columns. */
function columnarResults(
  task: RunningTask,
  store: RowStore,
  roles: Roles,
  rows: [Int32Array, Int32Array],
): ((frame: PairFrame) => Columnar | undefined) | undefined {
  const built = roles.combineReaders && store.columnar(rows.length, task.classes);
  if (!built) return undefined;
  const readers = new Map<Reader, Reader>();
  return frame => {
    const probed = frame.columnar?.();
    if (!probed) return undefined;
    if (!readers.has(probed.reader)) {
      const { items } = shiftedReader(probed.reader, rows.length + built.data.length) as Reader & { kind: "tuple" };
      const [key, value] = items.map((item): Reader => ({ kind: "picked", at: 0, item }));
      const other: Reader = { kind: roles.unmatchedProbes ? "optional" : "picked", at: 1, item: built.value };
      readers.set(probed.reader, { kind: "tuple", items: [key, roles.combineReaders!(value, other)] });
    }
    return { reader: readers.get(probed.reader)!, data: [...rows, ...built.data, ...probed.data] };
  };
}

/** `matchedProbes` remembers, frame by frame, which probed rows have matched an earlier chunk. */
function* probe(
  task: RunningTask,
  { table, grouping }: BuiltChunk,
  frames: Iterable<PairFrame>,
  roles: Roles,
  matchedProbes?: Uint8Array[],
): Generator<PairFrame, void> {
  grouping.arrange();
  const { store, handles } = grouping;
  const { combine } = roles;
  const matcher = new Matcher(grouping, roles, table.size);
  const { probeRows, builtHandles } = matcher;
  const view = once(() => columnarResults(task, store, roles, [probeRows, builtHandles]));
  const probed = new KeySample();
  let index = 0;
  for (const frame of frames) {
    const keyRows = keyRowsOf(table, frame, false);
    probed.add(keyRows);
    matcher.begin(keyRows, matchedProbes && (matchedProbes[index++] ??= new Uint8Array(frame.length)));
    const key = (row: number): unknown => frame.key(probeRows[row]);
    const value = (row: number): unknown =>
      combine(frame.value(probeRows[row]), builtHandles[row] === ABSENT ? null : store.value(builtHandles[row]));
    const columnar = once(() => view()?.(frame));
    for (let count = matcher.fill(); count > 0; count = matcher.fill())
      yield pairFrame(roles.layout, count, key, value, columnar);
  }
  for (const sample of [grouping.sample, probed]) sample.report(table, task.metrics);
  if (!roles.unmatchedBuilt) return;
  const unmatched = handles.subarray(0, matcher.gatherUnmatched()).sort();
  for (let start = 0; start < unmatched.length; start += BATCH_ROWS) {
    const batch = unmatched.subarray(start, start + BATCH_ROWS);
    yield pairFrame(
      "unmatched",
      batch.length,
      row => store.key(batch[row]),
      row => combine(null, store.value(batch[row])),
    );
  }
}

/** Lists the results of one probed frame as row numbers, a batch at a time, since a hot key can give any number. */
class Matcher {
  readonly probeRows = new Int32Array(BATCH_ROWS);
  readonly builtHandles = new Int32Array(BATCH_ROWS);
  readonly #grouping: Grouping;
  readonly #roles: Roles;
  readonly #matchedKeys: Uint8Array;
  #keyRows: Int32Array = new Int32Array(0);
  #matchedBefore: Uint8Array | undefined;
  #row = 0;
  /** How many of the present row's matches have been listed. */
  #listed = 0;

  constructor(grouping: Grouping, roles: Roles, keys: number) {
    this.#grouping = grouping;
    this.#roles = roles;
    this.#matchedKeys = new Uint8Array(keys);
  }

  begin(keyRows: Int32Array, matchedBefore: Uint8Array | undefined): void {
    this.#keyRows = keyRows;
    this.#matchedBefore = matchedBefore;
    this.#row = 0;
  }

  /** Gives how many results it has listed: none at the end of the frame. */
  fill(): number {
    const { starts, handles } = this.#grouping;
    const { matches, unmatchedProbes } = this.#roles;
    if (matches && handles.length === this.#matchedKeys.length && !this.#matchedBefore) return this.#fillFromUnique();
    let count = 0;
    for (; this.#row < this.#keyRows.length && count < BATCH_ROWS; this.#row++) {
      const row = this.#row;
      const keyRow = this.#keyRows[row];
      if (keyRow < 0) {
        if (!unmatchedProbes || this.#matchedBefore?.[row]) continue;
        this.probeRows[count] = row;
        this.builtHandles[count++] = ABSENT;
        continue;
      }
      this.#matchedKeys[keyRow] = 1;
      if (this.#matchedBefore) this.#matchedBefore[row] = 1;
      if (!matches) continue;
      for (let at = starts[keyRow] + this.#listed; at < starts[keyRow + 1]; at++) {
        if (count === BATCH_ROWS) {
          this.#listed = at - starts[keyRow];
          return count;
        }
        this.probeRows[count] = row;
        this.builtHandles[count++] = handles[at];
      }
      this.#listed = 0;
    }
    return count;
  }

  /** Where each built key has one row, as is usual, a key's row in the table is also its place among the handles. */
  #fillFromUnique(): number {
    const { probeRows, builtHandles } = this;
    const { handles } = this.#grouping;
    const { unmatchedProbes, unmatchedBuilt } = this.#roles;
    const keyRows = this.#keyRows;
    let row = this.#row;
    let count = 0;
    for (; row < keyRows.length && count < BATCH_ROWS; row++) {
      const keyRow = keyRows[row];
      if (keyRow < 0 && !unmatchedProbes) continue;
      if (keyRow >= 0 && unmatchedBuilt) this.#matchedKeys[keyRow] = 1;
      probeRows[count] = row;
      builtHandles[count++] = keyRow < 0 ? ABSENT : handles[keyRow];
    }
    this.#row = row;
    return count;
  }

  /** Moves the handles of the keys that nothing matched to the front, and gives their number. */
  gatherUnmatched(): number {
    const { starts, handles } = this.#grouping;
    let count = 0;
    this.#matchedKeys.forEach((matched, keyRow) => {
      if (!matched) for (let at = starts[keyRow]; at < starts[keyRow + 1]; at++) handles[count++] = handles[at];
    });
    return count;
  }
}
