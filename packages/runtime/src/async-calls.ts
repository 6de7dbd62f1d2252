// While `concurrentCalls` is in use, Node runs a hook for every promise that is made. So a call is followed with
// callbacks, and one that succeeds at its first attempt makes a single promise besides the function's own.
import { setMaxListeners } from "node:events";
import { setTimeout as sleep } from "node:timers/promises";
import { describeRecord } from "#base";
import type { AsyncOptions } from "#plan";
import { copyRecord } from "#records";
import { type ConcurrentCall, concurrentCalls, type TaskContext } from "./shared/task-context.ts";
import type { Callback, RunningTask } from "./task.ts";

const FIRST_BACKOFF_MS = 100;
const MAX_BACKOFF_MS = 10_000;

/** At high rates a task asks the driver for several turns at once, so that it asks about this often at most. */
const RATE_REQUESTS_PER_SECOND = 500;

/** One run of a user's function. Most never ask for their context, so it is made on demand. */
class Attempt implements ConcurrentCall {
  readonly task: RunningTask;
  readonly scope: number;
  timer: NodeJS.Timeout | undefined;
  #controller: AbortController | undefined;
  #context: TaskContext | undefined;

  constructor(task: RunningTask, scope: number) {
    this.task = task;
    this.scope = scope;
  }

  get controller(): AbortController {
    return (this.#controller ??= new AbortController());
  }

  get context(): TaskContext {
    const { controller } = this;
    // Node makes a controller's signal only when it is asked for.
    return (this.#context ??= {
      ...this.task.context,
      get signal(): AbortSignal {
        return controller.signal;
      },
    });
  }
}

/** A record on its way to a result. */
export class Call {
  readonly record: unknown;
  failures = 0;
  /** The one that is running. Whatever an earlier one gives, after its time ran out, is ignored. */
  attempt: Attempt | undefined;
  isDone = false;
  result: unknown;

  constructor(record: unknown) {
    this.record = record;
  }
}

export interface CallerOptions extends Omit<AsyncOptions, "onError"> {
  node: number;
  scope: number;
  fn: Callback["fn"];
  onError: Callback["fn"] | undefined;
  /** A call has its result. */
  done(): void;
  /** A call has failed for good. */
  failed(thrown: unknown): void;
}

/** Makes the calls of one partition, each with its turn under the rate limit, its time limit and its retries. */
export class Caller {
  readonly #task: RunningTask;
  readonly #options: CallerOptions;
  /** Whether a record is needed again after the function, which may change it, has had it. */
  readonly #keepsRecords: boolean;
  readonly #stopped = new AbortController();
  #isStopped = false;
  #lastTurn: Promise<void> = Promise.resolve();
  #turnsInHand = 0;

  constructor(task: RunningTask, options: CallerOptions) {
    this.#task = task;
    this.#options = options;
    this.#keepsRecords = Boolean(options.retries || options.onError || options.timeoutMs);
    setMaxListeners(0, this.#stopped.signal);
  }

  /** Starts nothing more, and aborts those of the calls that are running. */
  stop(calls: Call[], reason?: unknown): void {
    this.#isStopped = true;
    this.#stopped.abort(reason);
    for (const { attempt } of calls) attempt?.controller.abort(reason);
  }

  start(call: Call): void {
    const { ratePerSecond, failed } = this.#options;
    if (ratePerSecond)
      this.#turn(ratePerSecond)
        .then(() => this.#callFunction(call))
        .catch(failed);
    else this.#callFunction(call);
  }

  #callFunction(call: Call): void {
    const { fn } = this.#options;
    if (!this.#isStopped) this.#attempt(call, () => fn(this.#keepsRecords ? copyRecord(call.record) : call.record));
  }

  #turn(ratePerSecond: number): Promise<void> {
    return (this.#lastTurn = this.#lastTurn.then(async () => {
      this.#stopped.signal.throwIfAborted();
      if (this.#turnsInHand-- > 0) return;
      const count = Math.ceil(ratePerSecond / RATE_REQUESTS_PER_SECOND);
      await this.#task.callDriver("rate", { node: this.#options.node, ratePerSecond, count });
      this.#turnsInHand = count - 1;
    }));
  }

  #attempt(call: Call, run: () => unknown): void {
    const { scope, timeoutMs } = this.#options;
    const attempt = (call.attempt = new Attempt(this.#task, scope));
    if (timeoutMs) attempt.timer = setTimeout(() => this.#timedOut(call, attempt), timeoutMs);
    const threw = (thrown: unknown): void => this.#threw(call, attempt, thrown);
    try {
      Promise.resolve(concurrentCalls.run(attempt, run)).then(result => this.#returned(call, attempt, result), threw);
    } catch (thrown) {
      threw(thrown);
    }
  }

  #returned(call: Call, attempt: Attempt, result: unknown): void {
    try {
      if (call.attempt !== attempt) return;
      call.result = copyRecord(result);
    } catch (thrown) {
      this.#threw(call, attempt, thrown);
      return;
    }
    clearTimeout(attempt.timer);
    call.attempt = undefined;
    call.isDone = true;
    this.#options.done();
  }

  #timedOut(call: Call, attempt: Attempt): void {
    const { timeoutMs } = this.#options;
    const error = new Error(`mapAsync's call for ${describeRecord(call.record)} timed out after ${timeoutMs} ms.`);
    attempt.controller.abort(Object.assign(error, { name: "TimeoutError" }));
    this.#threw(call, attempt, error);
  }

  #threw(call: Call, attempt: Attempt, thrown: unknown): void {
    if (call.attempt !== attempt) return;
    clearTimeout(attempt.timer);
    call.attempt = undefined;
    const { retries, onError, failed } = this.#options;
    const earlier = call.failures++;
    if (this.#isStopped) failed(thrown);
    else if (earlier < retries) this.#retry(call, earlier).catch(failed);
    else if (earlier === retries && onError) this.#attempt(call, () => onError(thrown, call.record));
    else failed(thrown);
  }

  async #retry(call: Call, earlierFailures: number): Promise<void> {
    // Jitter keeps calls that failed together from coming back together.
    const waitMs = Math.min(MAX_BACKOFF_MS, FIRST_BACKOFF_MS * 2 ** earlierFailures) * (0.5 + Math.random() / 2);
    await sleep(waitMs, undefined, { signal: this.#stopped.signal });
    this.start(call);
  }
}
