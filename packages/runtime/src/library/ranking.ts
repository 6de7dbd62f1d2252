import { compareKeys, copyRecord } from "#records";
import { refusePromise } from "./callbacks.ts";

export type Ranked<T> = [key: unknown, record: T];

export interface RankOptions {
  count: number;
  ascending: boolean;
  /** The action that the user called, for messages. */
  method: string;
}

/** The first `count` entries in order. Of those that tie, the earlier comes first. */
export function keepBest<T>(entries: Ranked<T>[], { count, ascending }: RankOptions): Ranked<T>[] {
  const direction = ascending ? 1 : -1;
  return entries.sort((a, b) => direction * compareKeys(a[0], b[0])).slice(0, count);
}

/** A partition's best records, with their keys so that the driver need not run `keyFn`. */
export function rank<T>(
  options: RankOptions,
  keyFn: ((record: T) => unknown) | undefined,
  _index: number,
  records: Iterable<T>,
): Ranked<T>[] {
  const direction = options.ascending ? 1 : -1;
  const capacity = Math.max(2 * options.count, 16);
  let kept: Ranked<T>[] = [];
  let worst: Ranked<T> | undefined;
  for (const record of records) {
    const key = keyFn ? refusePromise(keyFn(record), options.method) : record;
    if (worst && direction * compareKeys(key, worst[0]) >= 0) continue;
    const copy = copyRecord(record);
    if (kept.push([keyFn ? copyRecord(key) : copy, copy]) < capacity) continue;
    kept = keepBest(kept, options);
    worst = kept.at(-1);
  }
  return keepBest(kept, options);
}
