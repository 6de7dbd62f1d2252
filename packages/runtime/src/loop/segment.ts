import type { Step } from "#plan";
import { CodeCache, Copier, compileTemplate, copyRecord, type Frame } from "#records";
import { refusePromise } from "../library/callbacks.ts";
import { notAPair } from "../store/stored.ts";
import type { Callback, RunningTask } from "../task.ts";
import { END, iteratorOf, Pending, type Producer, Stream } from "./streams.ts";
import { loopSource, type Reader, type SinkForm } from "./template.ts";

/** Nothing else refers to the records of an array or a frame. */
export type Batch = unknown[] | Frame | Stream;
export type Batches = Iterable<Batch> | AsyncIterable<Batch>;

export interface BoundStep extends Partial<Callback>, Producer {
  kind: Step["kind"];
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
}

/** Yields `Pending`s, and for a `yield` sink records. Returns whether the sink has had enough. */
export type LoopRun = Generator<unknown, boolean, unknown>;

type Loop = (task: RunningTask, batch: Batch, steps: BoundStep[], sink: object) => LoopRun;

const HELPERS = { Copier, END, Pending, copyRecord, notAPair, refusePromise, iteratorOf };

// Kept across tasks, stages and jobs, so that an iterative job runs optimised code from its second pass on.
const loops = new CodeCache<Loop>();

/** Gives the function that starts the right loop on each batch of a segment. */
export function loopStarter(task: RunningTask, steps: BoundStep[], sink: Sink): (batch: Batch) => LoopRun {
  let layout: Frame["layout"] | undefined;
  let loop: Loop;
  let stream: Stream | undefined;
  task.defer(async () => {
    for (const producer of [...steps.toReversed(), stream]) if (producer?.open) await producer.open.return?.();
  });
  return batch => {
    if (batch instanceof Stream) stream = batch;
    const isFrame = !Array.isArray(batch) && !(batch instanceof Stream);
    const next = isFrame ? batch.layout : Array.isArray(batch) ? "array" : "stream";
    if (next !== layout) {
      layout = next;
      const reader = isFrame ? (batch.key ? "pairs" : "rows") : (next as Reader);
      let key = `${layout} ${sink.key}`;
      for (const { kind, fingerprint } of steps) key += ` ${kind}:${fingerprint}`;
      loop = loops.get(key, () =>
        compileTemplate(
          "loop",
          loopSource(
            reader,
            steps.map(step => step.kind),
            sink.form,
          ),
          HELPERS,
        ),
      );
    }
    return loop(task, batch, steps, sink.target);
  };
}

export async function settle(task: RunningTask, { promise }: Pending): Promise<unknown> {
  const value = await promise;
  if (task.restDue) await task.rest();
  task.signal.throwIfAborted();
  return value;
}

export const isAsync = (batches: Batches): batches is AsyncIterable<Batch> => Symbol.asyncIterator in batches;

/** Runs a segment into a sink. Gives whether the sink has had enough. */
export async function push(task: RunningTask, { batches, steps }: Segment, sink: Sink): Promise<boolean> {
  const start = loopStarter(task, steps, sink);
  const iterator = isAsync(batches) ? batches[Symbol.asyncIterator]() : batches[Symbol.iterator]();
  const undefer = task.defer(() => iterator.return?.());
  for (;;) {
    const next = iterator.next();
    const { done, value: batch } = "then" in next ? await next : next;
    if (done) break;
    const run = start(batch);
    let state = run.next();
    while (!state.done) state = run.next(await settle(task, state.value as Pending));
    if (state.value) return true;
    if (task.restDue) await task.rest();
  }
  undefer();
  return false;
}
