// Folds a partition into one total, for `reduce`, `aggregate` and the like. The plain loop calls the user's function
// itself. Where records and total are fixed arrangements of numbers, a compiled loop stages the records' numbers
// instead, and compiled code merges them a batch at a time. Between batches the total is always an ordinary value.
import type { SinkPlan } from "#compiler";
import {
  type ClassRegistry,
  CodeCache,
  codecOf,
  copyRecord,
  KEY_BATCH,
  type NumberTree,
  numberTreeOf,
  widthOf,
} from "#records";
import { ARRAY_PLAN } from "./compiled/sink-plans.ts";
import { type BoundFolding, type Foldable, lastTreeOf, typedFoldingFor } from "./keyed/typed-folding.ts";
import { IN_ORDER } from "./keyed/typed-totals.ts";
import { refusePromise } from "./library/callbacks.ts";
import { LIBRARY } from "./library/index.ts";
import type { Compiling } from "./loop/segment.ts";
import type { Callback, RunningTask } from "./task.ts";

/** Every record is merged into the first and only total. */
const ROWS = new Int32Array(KEY_BATCH);

const plans = new CodeCache<SinkPlan>();
const planFor = (tree: NumberTree): SinkPlan => plans.get(JSON.stringify(tree), () => ({ kind: "fold", tree }));

/** Gives a function that merges some staged records into a total, or gives nothing if the total does not fit. */
function mergerOf({ code, bound }: BoundFolding, numbers: Float64Array, classes: ClassRegistry) {
  const codec = codecOf(code.total, classes);
  const batch = { rows: ROWS, numbers, totals: new Float64Array(widthOf(code.total)) };
  return (total: unknown, from: number, to: number): unknown => {
    if (codec.pack(total, batch.totals, 0) < 0) return undefined;
    code.merge.run(IN_ORDER, bound[1], batch, from, to);
    return codec.unpack(batch.totals, 0);
  };
}

export class Folder {
  // What the plain loop uses. See `SinkForm`.
  readonly fn: Callback["fn"];
  readonly scope: number;
  readonly label: string;
  readonly hasZero: boolean;
  total: unknown;
  records = 0;
  // What a compiled loop uses. See `SinkPlan`.
  numbers: Float64Array = new Float64Array(0);
  staged = 0;

  readonly #task: RunningTask;
  readonly #folding: Foldable;
  #plan: SinkPlan | undefined;
  #typed: { tree: NumberTree; merge: ReturnType<typeof mergerOf> } | undefined;
  /** The arrangement of this task's first record. */
  #first: { tree: NumberTree | undefined } | undefined;

  constructor(task: RunningTask, { fn, fingerprint }: Callback, zero: Foldable["zero"], scope: number) {
    this.fn = fn;
    this.scope = scope;
    this.hasZero = zero !== undefined;
    this.label = zero ? "aggregate or fold" : "reduce";
    this.total = copyRecord(zero?.value);
    this.#task = task;
    const functions = [fn === LIBRARY.addNumeric ? LIBRARY.addNumbers : fn];
    this.#folding = { functions, zero, fingerprint: `fold ${fingerprint}` };
  }

  noteFirst(record: unknown): void {
    this.#first = { tree: numberTreeOf(record, this.#task.classes) };
  }

  plan(compiling: Compiling): SinkPlan {
    if (this.#plan) return this.#plan;
    const last = lastTreeOf(this.#folding);
    const tree = (last.tree = (this.#first ?? last).tree);
    if (!tree) return ARRAY_PLAN;
    const { found } = typedFoldingFor(compiling, this.#folding, tree);
    if (!found) return (this.#plan = ARRAY_PLAN);
    this.numbers = new Float64Array(KEY_BATCH * widthOf(tree));
    this.#typed = { tree, merge: mergerOf(found, this.numbers, this.#task.classes) };
    return (this.#plan = planFor(tree));
  }

  /** For a record that a compiled loop could not stage. There may be many more, and an array serves those better. */
  add(record: unknown): void {
    this.flush();
    this.#plan = ARRAY_PLAN;
    lastTreeOf(this.#folding).tree = undefined;
    this.#fold(record);
  }

  #fold(record: unknown): void {
    const { fn } = this;
    this.#task.scope = this.scope;
    this.total = this.records++ === 0 && !this.hasZero ? record : refusePromise(fn(this.total, record), this.label);
  }

  flush(): void {
    const { staged } = this;
    if (staged === 0) return;
    this.staged = 0;
    const { tree, merge } = this.#typed!;
    // The user's function takes those that come while the total has another arrangement, or is yet to begin.
    for (let next = 0; next < staged; next++) {
      const total = this.records > 0 ? merge(this.total, next, staged) : undefined;
      if (total !== undefined) {
        this.total = total;
        this.records += staged - next;
        return;
      }
      this.#fold(codecOf(tree, this.#task.classes).unpack(this.numbers, next * widthOf(tree)));
    }
  }
}
