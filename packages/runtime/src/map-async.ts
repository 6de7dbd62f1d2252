import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { describeRecord } from "#base";
import type { AsyncOptions, Operator, PlanNode } from "#plan";
import { copyRecord } from "#records";
import { concurrentCalls } from "./shared/task-context.ts";
import type { Callback, RunningTask } from "./task.ts";

/** How many times `concurrency` results may wait behind a slow call, before no more calls start. */
const WINDOW = 8;

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 10_000;

/** At high rates a task asks the driver for several turns at once, so that it asks about this often at most. */
const RATE_REQUESTS_PER_SECOND = 500;

/** Makes the calls of one partition, each with its turn under the rate limit, its time limit and its retries. */
class Caller {
  readonly #task: RunningTask;
  readonly #node: number;
  readonly #scope: number;
  readonly #options: AsyncOptions;
  readonly #stopped = new AbortController();
  readonly #open = new Set<AbortController>();
  #lastTurn: Promise<void> = Promise.resolve();
  #turnsInHand = 0;

  constructor(task: RunningTask, node: number, scope: number, options: AsyncOptions) {
    this.#task = task;
    this.#node = node;
    this.#scope = scope;
    this.#options = options;
    setMaxListeners(0, this.#stopped.signal);
  }

  stop(reason?: unknown): void {
    this.#stopped.abort(reason);
    for (const call of this.#open) call.abort(reason);
  }

  async call(fn: Callback["fn"], record: unknown, onError: Callback["fn"] | undefined): Promise<unknown> {
    const { retries, ratePerSecond } = this.#options;
    const { signal } = this.#stopped;
    for (let attempt = 0; ; attempt++) {
      if (ratePerSecond) await this.#turn(ratePerSecond);
      signal.throwIfAborted();
      try {
        return await this.#once(record, () => fn(copyRecord(record)));
      } catch (error) {
        if (signal.aborted || (attempt >= retries && !onError)) throw error;
        if (attempt >= retries) return this.#once(record, () => onError!(error, record));
      }
      // Jitter keeps calls that failed together from coming back together.
      await sleep(Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** attempt) * (0.5 + Math.random() / 2), undefined, {
        signal,
      });
    }
  }

  #turn(ratePerSecond: number): Promise<void> {
    return (this.#lastTurn = this.#lastTurn.then(async () => {
      this.#stopped.signal.throwIfAborted();
      if (this.#turnsInHand-- > 0) return;
      const count = Math.ceil(ratePerSecond / RATE_REQUESTS_PER_SECOND);
      await this.#task.callDriver("rate", { node: this.#node, ratePerSecond, count });
      this.#turnsInHand = count - 1;
    }));
  }

  #once(record: unknown, run: () => unknown): Promise<unknown> {
    const task = this.#task;
    const { timeoutMs } = this.#options;
    const controller = new AbortController();
    // Node makes a controller's signal only when it is asked for, and most calls never ask.
    const context = {
      ...task.context,
      get signal(): AbortSignal {
        return controller.signal;
      },
    };
    let timer: NodeJS.Timeout | undefined;
    this.#open.add(controller);
    return new Promise((resolve, reject) => {
      const timeOut = (): void => {
        const error = new Error(`mapAsync's call for ${describeRecord(record)} timed out after ${timeoutMs} ms.`);
        controller.abort(Object.assign(error, { name: "TimeoutError" }));
        reject(error);
      };
      if (timeoutMs) timer = setTimeout(timeOut, timeoutMs);
      Promise.resolve(concurrentCalls.run({ task, scope: this.#scope, context }, run))
        .then(copyRecord)
        .then(resolve, reject);
    }).finally(() => {
      clearTimeout(timer);
      this.#open.delete(controller);
    });
  }
}

/** Calls a function on several records at once, and yields the results in the order of the records. */
export async function* mapAsync(
  task: RunningTask,
  node: PlanNode,
  { fn: shipped, options }: Operator & { kind: "mapAsync" },
  scope: number,
  records: AsyncIterator<unknown>,
): AsyncGenerator<unknown[], void> {
  const { fn } = await task.callback(shipped);
  const onError = options.onError && (await task.callback(options.onError)).fn;
  const caller = new Caller(task, node.id, scope, options);
  const window: { done: boolean; result?: unknown }[] = [];
  let running = 0;
  let failure: { thrown: unknown } | undefined;
  let wake = (): void => {};
  const fail = (thrown: unknown): void => {
    failure ??= { thrown };
    caller.stop(thrown);
    wake();
  };
  const start = (record: unknown): void => {
    const slot: (typeof window)[number] = { done: false };
    window.push(slot);
    running++;
    caller.call(fn, copyRecord(record), onError).then(result => {
      Object.assign(slot, { done: true, result });
      running--;
      wake();
    }, fail);
  };
  const cancel = (): void => fail(task.signal.reason);
  task.signal.addEventListener("abort", cancel);
  try {
    for (let more = true; more || window.length > 0; ) {
      if (failure) throw failure.thrown;
      if (window[0]?.done) {
        const waiting = window.findIndex(slot => !slot.done);
        yield window.splice(0, waiting < 0 ? window.length : waiting).map(slot => slot.result);
      } else if (more && running < options.concurrency && window.length < options.concurrency * WINDOW) {
        const next = await records.next();
        more = !next.done;
        if (more) start(next.value);
      } else {
        await new Promise<void>(resolve => (wake = resolve));
      }
    }
  } finally {
    task.signal.removeEventListener("abort", cancel);
    caller.stop();
    await records.return?.();
  }
}
