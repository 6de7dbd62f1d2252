import type { ExecutorId, ExecutorMessage, TaskId } from "#plan";
import { reportOf } from "./errors.ts";
import type { Outbox } from "./outbox.ts";
import type { CallHandler } from "./types.ts";

/** Answers what tasks ask of the driver. */
export class Calls {
  readonly handlers: Map<string, CallHandler> = new Map();
  readonly #outbox: Outbox;
  /** The running tasks that have called. */
  readonly #callers = new Map<TaskId, { executor: ExecutorId; ended: AbortController }>();

  constructor(outbox: Outbox) {
    this.#outbox = outbox;
  }

  async answer(executor: ExecutorId, message: Extract<ExecutorMessage, { type: "call" }>): Promise<void> {
    const { call, task, method, argument } = message;
    let caller = this.#callers.get(task);
    if (!caller) this.#callers.set(task, (caller = { executor, ended: new AbortController() }));
    try {
      const handler = this.handlers.get(method);
      if (!handler) throw new Error(`The driver has no method named ${method}.`);
      const value = await handler(argument as never, { task, executor, signal: caller.ended.signal });
      this.#outbox.send(executor, { type: "reply", call, value });
    } catch (error) {
      this.#outbox.send(executor, { type: "reply", call, error: reportOf(error) });
    }
  }

  taskEnded(task: TaskId): void {
    this.#callers.get(task)?.ended.abort();
    this.#callers.delete(task);
  }

  executorLost(executor: ExecutorId): void {
    for (const [task, caller] of this.#callers) if (caller.executor === executor) this.taskEnded(task);
  }
}
