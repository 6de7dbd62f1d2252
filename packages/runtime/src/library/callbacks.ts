import { types } from "node:util";
import { HibanaError } from "#base";

/** Refuses the result of a callback that is not awaited, so that a promise is never taken as a value. */
export function refusePromise<T>(
  result: T,
  method: string,
  cure = "Do the asynchronous work in map() or mapAsync() first.",
): T {
  if (typeof (result as PromiseLike<unknown> | undefined)?.then !== "function") return result;
  // Its rejection would otherwise end the process, and hide the error below.
  (result as PromiseLike<unknown>).then(undefined, () => {});
  throw new HibanaError(`The function given to ${method} returned a promise, which ${method} does not await. ${cure}`);
}

export function withoutIndex(f: (...inputs: never[]) => unknown, _index: number, ...inputs: never[]): unknown {
  return f(...inputs);
}

export async function foreachPartition<T>(
  f: (records: Iterable<T>) => unknown,
  _index: number,
  records: Iterable<T>,
): Promise<[]> {
  const result = await f(records);
  // A generator does nothing until it is read.
  if (types.isGeneratorObject(result)) for await (const _ of result as Iterable<unknown>);
  return [];
}
