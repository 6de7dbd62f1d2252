import { once } from "#base";
import type { SinkPlan } from "#compiler";
import type { Operator } from "#plan";
import { CodeCache, type Columnar, copyRecord, KEY_BATCH, KeyTable, numberTreeOf, type Reader } from "#records";
import type { Typing } from "../compiled/reports.ts";
import { inlined } from "../compiled/single-function.ts";
import { refusePromise } from "../library/callbacks.ts";
import type { Compiling } from "../loop/segment.ts";
import { addPairs, type PairFrame, pairFrame, pairFramesOf, type Stored } from "../store/stored.ts";
import type { RunningTask } from "../task.ts";
import { Buckets, mergeNumberedRuns, type Numbered, numberedRun } from "./buckets.ts";
import { createTotals, type Folding, type Totals } from "./combine-template.ts";
import { lastTreeOf, typedFoldingFor } from "./typed-folding.ts";
import { TypedTotals } from "./typed-totals.ts";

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
  if (!merge) return { start: value => value, merge: total => total, fingerprint: "first", label, functions: [] };
  const { fn, fingerprint } = await task.callback(merge);
  if (create) {
    const creator = await task.callback(create);
    return {
      start: creator.fn,
      merge: fn,
      fingerprint: `${fingerprint} ${creator.fingerprint}`,
      label,
      functions: [fn, creator.fn],
    };
  }
  if (!zero) return { start: value => value, merge: fn, fingerprint, label, functions: [fn] };
  const initial = await task.value(zero);
  return {
    start: value => fn(copyRecord(initial), value),
    merge: fn,
    fingerprint: `${fingerprint} zero`,
    label,
    functions: [fn],
    zero: { value: initial },
  };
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

const OBJECT_TOTALS: SinkPlan = { kind: "combine" };
const UNEVEN_VALUES = { message: "is given values of different shapes" };
const NO_NUMBERS = new Float64Array(0);

/**
 * Merges the values of each key, and gives the keys in the order of their first appearance. Its totals are objects at
 * first. They become typed if the stage is compiled and they can, objects again at a value that does not fit, and go
 * to buckets when they fill the memory.
 */
export class Combiner {
  /** Takes a value that nothing else refers to. */
  addPair: (key: unknown, value: unknown) => void;
  readonly label: string;
  /** Set once the compiler has been asked for typed totals. */
  typing: Typing | undefined;
  // What a compiled loop uses. See `SinkPlan`.
  mode: SinkPlan | undefined = OBJECT_TOTALS;
  table: KeyTable;
  numbers: Float64Array = NO_NUMBERS;
  values: unknown[];
  staged: () => void;

  readonly #task: RunningTask;
  readonly #folding: Folding;
  readonly #scope: number;
  readonly #level: number;
  #objects: Totals;
  #typed: TypedTotals | undefined;
  #mayBecomeTyped = true;
  #spilled: { buckets: Buckets; carried: number } | undefined;

