import type { Operator, PlanNode } from "#plan";
import { copyRecord } from "#records";
import { Call, Caller } from "./async-calls.ts";
import type { Puller } from "./loop/pull.ts";
import { settle } from "./loop/segment.ts";
import { Pending } from "./loop/streams.ts";
import type { RunningTask } from "./task.ts";

/** How many times `concurrency` results may wait behind a slow call, before no more calls start. */
const WINDOW = 8;

/** Takes the results that are next in order. */
function takeDone(window: Call[]): unknown[] {
  const results: unknown[] = [];
  while (window[results.length]?.isDone) results.push(window[results.length].result);
  window.splice(0, results.length);
  return results;
}

/** Calls a function on several records at once, and yields the results in the order of the records. */
export async function* mapAsync(
  task: RunningTask,
  node: PlanNode,
  { fn: shipped, options }: Operator & { kind: "mapAsync" },
  scope: number,
  pullers: AsyncIterator<Puller>,
): AsyncGenerator<unknown[], void> {
  const { fn } = await task.callback(shipped);
  const onError = options.onError && (await task.callback(options.onError)).fn;
  const window: Call[] = [];
  let running = 0;
  let failure: { thrown: unknown } | undefined;
  let wake: (() => void) | undefined;
  const changed = (): void => {
    // To resolve a promise a second time is slow.
    wake?.();
    wake = undefined;
  };
  const done = (): void => {
    running--;
    changed();
  };
  const failed = (thrown: unknown): void => {
    failure ??= { thrown };
    caller.stop(window, thrown);
    changed();
  };
  const caller = new Caller(task, { ...options, node: node.id, scope, fn, onError, done, failed });
  const cancel = (): void => failed(task.signal.reason);
  task.signal.addEventListener("abort", cancel);
  try {
    let puller: Puller | undefined;
    for (let more = true; more || window.length > 0; ) {
      if (failure) throw failure.thrown;
      if (window[0]?.isDone) {
        yield takeDone(window);
      } else if (!more || running >= options.concurrency || window.length >= options.concurrency * WINDOW) {
        await new Promise<void>(resolve => (wake = resolve));
      } else if (!puller) {
        puller = (await pullers.next()).value;
        more = puller !== undefined;
      } else {
        let next = puller.advance();
        while (next.value instanceof Pending) next = puller.advance(await settle(task, next.value));
        if (next.done) {
          puller = undefined;
          continue;
        }
        const call = new Call(copyRecord(next.value));
        window.push(call);
        running++;
        caller.start(call);
      }
    }
  } finally {
    task.signal.removeEventListener("abort", cancel);
    caller.stop(window);
    await pullers.return?.();
  }
}
