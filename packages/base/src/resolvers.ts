export interface Resolvers<T = void> {
  promise: Promise<T>;
  resolve(value: T): void;
}

/** A promise and the function that resolves it. Node 20 lacks `Promise.withResolvers`. */
export function withResolvers<T = void>(): Resolvers<T> {
  let resolve!: (value: T) => void;
  return { promise: new Promise(settle => (resolve = settle)), resolve };
}
