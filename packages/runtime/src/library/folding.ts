import { copyRecord } from "#records";
import { refusePromise } from "./callbacks.ts";

/**
 * Folds `records` into a copy of `start[0]`, or into the first record when `start` is empty.
 * Gives `[total]`, or `[]` when there was nothing to start from.
 */
export function foldRecords<Total, T>(
  method: string,
  f: (total: Total, record: T) => Total,
  start: [Total] | [],
  records: Iterable<T>,
): [Total] | [] {
  let started = start.length > 0;
  let total = copyRecord(start[0]) as Total;
  for (const record of records) {
    // `f` may keep the record, which its source may go on to reuse.
    const own = copyRecord(record);
    total = started ? refusePromise(f(total, own), method) : (own as unknown as Total);
    started = true;
  }
  return started ? [total] : [];
}

/** One level of a tree aggregation. The total is keyed by partition, so that neighbours can be merged in order. */
export function foldLevel<Total, T>(
  method: string,
  f: (total: Total, record: T) => Total,
  start: [Total] | [],
  index: number,
  records: Iterable<T>,
): [number, Total][] {
  return foldRecords(method, f, start, records).map(total => [index, total]);
}