  constructor(task: RunningTask, folding: Folding, scope: number, level = 0) {
    this.label = folding.label;
    this.#task = task;
    this.#folding = { ...folding };
    this.#scope = scope;
    this.#level = level;
    this.table = new KeyTable(lastSizes.get(folding.fingerprint, newSize).keys);
    this.#objects = this.#newObjects();
    ({ addOwned: this.addPair, values: this.values, staged: this.staged } = this.#objects);
  }

  #newObjects(): Totals {
    const enter = (): void => void (this.#task.scope = this.#scope);
    return createTotals(this.table, this.#folding, enter, () => this.#spillIfFull());
  }

  plan(compiling: Compiling): SinkPlan | undefined {
    if (!this.#mayBecomeTyped || this.#spilled) return this.mode ?? OBJECT_TOTALS;
    const last = lastTreeOf(this.#folding);
    const { classes } = this.#task;
    // The value may have become a total since, and been changed. Then the guess is wrong, which costs only time.
    if (this.values.length > 0) last.tree = numberTreeOf(this.values[0], classes);
    else if (!last.tree) return undefined;
    this.#mayBecomeTyped = false;
    const { found, obstacle } = typedFoldingFor(compiling, this.#folding, last.tree);
    if (found) this.#becomeTyped(new TypedTotals(this.table, found.code, found.bound, classes));
    else this.#inlineMerge(compiling);
    this.typing = { wasTyped: !!this.#typed, obstacle: found && !this.#typed ? UNEVEN_VALUES : obstacle };
    return this.mode;
  }

  #inlineMerge(compiling: Compiling): void {
    const folding = this.#folding;
    const { merge, fingerprint, functions } = folding;
    if (merge === functions?.[0])
      folding.merge = inlined(compiling, { fn: merge, fingerprint }, 2, () => true) ?? merge;
  }

  #becomeTyped(typed: TypedTotals): void {
    const { table } = this;
    const { totals } = this.#objects;
    if (!typed.adopt(totals, this.values.slice(0, table.staged))) return;
    totals.length = 0;
    this.#typed = typed;
    this.mode = typed.folding.plan;
    this.numbers = typed.numbers;
    this.addPair = (key, value) => {
      if (!typed.put(value)) return this.#becomeObjects().addOwned(key, value);
      if (!table.stage(key) || table.staged === KEY_BATCH) this.flush();
    };
  }

  #becomeObjects(): Totals {
    const [typed, objects] = [this.#typed!, this.#objects];
    typed.flush();
    for (let row = 0; row < this.table.size; row++) objects.totals.push(typed.total(row));
    objects.countOthers(typed.pairs);
    this.#typed = lastTreeOf(this.#folding).tree = undefined;
    this.typing!.obstacle = UNEVEN_VALUES;
    this.mode = OBJECT_TOTALS;
    this.addPair = objects.addOwned;
    return objects;
  }

  /** For typed totals. */
  flush(): void {
    this.#typed!.flush();
    this.#spillIfFull();
  }

  #total(row: number): unknown {
    return this.#typed ? this.#typed.total(row) : this.#objects.totals[row];
  }

  /** Once full, the totals so far and all later values go to buckets, where the merging carries on from those totals. */
  #spillIfFull(): void {
    const { table } = this;
    const { memory } = this.#task;
    if (this.#level >= MAX_LEVEL || table.size < 2) return;
    const bytes = table.bytes + (this.#typed?.totals.byteLength ?? table.size * BYTES_PER_TOTAL);
    if (bytes < memory.budgetBytes && (this.#typed || !memory.heapIsFull())) return;
    const buckets = new Buckets(this.#task, BUCKETS, this.#level);
    for (let row = 0; row < table.size; row++) buckets.addPair(table.key(row), this.#total(row));
    this.#spilled = { buckets, carried: table.size };
    this.addPair = (key, value) => buckets.addPair(key, value);
    this.mode = this.#typed = undefined;
    this.#objects.totals.length = 0;
    this.table = new KeyTable();
    this.#objects = this.#newObjects();
    ({ values: this.values, staged: this.staged } = this.#objects);
    memory.spilled();
  }

  *results(): Generator<PairFrame, void> {
    if (this.#spilled) {
      const folding = numbered(this.#folding, this.#spilled.carried);
      const runs = this.#spilled.buckets.finish().map(bucket => this.#combineBucket(bucket, folding));
      return yield* mergeNumberedRuns(this.#task, runs);
    }
    const { table } = this;
    const [typed, { totals }] = [this.#typed, this.#objects];
    (typed ?? this.#objects).flush();
    lastSizes.get(this.#folding.fingerprint, newSize).keys = table.hashed;
    const reader = once(
      (): Reader => ({
        kind: "tuple",
        items: [{ kind: "key", at: 0, like: table.keyReader() }, typed?.reader(1) ?? { kind: "item", at: 1 }],
      }),
    );
    for (let start = 0; start < table.size; start += BATCH_ROWS) {
      const length = Math.min(BATCH_ROWS, table.size - start);
      const key = (row: number): unknown => table.key(start + row);
      const columnar = (): Columnar => ({
        reader: reader(),
        data: [table.keysFrom(start), typed?.from(start) ?? totals.slice(start, start + length)],
      });
      if (typed) yield pairFrame("typed totals", length, key, row => typed.total(start + row), columnar);
      else yield pairFrame("totals", length, key, row => totals[start + row], columnar);
    }
    totals.length = 0;
  }

  #combineBucket(bucket: Stored, folding: Folding): Stored {
    const combiner = new Combiner(this.#task, folding, this.#scope, this.#level + 1);
    addPairs(pairFramesOf(this.#task, bucket, false, folding.label), combiner);
    return numberedRun<Numbered>(this.#task, combiner.results(), total => total);
  }
}
