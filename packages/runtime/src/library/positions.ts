import { HibanaError } from "#base";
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

/** From the lengths of all partitions, in order, gives each one's index with the position of its first record. */
export function* firstPositions(_index: number, lengths: Iterable<number>): Iterable<[number, number]> {
  let [partition, position] = [0, 0];
  for (const length of lengths) {
    yield [partition++, position];
    position += length;
  }
}

/** `starts` holds one record: this partition's from `firstPositions`. */
export function* zipWithIndex(
  _index: number,
  records: Iterable<unknown>,
  starts: Iterable<[number, number]> = [[0, 0]],
): Iterable<unknown> {
  let [[, position]] = starts;
  for (const record of records) yield [record, position++];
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
