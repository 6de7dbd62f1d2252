import type { Operator } from "#plan";
import { CodeCache, copyRecord, KeyTable } from "#records";
import { refusePromise } from "../library/callbacks.ts";
import { type PairFrame, pairFrame, pairFramesOf, type Stored } from "../store/stored.ts";
import type { RunningTask } from "../task.ts";
import { Buckets, mergeNumberedRuns, type Numbered, numberedRun } from "./buckets.ts";
import { createTotals, type Folding, type Totals } from "./combine-template.ts";

const BUCKETS = 32;

/** After this many deals, what still does not fit is the total of single keys, which spilling cannot help. */
const MAX_LEVEL = 3;

/** A small total and its place in the array. Larger totals are noticed on the heap. */
const BYTES_PER_TOTAL = 24;
const BATCH_ROWS = 2048;

/** A table starts as large as the last one for the same function became, since growing costs more than filling. */
const lastSizes = new CodeCache<{ keys: number }>();
const newSize = (): { keys: number } => ({ keys: 0 });

export async function foldingOf(
  task: RunningTask,
  { merge, create, zero }: Operator & { kind: "combine" },
  label: string,
): Promise<Folding> {
  if (!merge) return { start: value => value, merge: total => total, fingerprint: "first", label };
  const { fn, fingerprint } = await task.callback(merge);
  if (create) {
    const creator = await task.callback(create);
    return { start: creator.fn, merge: fn, fingerprint: `${fingerprint} ${creator.fingerprint}`, label };
  }
  if (!zero) return { start: value => value, merge: fn, fingerprint, label };
  const initial = await task.value(zero);
  return { start: value => fn(copyRecord(initial), value), merge: fn, fingerprint: `${fingerprint} zero`, label };
}

/** The same folding, over numbered values. The first `carried` numbers hold totals so far, and the rest plain values. */
function numbered({ start, merge, fingerprint, label }: Folding, carried: number): Folding {
  return {
    start(first) {
      const [number, value] = first as Numbered;
      return number < carried ? first : [number, refusePromise(start(value), label)];
    },
    merge(total, next) {
      (total as Numbered)[1] = refusePromise(merge((total as Numbered)[1], (next as Numbered)[1]), label);
      return total;
    },
    fingerprint: `numbered ${fingerprint}`,
    label,
  };
}

/** Merges the values of each key, and gives the keys in the order of their first appearance. */
export class Combiner {
  /** Takes a value that nothing else refers to. Replaced on spilling. */
  addPair: (key: unknown, value: unknown) => void;
  readonly label: string;
  readonly #task: RunningTask;
  readonly #folding: Folding;
  readonly #scope: number;
  readonly #level: number;
  #state: { table: KeyTable; totals: Totals } | { buckets: Buckets; carried: number };

  constructor(task: RunningTask, folding: Folding, scope: number, level = 0) {
    this.label = folding.label;
    this.#task = task;
    this.#folding = folding;
    this.#scope = scope;
    this.#level = level;
    const table = new KeyTable(lastSizes.get(folding.fingerprint, newSize).keys);
    const totals = createTotals(
      table,
      folding,
      () => void (task.scope = scope),
      () => this.#spillIfFull(table, totals),
    );
    this.#state = { table, totals };
    this.addPair = totals.addOwned;
  }

  /** Once full, the totals so far and all later values go to buckets, where the merging carries on from those totals. */
  #spillIfFull(table: KeyTable, { totals }: Totals): void {
    const { memory } = this.#task;
    if (this.#level >= MAX_LEVEL || table.size < 2) return;
    if (table.bytes + table.size * BYTES_PER_TOTAL < memory.budgetBytes && !memory.heapIsFull()) return;
    const buckets = new Buckets(this.#task, BUCKETS, this.#level);
    for (let row = 0; row < table.size; row++) buckets.addPair(table.key(row), totals[row]);
    this.#state = { buckets, carried: table.size };
    this.addPair = (key, value) => buckets.addPair(key, value);
    totals.length = 0;
    memory.spilled();
  }

  *results(): Generator<PairFrame, void> {
    const state = this.#state;
    if ("buckets" in state) {
      const folding = numbered(this.#folding, state.carried);
      const runs = state.buckets.finish().map(bucket => this.#combineBucket(bucket, folding));
      return yield* mergeNumberedRuns(this.#task, runs);
    }
    state.totals.flush();
    const { table } = state;
    lastSizes.get(this.#folding.fingerprint, newSize).keys = table.hashed;
    const { totals } = state.totals;
    for (let start = 0; start < table.size; start += BATCH_ROWS) {
      const length = Math.min(BATCH_ROWS, table.size - start);
      yield pairFrame(
        "totals",
        length,
        row => table.key(start + row),
        row => totals[start + row],
      );
    }
    totals.length = 0;
  }

  #combineBucket(bucket: Stored, folding: Folding): Stored {
    const combiner = new Combiner(this.#task, folding, this.#scope, this.#level + 1);
    for (const frame of pairFramesOf(this.#task, bucket, false, folding.label)) {
      for (let row = 0; row < frame.length; row++) combiner.addPair(frame.key(row), frame.value(row));
    }
    return numberedRun<Numbered>(this.#task, combiner.results(), total => total);
  }
}
