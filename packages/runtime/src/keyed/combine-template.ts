// The inner loop of a combine. It is compiled for each merge function, so that V8 inlines that function and keeps
// numeric totals unboxed.
import { CodeCache, compileTemplate, KEY_BATCH, type KeyTable } from "#records";
import { refusePromise } from "../library/callbacks.ts";
import { isThenable } from "../loop/template.ts";

export interface Folding {
  /** Makes a key's first total from its first value. */
  start(value: unknown): unknown;
  merge(total: unknown, value: unknown): unknown;
  fingerprint: string;
  /** The user's name for the operation. */
  label: string;
  /** What it was made from, for the compiler: `[merge, create]`, and the zero. */
  functions?: unknown[];
  zero?: { value: unknown };
}

export interface Totals {
  /** By the row of their key. */
  totals: unknown[];
  /** The values of the staged keys. */
  values: unknown[];
  /** To be called for a key that has been staged whole, with its value. */
  staged(): void;
  /** Counts pairs that were merged elsewhere, so that later batches end where they would have. */
  countOthers(pairs: number): void;
  /** For a pair that nothing else refers to. */
  addOwned(key: unknown, value: unknown): void;
  /** Merges what has been added, but is still waiting for its batch to fill. */
  flush(): void;
}

/** `enter` is called before each batch of calls into user code, and `onBatch` after every `KEY_BATCH` pairs. */
type CreateTotals = (table: KeyTable, folding: Folding, enter: () => void, onBatch: () => void) => Totals;

const SOURCE = `return (table, folding, enter, onBatch) => {
  const totals = [], values = [], rows = table.rows;
  let added = 0;
  function flush() {
    const count = table.staged, { start, merge, label } = folding;
    table.resolve(true);
    enter();
    for (let i = 0; i < count; i++) {
      const row = rows[i];
      const total = row === totals.length ? start(values[i]) : merge(totals[row], values[i]);
      if (${isThenable("total")}) refusePromise(total, label);
      totals[row] = total;
    }
  }
  function addOwned(key, value) {
    values[table.staged] = value;
    const isCopied = table.stage(key);
    if (++added === ${KEY_BATCH}) {
      added = 0;
      flush();
      onBatch();
    } else if (!isCopied) {
      flush();
    }
  }
  function staged() {
    if (++added < ${KEY_BATCH}) return;
    added = 0;
    flush();
    onBatch();
  }
  const countOthers = pairs => void (added = (added + pairs) % ${KEY_BATCH});
  return { totals, values, staged, countOthers, addOwned, flush };
};`;

const compiled = new CodeCache<CreateTotals>();

export function createTotals(...args: Parameters<CreateTotals>): Totals {
  const create = compiled.get(args[1].fingerprint, () => compileTemplate("combine", SOURCE, { refusePromise }));
  return create(...args);
}
