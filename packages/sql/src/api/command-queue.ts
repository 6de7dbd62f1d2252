// `spark.sql` cannot wait, but a program is written as if it did. So a statement that must wait, a command, starts by
// itself once those before it have ended, and every later action waits for it. Its failure goes to whoever awaits it.
// If nobody does, it fails the next command or action, which is then not run; and if none comes, the process.

import { setImmediate } from "node:timers/promises";
import { HibanaError } from "#base";
import { CallSite } from "../errors.ts";

export interface Command<Result = unknown> {
  /** Whoever calls this takes on reporting a failure. */
  outcome(): Promise<Result>;
}

interface Entry {
  site: CallSite;
  isAwaited: boolean;
  failure?: Error;
}

/** The commands of every session that are running, or have failed with nobody told. */
const unsettled = new Set<Entry>();

function failProcess(): void {
  for (const { site, failure } of unsettled) {
    const text = failure?.message ?? `The program ended before a statement did. Await spark.sql().${site.text}`;
    process.stderr.write(`${text}\n`);
    process.exitCode ||= 1;
  }
}

function track(entry: Entry): void {
  if (unsettled.size === 0) process.on("exit", failProcess);
  unsettled.add(entry);
}

function release(entry: Entry): void {
  unsettled.delete(entry);
  if (unsettled.size === 0) process.off("exit", failProcess);
}

export class CommandQueue {
  #last: Promise<unknown> = Promise.resolve();
  #failed?: Entry;
  #running = 0;

  get isIdle(): boolean {
    return this.#running === 0 && !this.#failed;
  }

  add<Result>(run: () => Promise<Result>): Command<Result> {
    const entry: Entry = { site: new CallSite("sql"), isAwaited: false };
    track(entry);
    this.#running++;
    let inherited: Error | undefined;
    const result = this.finished().then(run, error => {
      inherited = error;
      throw error;
    });
    this.#last = result.then(
      () => {
        this.#running--;
        release(entry);
      },
      (cause: Error) => {
        this.#running--;
        if (entry.isAwaited) return release(entry);
        const message = `A statement that was not awaited failed, so nothing after it was run: ${cause.message}`;
        entry.failure = inherited ?? new HibanaError(message + entry.site.text, { cause });
        this.#failed = entry;
      },
    );
    return {
      outcome: () => {
        entry.isAwaited = true;
        if (entry.failure) release(entry);
        return result;
      },
    };
  }

  /**
   * For a call that gives its answer at once where it can, and here cannot. A promise is truthy, so a program that
   * tests it has gone wrong already: unless it is awaited, it fails as a command would, and what follows is not run.
   */
  ask<Answer>(question: () => Promise<Answer>): Promise<Answer> {
    let isAwaited = false;
    const command = this.add(async () => {
      const answer = await question();
      await setImmediate();
      if (isAwaited || answer === undefined) return answer;
      throw new HibanaError(
        "A question about tables, such as spark.catalog.tableExists(…), gave a promise, which is no answer. Put await before it.",
      );
    });
    const outcome = (): Promise<Answer> => {
      isAwaited = true;
      return command.outcome();
    };
    return {
      // biome-ignore lint/suspicious/noThenProperty: `await` does not call the `then` of a real promise.
      then: (...handlers) => outcome().then(...handlers),
      catch: handler => outcome().catch(handler),
      finally: handler => outcome().finally(handler),
      [Symbol.toStringTag]: "Promise",
    };
  }

  /** Waits for the commands so far. Rejects, once, if one of them failed and nobody was told. */
  async finished(): Promise<void> {
    await this.#last;
    const failed = this.#failed;
    this.#failed = undefined;
    if (!failed || failed.isAwaited) return;
    release(failed);
    throw failed.failure;
  }
}
