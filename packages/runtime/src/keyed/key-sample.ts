import { describeRecord } from "#base";
import type { HotKey, TaskMetrics } from "#plan";
import type { KeyTable } from "#records";

const MAX_PICKS = 256;
/** Odd, so that keys that take turns in twos or fours are not picked in step. */
const FIRST_STRIDE = 17;
const LEAST_PICKS = 16;
export const LEAST_HOT_SHARE = 0.15;
const MAX_HOT_KEYS = 3;

function describeKey(table: KeyTable, keyRow: number): string {
  try {
    return describeRecord(table.key(keyRow));
  } catch {
    // A class's own way of printing must not fail a task that never asked for it.
    return "one that cannot be printed";
  }
}

/** Adds a key to those of the task's other inputs and slices. */
export function addHotKey(metrics: TaskMetrics, { key, records }: HotKey): void {
  const known = metrics.hotKeys ?? [];
  const sum = { key, records: records + (known.find(other => other.key === key)?.records ?? 0) };
  const all = [sum, ...known.filter(other => other.key !== key)];
  metrics.hotKeys = all.sort((a, b) => b.records - a.records).slice(0, MAX_HOT_KEYS);
}

/** Finds the keys that hold much of a join's or a group's input, from a few evenly spread records. */
export class KeySample {
  #picks: number[] = [];
  #stride = FIRST_STRIDE;
  #next = 0;
  #records = 0;

  /** Takes each record's row in the table of keys, or -1 for a key that is not there. */
  add(keyRows: Int32Array): void {
    for (; this.#next < keyRows.length; this.#next += this.#stride) {
      if (this.#picks.push(keyRows[this.#next]) < MAX_PICKS) continue;
      this.#picks = this.#picks.filter((_, index) => index % 2 === 1);
      this.#stride = 2 * this.#stride + 1;
    }
    this.#next -= keyRows.length;
    this.#records += keyRows.length;
  }

  report(table: KeyTable, metrics: TaskMetrics): void {
    const counts = new Map<number, number>();
    for (const keyRow of this.#picks) if (keyRow >= 0) counts.set(keyRow, (counts.get(keyRow) ?? 0) + 1);
    for (const [keyRow, count] of counts) {
      const share = count / this.#picks.length;
      if (count < LEAST_PICKS || share < LEAST_HOT_SHARE) continue;
      addHotKey(metrics, { key: describeKey(table, keyRow), records: Math.round(share * this.#records) });
    }
  }
}
