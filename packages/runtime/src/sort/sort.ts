// Sorts one slice of a partition. The pairs stay encoded, and only their handles are put in order: by the keys' bytes
// where those are Latin-1 strings in an arena, and otherwise by the decoded keys. Pairs are decoded as they are given.
import { once } from "#base";
import { type Columnar, compareKeys, copyRecord } from "#records";
import { Arena } from "../store/arena.ts";
import { mergeRuns, writeRun } from "../store/merge-runs.ts";
import { RowStore } from "../store/row-store.ts";
import { type PairFrame, pairFrame, pairFramesOf, type Stored } from "../store/stored.ts";
import type { RunningTask } from "../task.ts";
import { sortRows } from "./key-sorter.ts";
import { sortTexts } from "./text-sorter.ts";
import { textsOf } from "./texts.ts";

/** The sorter's arrays, and for a key function its results. */
const BYTES_PER_ROW = 28;
const BYTES_PER_SORT_KEY = 64;
const BATCH_ROWS = 256;

/** Of the budget. Frames in an arena may take as much again, once their strings have been made. */
const MAX_ARENA_SHARE = 1 / 4;

export interface SortOptions {
  ascending: boolean;
  /** What pairs are ordered by, if not by their keys. */
  keyFn?: (key: unknown) => unknown;
  operation: string;
}

/** A stable sort of pairs. What does not fit the budget is sorted in runs, which are merged. */
export function* sort(task: RunningTask, input: Stored, options: SortOptions): Generator<PairFrame, void> {
  const { ascending, keyFn, operation } = options;
  const arena = input.bytes <= task.memory.budgetBytes * MAX_ARENA_SHARE ? new Arena(input) : undefined;
  const budgetBytes = task.memory.budgetBytes - (arena?.bytes ?? 0);
  const bytesPerRow = BYTES_PER_ROW + (keyFn ? BYTES_PER_SORT_KEY : 0);
  const runs: Stored[] = [];
  let store = new RowStore();
  let bytes = 0;
  for (const frame of pairFramesOf(task, arena ?? input, !arena, operation)) {
    if (bytes + store.overheadBytes > budgetBytes) {
      runs.push(writeRun(task, sorted(task, store, arena, options)));
      store = new RowStore();
      bytes = 0;
      task.memory.spilled();
    }
    store.add(frame);
    bytes += frame.bytes + frame.length * bytesPerRow;
  }
  if (runs.length === 0) {
    yield* sorted(task, store, arena, options);
    return arena?.release();
  }
  runs.push(writeRun(task, sorted(task, store, arena, options)));
  store = new RowStore();
  yield* mergeRuns(task, runs, {
    sortKey: keyFn ? key => copyRecord(keyFn(key)) : key => key,
    compare: ascending ? compareKeys : (a, b) => compareKeys(b, a),
  });
}

/** The store's rows, numbered as they were added, in the order of their keys. */
function orderOf(store: RowStore, handles: Int32Array, arena: Arena | undefined, options: SortOptions): Int32Array {
  const { ascending, keyFn } = options;
  if (keyFn) {
    const sortKeys = Array.from(handles, handle => copyRecord(keyFn(store.key(handle))));
    return sortRows(store.rows, row => sortKeys[row], ascending);
  }
  const texts = arena && textsOf(store, "key", arena);
  return texts ? sortTexts(texts, ascending) : sortRows(store.rows, row => store.key(handles[row]), ascending);
}

function picked(items: Int32Array, indexes: Int32Array): Int32Array {
  const chosen = new Int32Array(indexes.length);
  for (let i = 0; i < indexes.length; i++) chosen[i] = items[indexes[i]];
  return chosen;
}

function* sorted(
  task: RunningTask,
  store: RowStore,
  arena: Arena | undefined,
  options: SortOptions,
): Generator<PairFrame, void> {
  const unsorted = store.handles();
  const order = orderOf(store, unsorted, arena, options);
  const handles = picked(unsorted, order);
  // No more than an average frame, so that large records make small batches.
  const batchRows = Math.min(BATCH_ROWS, Math.ceil(store.rows / store.frames.length));
  const texts = once(() => arena && textsOf(store, "value", arena));
  const valuesOf = (start: number, end: number): unknown[] =>
    texts()?.strings(order.subarray(start, end)) ?? store.values(handles, start, end);
  const view = once((): Columnar | undefined => {
    const pairs = store.columnar(1, task.classes);
    return (
      pairs && {
        reader: { kind: "picked", at: 0, item: { kind: "tuple", items: [pairs.key, pairs.value] } },
        data: pairs.data,
      }
    );
  });
  for (let start = 0; start < handles.length; start += batchRows) {
    const length = Math.min(batchRows, handles.length - start);
    let values: unknown[] | undefined;
    yield pairFrame(
      "sorted",
      length,
      row => store.key(handles[start + row]),
      row => (values ??= valuesOf(start, start + length))[row],
      () => view() && { reader: view()!.reader, data: [handles.subarray(start), ...view()!.data] },
    );
  }
}
