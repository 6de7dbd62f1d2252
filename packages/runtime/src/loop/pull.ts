import { HibanaError } from "#base";
import { BATCHES_EXPECTED, Heat } from "../compiled/heat.ts";
import type { RunningTask } from "../task.ts";
import {
  type Batch,
  type BoundStep,
  isAsync,
  type LoopRun,
  LoopRunner,
  type Runner,
  type Segment,
  type Sink,
  settle,
} from "./segment.ts";
import { Pending } from "./streams.ts";

const YIELD: Sink = { form: { takes: "yield" }, key: "yield", target: {} };
const YIELD_COPIES: Sink = { form: { takes: "yield", keeps: true }, key: "yield copies", target: {} };
const DONE: IteratorReturnResult<undefined> = Object.freeze({ done: true, value: undefined });

/** Stands for a consumer, of which nothing is known. */
const anyCode = (): void => {};

/** What the `add` of a sink that is being filled gives, once it has enough for now. */
export const FULL: unique symbol = Symbol("full");

const isFull = ({ promise }: Pending): boolean => (promise as unknown) === FULL;

/** Runs a segment one record at a time, for a consumer that asks for each. */
export class Puller {
  readonly #batches: Iterator<Batch>;
  readonly #sink: Sink;
  #loopInto: (sink: Sink) => Runner;
  #loop: Runner;
  #isDiverted = false;
  #run: LoopRun | undefined;
  #first: IteratorResult<Batch> | undefined;

  constructor(task: RunningTask, batches: Iterable<Batch>, steps: BoundStep[], keeps = false) {
    this.#sink = keeps ? YIELD_COPIES : YIELD;
    this.#loopInto = sink => new LoopRunner(task, steps, sink);
    this.#loop = this.#loopInto(this.#sink);
    this.#batches = batches[Symbol.iterator]();
    task.defer(() => this.#batches.return?.());
  }

  /** Compiling takes a wait, which a consumer cannot be made to do later. So the first batch decides. */
  static async compiledIfHot(
    task: RunningTask,
    batches: Iterable<Batch>,
    steps: BoundStep[],
    keeps: boolean,
  ): Promise<Puller> {
    const puller = new Puller(task, batches, steps, keeps);
    const heat = new Heat(task, steps, puller.#sink);
    const { done, value } = (puller.#first = puller.#batches.next());
    const compiled = !done && heat.passesWith(value, BATCHES_EXPECTED) && (await heat.compiler());
    if (compiled) {
      puller.#loopInto = sink => compiled({ ...sink, key: `pulled ${sink.key}`, calls: [anyCode] });
      puller.#loop = puller.#loopInto(puller.#sink);
    }
    return puller;
  }

  /** From the next batch on, records go to `sink` and are not given. */
  divert(sink: Sink): void {
    if (!this.#isDiverted) this.#loop = this.#loopInto(sink);
    this.#isDiverted = true;
  }

  /** The next record, or a `Pending` whose value must be given to the next call. */
  advance(settled?: unknown): IteratorResult<unknown> {
    for (;;) {
      const state = this.#run?.next(settled);
      if (state && !state.done) return state;
      const batch = this.#first ?? this.#batches.next();
      this.#first = undefined;
      if (batch.done) return DONE;
      const run = this.#loop.run(batch.value);
      this.#run = typeof run === "boolean" ? undefined : run;
    }
  }
}

/** The rest of a puller's records, from a state that it has just given. */
export async function* awaitRecords(
  task: RunningTask,
  puller: Puller,
  first: IteratorResult<unknown>,
): AsyncGenerator<unknown, void> {
  for (let state = first; !state.done; ) {
    if (state.value instanceof Pending) {
      state = puller.advance(await settle(task, state.value));
    } else {
      yield state.value;
      state = puller.advance();
    }
  }
}

/** Each must be read to its end before the next is asked for. */
export async function* pullersOfSegment(task: RunningTask, { batches, steps }: Segment): AsyncGenerator<Puller, void> {
  for await (const some of isAsync(batches) ? singly(batches) : [batches]) yield new Puller(task, some, steps);
}

async function* singly(batches: AsyncIterable<Batch>): AsyncGenerator<Batch[], void> {
  for await (const batch of batches) yield [batch];
}

/**
 * The records that a partition function is given. It has no `return`, so that taking a header from it leaves the rest
 * to be read; the task closes it.
 */
export class PartitionIterator implements IterableIterator<unknown> {
  readonly #task: RunningTask;
  readonly #puller: Puller;
  readonly #operation: string;
  #first: IteratorResult<unknown> | undefined;

  constructor(task: RunningTask, puller: Puller, first: IteratorResult<unknown>, operation: string) {
    this.#task = task;
    this.#puller = puller;
    this.#first = first;
    this.#operation = operation;
  }

  next(): IteratorResult<unknown> {
    const first = this.#first;
    if (first) {
      this.#first = undefined;
      return first;
    }
    const task = this.#task;
    const scope = task.scope;
    try {
      const state = this.#puller.advance();
      if (state.value instanceof Pending && !isFull(state.value)) throw this.#latePromise(state.value);
      task.scope = scope;
      return state;
    } catch (thrown) {
      task.upstreamError ??= { thrown };
      throw thrown;
    }
  }

  /** Adds records to a sink, always the same one, until it is `FULL`. Gives false if they end first. It is faster than `next`. */
  fill(sink: Sink & { target: { add(record: unknown): unknown } }): boolean {
    this.#puller.divert(sink);
    for (let state = this.next(); !state.done; state = this.next()) {
      if (state.value instanceof Pending || sink.target.add(state.value) === FULL) return true;
    }
    return false;
  }

  #latePromise({ promise }: Pending): HibanaError {
    promise.then(undefined, () => {});
    return new HibanaError(
      `A function before ${this.#operation} returned a promise for some records and not for others. Declare it async.`,
    );
  }

  [Symbol.iterator](): this {
    return this;
  }
}

// Gives it `map`, `take` and the like, on a Node that has them.
Object.setPrototypeOf(PartitionIterator.prototype, Object.getPrototypeOf(Object.getPrototypeOf([].values())));
