/** No value has this type. */
type EndlessPair = [EndlessPair, EndlessPair];

/**
 * Just `T`, but where it is expected TypeScript reads an array literal as a tuple,
 * so that `map(word => [word, 1])` gives pairs with no cast.
 */
export type Tupled<T> = T | EndlessPair;

/** Any value. As a constraint it does the same, and also reaches the pairs that a nested `Array.map` makes. */
export type Value = [Value, Value] | NonNullable<unknown> | null | undefined;

/** A total that starts as `[x]` is a list that will grow, and not a tuple of one. */
export type Growing<T> = [T] extends [[infer Item]] ? Item[] : T;

/** A record with a key and a value. */
export type Pair<K, V> = readonly [K, V];

export type MaybePromise<T> = T | PromiseLike<T>;

/** What a partition function may return. */
export type Records<T> = MaybePromise<Iterable<T> | AsyncIterable<T>>;

/** What has an order, and so can be a sort's key. */
export type Sortable =
  number | bigint | string | boolean | Date | ArrayBufferView | null | undefined | readonly Sortable[];

export interface MapAsyncOptions<T, U> {
  /** How many calls each task has in flight. The default is 8. */
  concurrency?: number;
  /** The most calls that start in a second, over the whole stage, retries included. */
  ratePerSecond?: number;
  /** How many more times a record's call is made after it fails, each after a longer wait. The default is 0. */
  retries?: number;
  /** A call that takes longer counts as failed. */
  timeoutMs?: number;
  /** Gives the value for a record that still fails. Without it, the task fails. */
  onError?: (error: Error, record: T) => MaybePromise<Tupled<U>>;
}

export interface Stats {
  count: number;
  sum: number;
  mean: number;
  min: number;
  max: number;
  variance: number;
  stdev: number;
  sampleVariance: number;
  sampleStdev: number;
}
