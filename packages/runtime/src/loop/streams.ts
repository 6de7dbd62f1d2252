import { describeRecord, HibanaError } from "#base";

/** What a loop yields when it needs a promise's value in order to go on. */
export class Pending {
  readonly promise: PromiseLike<unknown>;

  constructor(promise: PromiseLike<unknown>) {
    this.promise = promise;
  }
}

/** What the last promise of an async iterable's stream resolves to. */
export const END: symbol = Symbol("end");

/** A step or a stream: something whose user code gives iterables. */
export interface Producer {
  /** The accumulator scope in which that code runs. */
  readonly scope: number;
  /** The user's name for the operation. */
  readonly label: string;
  /** The iterator being read, to be closed if the loop ends early. */
  open: Iterator<unknown> | undefined;
}

/** Records from user code, one by one. Any of them may be a promise, and they may all be the same object. */
export class Stream implements Producer {
  readonly records: unknown;
  readonly scope: number;
  readonly label: string;
  open: Iterator<unknown> | undefined;

  constructor(records: unknown, scope: number, label: string) {
    this.records = records;
    this.scope = scope;
    this.label = label;
  }
}

/** An async iterator as a plain one of promises, the last of which gives `END`. */
function promisesOf(iterator: AsyncIterator<unknown>): Iterator<unknown> {
  let ended = false;
  const unwrap = ({ done, value }: IteratorResult<unknown>): unknown => {
    ended = Boolean(done);
    return done ? END : value;
  };
  return {
    next: () =>
      ended ? { done: true, value: undefined } : { done: false, value: Promise.resolve(iterator.next()).then(unwrap) },
    return: () => iterator.return?.() as never,
  };
}

/** What a function returned, as something that a loop can go over. */
export function iteratorOf(result: unknown, operation: string): Iterator<unknown> {
  const iterable = result as Partial<Iterable<unknown> & AsyncIterable<unknown>> | undefined;
  if (typeof iterable?.[Symbol.iterator] === "function") return iterable[Symbol.iterator]!();
  if (typeof iterable?.[Symbol.asyncIterator] === "function") return promisesOf(iterable[Symbol.asyncIterator]!());
  throw new HibanaError(
    `The function given to ${operation} returned ${describeRecord(result)}. ` +
      "It must return an array or another iterable: [] for no records.",
  );
}
