import { once } from "#base";
import { type Columnar, compareKeys, copyRecord } from "#records";
import { mergeRuns, writeRun } from "../store/merge-runs.ts";
import { RowStore } from "../store/row-store.ts";
import { type PairFrame, pairFrame, pairFramesOf, type Stored } from "../store/stored.ts";
import type { RunningTask } from "../task.ts";
import { sortRows } from "./key-sorter.ts";

/** The sorter's seven arrays, and for a key function its results. */
const BYTES_PER_ROW = 28;
const BYTES_PER_SORT_KEY = 64;
const BATCH_ROWS = 256;

export interface SortOptions {
  ascending: boolean;
  /** What pairs are ordered by, if not by their keys. */
  keyFn?: (key: unknown) => unknown;
  operation: string;
}

/** A stable sort of pairs. What does not fit the budget is sorted in runs, which are merged. */
export function* sort(task: RunningTask, input: Stored, options: SortOptions): Generator<PairFrame, void> {
  const { ascending, keyFn, operation } = options;
  const bytesPerRow = BYTES_PER_ROW + (keyFn ? BYTES_PER_SORT_KEY : 0);
  const runs: Stored[] = [];
  let store = new RowStore();
  let bytes = 0;
  for (const frame of pairFramesOf(task, input, true, operation)) {
    if (bytes + store.overheadBytes > task.memory.budgetBytes) {
      runs.push(writeRun(task, sorted(task, store, options)));
      store = new RowStore();
      bytes = 0;
      task.memory.spilled();
    }
    store.add(frame);
    bytes += frame.bytes + frame.length * bytesPerRow;
  }
  if (runs.length === 0) return yield* sorted(task, store, options);
  runs.push(writeRun(task, sorted(task, store, options)));
  store = new RowStore();
  yield* mergeRuns(task, runs, {
    sortKey: keyFn ? key => copyRecord(keyFn(key)) : key => key,
    compare: ascending ? compareKeys : (a, b) => compareKeys(b, a),
  });
}

function sortedHandles(store: RowStore, { ascending, keyFn }: SortOptions): Int32Array {
  const handles = store.handles();
  const sortKeys = keyFn && Array.from(handles, handle => copyRecord(keyFn(store.key(handle))));
  const order = sortRows(store.rows, sortKeys ? row => sortKeys[row] : row => store.key(handles[row]), ascending);
  for (let i = 0; i < order.length; i++) order[i] = handles[order[i]];
  return order;
}

function* sorted(task: RunningTask, store: RowStore, options: SortOptions): Generator<PairFrame, void> {
  const handles = sortedHandles(store, options);
  // No more than an average frame, so that large records make small batches.
  const batchRows = Math.min(BATCH_ROWS, Math.ceil(store.rows / store.frames.length));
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
      row => (values ??= store.values(handles, start, start + length))[row],
      () => view() && { reader: view()!.reader, data: [handles.subarray(start), ...view()!.data] },
    );
  }
}
