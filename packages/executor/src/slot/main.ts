import { getEventListeners } from "node:events";
import net from "node:net";
import path from "node:path";
import { HibanaError, monotonicMs } from "#base";
import type { ErrorReport, LocalTask, TaskId, TaskOutcome } from "#plan";
import { reportError, TaskRunner } from "#runtime";
import { makePrivateFolder, writeFully } from "../storage/files.ts";
import {
  encodeMessage,
  encodeOutcome,
  FROM_SLOT_FD,
  type FromSlot,
  messageDecoder,
  type SlotSetup,
  TO_SLOT_FD,
  type ToSlot,
} from "./channel.ts";
import { blockStandardStreams } from "./standard-streams.ts";

type Reply = Extract<ToSlot, { type: "reply" }>;

/** The messages that wait their turn behind a running task. */
type Command = Exclude<ToSlot, { type: "abort" | "reply" }>;

const NEVER_SETTLES: ErrorReport = {
  name: "Error",
  message:
    "The task awaits a promise that can never settle: no timer, socket or other work is left that could resolve it.",
};

// Taken before any user code can replace them.
const { exit } = process;
const nextTurn = setImmediate;

const isAwaited = (signal: AbortSignal): boolean => getEventListeners(signal, "abort").length > 0;

/** What runs in a slot: it obeys the executor, and turns whatever escapes a task into that task's failure. */
export class SlotMain {
  readonly #input = new net.Socket({ fd: TO_SLOT_FD, readable: true, writable: false });
  readonly #endLines = blockStandardStreams(() => (this.#isFirstOfBatch ? undefined : this.#running?.task));
  readonly #calls = new Map<number, (reply: Reply) => void>();
  #lastCall = 0;
  #isFirstOfBatch = true;
  #commands: Promise<void> = Promise.resolve();
  #runner: TaskRunner | undefined;
  #running: { task: TaskId; abort: AbortController } | undefined;
  /** A new one costs a twentieth of a tiny task, so it serves until something has used it. */
  #abort = new AbortController();
  /** Tasks that were aborted before their turn came. */
  readonly #aborted = new Set<TaskId>();

  listen(): void {
    this.#input.on(
      "data",
      messageDecoder<ToSlot[]>(messages => {
        for (const message of messages) this.#receive(message);
      }),
    );
    this.#input.on("end", () => exit(0)).on("error", () => exit(0));
    process.on("uncaughtException", thrown => this.#crash("Uncaught error", thrown));
    process.on("unhandledRejection", thrown => this.#crash("Unhandled promise rejection", thrown));
    process.on("beforeExit", () => this.#stalled());
  }

  #receive(message: ToSlot): void {
    if (message.type === "reply") this.#calls.get(message.call)?.(message);
    else if (message.type !== "abort") this.#commands = this.#commands.then(() => this.#obey(message));
    else if (this.#running?.task === message.task) this.#running.abort.abort();
    else this.#aborted.add(message.task);
    if (this.#running) this.#holdProcess();
  }

  #obey(command: Command): void | Promise<void> {
    switch (command.type) {
      case "open":
        return this.#open(command.setup);
      case "stage":
        return this.#runner!.addStage(command.stage);
      case "drop-stage":
        return this.#runner!.dropStage(command.stage);
      case "drop-blobs":
        return this.#runner!.dropBlobs(command.blobs);
      case "run":
        return this.#runBatch(command.tasks, command.startBy);
      case "close":
        return this.#close();
    }
  }

  #open({ env, blobsDir, ...options }: SlotSetup): void {
    Object.assign(process.env, env);
    makePrivateFolder(options.scratchDir);
    this.#runner = new TaskRunner({
      ...options,
      blobPath: blob => path.join(blobsDir, blob),
      callDriver: (task, method, argument) => this.#callDriver(task, method, argument),
    });
  }

  async #runBatch(tasks: LocalTask[], startBy: number): Promise<void> {
    for (const task of tasks) {
      this.#isFirstOfBatch = task === tasks[0];
      if (!this.#isFirstOfBatch && monotonicMs() > startBy) {
        this.#send({ type: "too-late", startBy });
        break;
      }
      const outcome: TaskOutcome = this.#aborted.has(task.id) ? { status: "withdrawn" } : await this.#run(task);
      // Sent at once, so that if this process dies the executor knows which task was running.
      this.#write(encodeOutcome(outcome));
    }
    this.#aborted.clear();
    this.#holdProcess();
  }

  async #run(task: LocalTask): Promise<TaskOutcome> {
    if (this.#abort.signal.aborted || isAwaited(this.#abort.signal)) this.#abort = new AbortController();
    const abort = this.#abort;
    this.#running = { task: task.id, abort };
    this.#holdProcess();
    const outcome = await this.#runner!.run(task, abort.signal);
    // Node reports a rejection that the task left unhandled only once the turn ends.
    await new Promise(nextTurn);
    this.#running = undefined;
    this.#endLines();
    return outcome;
  }

  #callDriver(task: TaskId, method: string, argument: unknown): Promise<unknown> {
    return new Promise((resolve, reject) => {
      const call = ++this.#lastCall;
      this.#send({ type: "call", call, task, method, argument });
      this.#calls.set(call, ({ value, error }) => {
        this.#calls.delete(call);
        if (!error) resolve(value);
        else reject(Object.assign(error.name === "HibanaError" ? new HibanaError() : new Error(), error));
      });
      this.#holdProcess();
    });
  }

  /** While a task runs only its own work keeps the event loop alive, so an empty loop shows that it is stuck. */
  #holdProcess(): void {
    if (this.#running && !this.#calls.size) this.#input.unref();
    else this.#input.ref();
  }

  #stalled(): void {
    const signal = this.#running?.abort.signal;
    const awaitsAbort = signal && !signal.aborted && isAwaited(signal);
    if (signal && !awaitsAbort) this.#die(NEVER_SETTLES);
    else this.#input.ref();
  }

  #crash(kind: string, thrown: unknown): void {
    const error = reportError(thrown);
    if (!this.#running)
      console.error(`${kind} between tasks, perhaps in code that one left running: ${error.stack ?? error.message}`);
    this.#die({ ...error, message: `${kind} while the task ran: ${error.message}` });
  }

  /** The task's code may still be running, so this process cannot be trusted with another. */
  #die(error: ErrorReport): void {
    this.#send({ type: "fatal", error, inTask: this.#running !== undefined });
    exit(1);
  }

  async #close(): Promise<void> {
    await this.#runner?.dispose();
    exit(0);
  }

  #send(message: FromSlot): void {
    this.#write(encodeMessage(message));
  }

  #write(frame: Buffer): void {
    try {
      writeFully(FROM_SLOT_FD, frame);
    } catch {
      // The executor is gone.
      exit(0);
    }
  }
}
