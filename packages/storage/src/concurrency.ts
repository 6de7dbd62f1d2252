import { Readable } from "node:stream";

const REQUESTS_IN_FLIGHT = 16;

/** Maps in order with several calls at once, which hides an object store's round trips. */
export async function mapConcurrently<T, R>(items: readonly T[], fn: (item: T) => Promise<R>): Promise<R[]> {
  const results: R[] = [];
  const run = async (index: number): Promise<void> => {
    results[index] = await fn(items[index]);
  };
  await Readable.from(items.keys()).forEach(run, { concurrency: REQUESTS_IN_FLIGHT });
  return results;
}
