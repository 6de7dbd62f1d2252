const REQUESTS_IN_FLIGHT = 16;

/**
 * Maps in order with several calls at once, which hides an object store's round trips. After a failure no call
 * starts, and those that run are awaited, so that none changes a file behind the caller's back.
 */
export async function mapConcurrently<T, R>(items: readonly T[], fn: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const errors: unknown[] = [];
  let next = 0;
  const work = async (): Promise<void> => {
    while (next < items.length && errors.length === 0) {
      const index = next++;
      try {
        results[index] = await fn(items[index]);
      } catch (error) {
        errors.push(error);
      }
    }
  };
  await Promise.all(Array.from({ length: Math.min(items.length, REQUESTS_IN_FLIGHT) }, work));
  if (errors.length > 0) throw errors[0];
  return results;
}

/** Gives a function that runs calls, no more than `most` at once. */
export function limiter(most: number): <R>(call: () => Promise<R>) => Promise<R> {
  const waiting: (() => void)[] = [];
  let running = 0;
  return async call => {
    if (running < most) running++;
    else await new Promise<void>(resolve => waiting.push(resolve));
    try {
      return await call();
    } finally {
      const next = waiting.shift();
      if (next) next();
      else running--;
    }
  };
}
