import type { SinkPlan } from "#compiler";
import { ByteLines } from "#formats";
import type { NodeId, Step } from "#plan";
import { CodeCache, Copier, compileTemplate, copyRecord, type Frame } from "#records";
import type { Variant } from "../compiled/variants.ts";
import { refusePromise } from "../library/callbacks.ts";
import { notAPair } from "../store/stored.ts";
import type { Callback, RunningTask } from "../task.ts";
import { END, iteratorOf, Pending, type Producer, Stream } from "./streams.ts";
import { loopSource, type Reader, type SinkForm } from "./template.ts";

/** Nothing else refers to the records of an array or a frame. */
export type Batch = unknown[] | Frame | Stream | ByteLines;
export type Batches = Iterable<Batch> | AsyncIterable<Batch>;

export interface BoundStep extends Partial<Callback>, Producer {
  kind: Step["kind"];
  node: NodeId;
}

/** Batches, and the steps that each of their records goes through. */
export interface Segment {
  batches: Batches;
  steps: BoundStep[];
}

/** Where a loop puts its records. It has the members that its form names. */
export interface Sink {
  form: SinkForm;
  /** Equal for sinks that run the same code. A loop is compiled for each, so that V8 can inline it. */
  key: string;
  target: object;
  /** The user's functions that it calls. */
  calls?: unknown[];
  /** How a compiled loop can reach it as it is now, or nothing until it has had a record. Without this, through an array. */
  plan?(compiling: Compiling): SinkPlan | undefined;
}

/** What a task has once it has met enough records to compile. */
export interface Compiling {
  compiler: typeof import("#compiler");
  task: RunningTask;
  newVariant<Code>(): Variant<Code>;
}

/** Yields `Pending`s, and for a `yield` sink records. Returns whether the sink has had enough. */
export type LoopRun = Generator<unknown, boolean, unknown>;

/** The values of a plain loop's variables where it met a promise. */
type Trail = unknown[];

interface Loops {
  /** Returns whether the sink has had enough, unless it meets a promise. */
  plain?(task: RunningTask, batch: Batch, steps: BoundStep[], sink: object): boolean | Trail;
  waiting?(task: RunningTask, batch: Batch, steps: BoundStep[], sink: object, trail: Trail): LoopRun;
}

const HELPERS = { Copier, END, Pending, copyRecord, notAPair, refusePromise, iteratorOf };

// Kept across tasks, stages and jobs, so that an iterative job runs optimised code from its second pass on.
const compiled = new CodeCache<Loops>();

const decoded = (batch: Batch): Exclude<Batch, ByteLines> => (batch instanceof ByteLines ? batch.records() : batch);

export interface Runner {
  /** Gives whether the sink has had enough or, at the first promise or record to yield, the rest of the run. */
  run(batch: Batch): boolean | LoopRun;
}

/** Runs the right loop on each batch of a segment. */
export class LoopRunner implements Runner {
  readonly #task: RunningTask;
  readonly #steps: BoundStep[];
  readonly #sink: Sink;
  #layout: Frame["layout"] | undefined;
  #reader: Reader = "array";
  #loops: Loops = {};
  #stream: Stream | undefined;

  constructor(task: RunningTask, steps: BoundStep[], sink: Sink) {
    this.#task = task;
    this.#steps = steps;
    this.#sink = sink;
    task.defer(async () => {
      for (const producer of [...steps.toReversed(), this.#stream]) if (producer?.open) await producer.open.return?.();
    });
  }

  run(given: Batch): boolean | LoopRun {
    if (this.#sink.form.takes === "yield") return this.#start(decoded(given), []);
    const batch = decoded(given);
    const loop = (this.#loopsFor(batch).plain ??= this.#compile<"plain">(false));
    const outcome = loop(this.#task, batch, this.#steps, this.#sink.target);
    return typeof outcome === "boolean" ? outcome : this.#start(batch, outcome);
  }

  #start(batch: Exclude<Batch, ByteLines>, trail: Trail): LoopRun {
    const loop = (this.#loopsFor(batch).waiting ??= this.#compile<"waiting">(true));
    return loop(this.#task, batch, this.#steps, this.#sink.target, trail);
  }

  #loopsFor(batch: Exclude<Batch, ByteLines>): Loops {
    if (batch instanceof Stream) this.#stream = batch;
    const isFrame = !Array.isArray(batch) && !(batch instanceof Stream);
    const layout = isFrame ? batch.layout : Array.isArray(batch) ? "array" : "stream";
    if (layout === this.#layout) return this.#loops;
    this.#layout = layout;
    this.#reader = isFrame ? (batch.key ? "pairs" : "rows") : (layout as Reader);
    let key = `${layout} ${this.#sink.key}`;
    for (const { kind, fingerprint } of this.#steps) key += ` ${kind}:${fingerprint}`;
    return (this.#loops = compiled.get(key, () => ({})));
  }

  #compile<Form extends keyof Loops>(waits: boolean): NonNullable<Loops[Form]> {
    const kinds = this.#steps.map(step => step.kind);
    return compileTemplate("loop", loopSource(this.#reader, kinds, this.#sink.form, waits), HELPERS);
  }
}

export async function settle(task: RunningTask, { promise }: Pending): Promise<unknown> {
  const value = await promise;
  if (task.restDue) await task.rest();
  task.signal.throwIfAborted();
  return value;
}

export async function finish(task: RunningTask, run: LoopRun): Promise<boolean> {
  let state = run.next();
  while (!state.done) state = run.next(await settle(task, state.value as Pending));
  return state.value;
}

export const isAsync = (batches: Batches): batches is AsyncIterable<Batch> => Symbol.asyncIterator in batches;
