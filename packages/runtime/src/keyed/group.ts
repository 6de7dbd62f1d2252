import { describeRecord, HibanaError, once } from "#base";
import { type Columnar, KeyTable, type Reader } from "#records";
import { formatSize } from "#settings";
import { type PairFrame, pairFrame, pairFramesOf, type Stored } from "../store/stored.ts";
import type { RunningTask } from "../task.ts";
import { bucketsFor, dealSides, mergeNumberedRuns, type Numbered, numberedRun } from "./buckets.ts";
import { Grouping, keyRowsOf } from "./grouping.ts";

/** After this many deals, a bucket that is still too large is so because of single keys. */
const MAX_LEVEL = 2;
const BATCH_ROWS = 256;

/** V8's arrays turn into slow dictionaries a little above this. */
const MAX_GROUP_VALUES = 32_000_000;

/** A decoded value's least size: its place in the array, and a header. */
const BYTES_PER_VALUE = 24;

/** Yields `[key, values]` for one side, or `[key, [values, values, …]]` for several, by first appearance of the key. */
export function* group(task: RunningTask, sides: Stored[], operation: string, level = 0): Generator<PairFrame, void> {
  const loaded = load(task, sides, operation, level < MAX_LEVEL ? task.memory.budgetBytes : Number.POSITIVE_INFINITY);
  if (typeof loaded !== "number") return yield* groupsOf(task, loaded.table, loaded.groupings);
  const count = bucketsFor(task, loaded);
  const dealt = dealSides(task, sides, count, level, operation);
  const unnumber = sides.length === 1 ? unnumberGroup : unnumberGroups;
  const runs = Array.from({ length: count }, (_, index) => {
    const bucket = dealt.map(buckets => buckets[index]);
    if (totalBytes(bucket) > task.memory.budgetBytes) refuseHugeGroups(task, bucket, operation);
    return numberedRun(task, group(task, bucket, operation, level + 1), unnumber as (value: unknown) => Numbered);
  });
  yield* mergeNumberedRuns(task, runs);
}

const totalBytes = (sides: Stored[]): number => sides.reduce((sum, side) => sum + side.bytes, 0);

/** Reads the sides into memory or, if they do not fit, gives about how many bytes they would take. */
function load(
  task: RunningTask,
  sides: Stored[],
  operation: string,
  budgetBytes: number,
): { table: KeyTable; groupings: Grouping[] } | number {
  const table = new KeyTable();
  const groupings = sides.map(() => new Grouping(table));
  let encodedBytes = 0;
  for (const [index, side] of sides.entries()) {
    for (const frame of pairFramesOf(task, side, true, operation)) {
      groupings[index].add(frame);
      encodedBytes += frame.bytes;
      const bytes = groupings.reduce((sum, grouping) => sum + grouping.bytes, table.bytes);
      if (bytes > budgetBytes) return (bytes / encodedBytes) * totalBytes(sides);
    }
  }
  return { table, groupings };
}

/** Gives the groups from a key's row on, for a compiled loop. The data is the keys, and then each side's own. */
function columnarGroups(
  task: RunningTask,
  table: KeyTable,
  groupings: Grouping[],
): ((start: number) => Columnar) | undefined {
  const data: unknown[] = [undefined];
  const lists: (Reader & { kind: "list" })[] = [];
  for (const { store, handles } of groupings) {
    const at = data.length;
    const pairs = store.columnar(at + 2, task.classes);
    if (!pairs) return undefined;
    data.push(undefined, handles, ...pairs.data);
    lists.push({ kind: "list", at, item: { kind: "picked", at: at + 1, item: pairs.value } });
  }
  const key: Reader = { kind: "key", at: 0, like: table.keyReader() };
  const reader: Reader = {
    kind: "tuple",
    items: [key, lists.length === 1 ? lists[0] : { kind: "tuple", items: lists }],
  };
  return start => {
    data[0] = table.keysFrom(start);
    for (const [index, { at }] of lists.entries()) data[at] = groupings[index].starts.subarray(start);
    return { reader, data };
  };
}

function* groupsOf(task: RunningTask, table: KeyTable, groupings: Grouping[]): Generator<PairFrame, void> {
  for (const grouping of groupings) {
    grouping.arrange();
    grouping.sample.report(table, task.metrics);
  }
  const [only] = groupings;
  const view = once(() => columnarGroups(task, table, groupings));
  for (let start = 0; start < table.size; start += BATCH_ROWS) {
    const length = Math.min(BATCH_ROWS, table.size - start);
    const key = (row: number): unknown => table.key(start + row);
    const columnar = (): Columnar | undefined => view()?.(start);
    const frame =
      groupings.length === 1
        ? pairFrame("group", length, key, row => only.values(start + row), columnar)
        : pairFrame("cogroup", length, key, row => groupings.map(grouping => grouping.values(start + row)), columnar);
    frame.weight = groupings.reduce((sum, { starts }) => sum + starts[start + length] - starts[start], 0);
    yield frame;
  }
}

const plainValues = (values: Numbered[]): unknown[] => values.map(numbered => numbered[1]);

function unnumberGroup(values: Numbered[]): Numbered {
  return [values[0][0], plainValues(values)];
}

function unnumberGroups(groups: Numbered[][]): Numbered {
  const first = groups.find(values => values.length > 0)![0][0];
  return [first, groups.map(plainValues)];
}

/** Measures each key without holding its values, so that the error comes before the memory runs out. */
function refuseHugeGroups(task: RunningTask, sides: Stored[], operation: string): void {
  const table = new KeyTable();
  const sizes: { values: number; bytes: number }[] = [];
  for (const side of sides) {
    for (const frame of pairFramesOf(task, side, false, operation)) {
      // A key that is huge in a bucket shows among the first, so the table need not outgrow the budget.
      for (const keyRow of keyRowsOf(table, frame, table.bytes < task.memory.budgetBytes / 2)) {
        if (keyRow < 0) continue;
        const size = (sizes[keyRow] ??= { values: 0, bytes: 0 });
        size.values++;
        size.bytes += frame.bytes / frame.length + BYTES_PER_VALUE;
      }
    }
  }
  const huge = sizes.findIndex(({ values, bytes }) => values > MAX_GROUP_VALUES || bytes > task.memory.slotBytes / 3);
  if (huge < 0) return;
  const { values, bytes } = sizes[huge];
  throw new HibanaError(
    `In ${operation}, the key ${describeRecord(table.key(huge))} has ${values} values (about ${formatSize(bytes)}), ` +
      "which is too many for one array. Use reduceByKey or aggregateByKey, which never hold a whole group, " +
      "or give executors more --memory.",
  );
}
