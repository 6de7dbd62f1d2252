import { HibanaError } from "#plan";
import { copyRecord } from "#records";

export function glom<T>(_index: number, records: Iterable<T>): T[][] {
  return [Array.from(records, record => copyRecord(record))];
}

export function* zip(index: number, left: Iterable<unknown>, right: Iterable<unknown>): Iterable<unknown> {
  const uneven = (): Error =>
    new HibanaError(
      `zip needs the same number of records on both sides, but they differ in partition ${index}. ` +
        "To pair records by overall position, key each side by zipWithIndex() and join them.",
    );
  const others = right[Symbol.iterator]();
  try {
    for (const record of left) {
      const other = others.next();
      if (other.done) throw uneven();
      yield [record, other.value];
    }
    if (!others.next().done) throw uneven();
  } finally {
    others.return?.();
  }
}

/** `extents` holds one record: the partition's first position, and its length when that was counted. */
export function* zipWithIndex(
  index: number,
  records: Iterable<unknown>,
  extents: Iterable<[start: number, length: number | null]>,
): Iterable<unknown> {
  const [[start, length]] = extents;
  const changed = (): Error =>
    new HibanaError(
      `zipWithIndex counted ${length} records in partition ${index}, but it has another length now that it is ` +
        "computed again. Make the functions before it deterministic, or checkpoint() the RDD first.",
    );
  let seen = 0;
  for (const record of records) {
    if (seen === length) throw changed();
    yield [record, start + seen++];
  }
  if (length !== null && seen !== length) throw changed();
}

/** `counts` holds one record: the number of partitions. */
export function* zipWithUniqueId(
  index: number,
  records: Iterable<unknown>,
  counts: Iterable<number>,
): Iterable<unknown> {
  const [partitions] = counts;
  let id = index;
  for (const record of records) {
    yield [record, id];
    id += partitions;
  }
}
