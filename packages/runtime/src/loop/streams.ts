import { HibanaError } from "#plan";
import { describeRecord } from "#records";
import type { RunningTask } from "../task.ts";

/** What a loop yields when it needs a promise's value in order to go on. */
export class Pending {
  readonly promise: PromiseLike<unknown>;

  constructor(promise: PromiseLike<unknown>) {
    this.promise = promise;
  }
}

/** What the last promise of an async iterable's stream resolves to. */
export const END: symbol = Symbol("end");

/** Records from user code, one by one. Any of them may be a promise, and they may all be the same object. */
export class Stream {
  readonly records: Iterable<unknown>;
  /** Whose code runs when the next record is asked for. */
  readonly scope: number;

  constructor(records: Iterable<unknown>, scope: number) {
    this.records = records;
    this.scope = scope;
  }
}

function* promisesOf(task: RunningTask, iterator: AsyncIterator<unknown>): Generator<Promise<unknown>, void> {
  const undefer = task.defer(() => iterator.return?.());
  const unwrap = ({ done, value }: IteratorResult<unknown>): unknown => {
    if (done) undefer();
    return done ? END : value;
  };
  for (;;) yield Promise.resolve(iterator.next()).then(unwrap);
}

/** What a function returned, as something that a loop can go over. */
export function streamOf(task: RunningTask, result: unknown, operation: string): Iterable<unknown> {
  const iterable = result as Partial<Iterable<unknown> & AsyncIterable<unknown>> | undefined;
  if (typeof iterable?.[Symbol.iterator] === "function") return iterable as Iterable<unknown>;
  if (typeof iterable?.[Symbol.asyncIterator] === "function")
    return promisesOf(task, iterable[Symbol.asyncIterator]!());
  throw new HibanaError(
    `The function given to ${operation} returned ${describeRecord(result)}. ` +
      "It must return an array or another iterable: [] for no records.",
  );
}
