import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import { entryFile } from "#base";
import { type SlotMemory, statusField } from "../memory.ts";
import type { Reaper } from "../reaper.ts";
import { encodeMessage, FROM_SLOT_FD, type FromSlot, messageDecoder, TO_SLOT_FD, type ToSlot } from "./channel.ts";
import { ConsoleLines, HeapReportFilter } from "./console-lines.ts";
import { basicEnvironment } from "./environment.ts";

/** How long a dead slot's pipes may stay open, held by a process that left its group. */
const PIPE_LINGER_MS = 500;

/** How far the heap may grow before it is first collected in full. */
const FIRST_COLLECTION_MB = 256;

const HAS_PROCESS_GROUPS = process.platform !== "win32";

/** What is fixed when a slot starts. */
export interface SlotShape {
  memory: SlotMemory;
  env: Record<string, string>;
}

export type SlotEnd =
  | { cause: "exit"; code: number }
  | { cause: "signal"; signal: string }
  | { cause: "heap-full" }
  | { cause: "over-memory"; usedBytes: number; limitBytes: number }
  | { cause: "no-start"; reason: string };

export interface SlotListener {
  /** Whatever the slot printed before it sent these has been passed to `printed`. */
  received(messages: FromSlot[]): void;
  /** Returns false to have the slot wait until `resumeOutput`. */
  printed(stream: "stdout" | "stderr", text: string): boolean;
  ended(end: SlotEnd): void;
}

/** A slot as the executor sees it: a process group with a channel. It keeps this process alive only as it ends. */
export class SlotProcess {
  readonly shape: SlotShape;
  listener: SlotListener;
  /** Resolves after `listener.ended`. */
  readonly ended: Promise<void>;
  readonly #child: ChildProcess;
  readonly #pipes: Socket[];
  readonly #heapReport = new HeapReportFilter();
  readonly #stdout = new ConsoleLines(text => this.#print("stdout", text));
  readonly #stderr = new ConsoleLines(text => this.#print("stderr", this.#heapReport.pass(text)));
  #inbox: FromSlot[] = [];
  /** How many callbacks wait for the pipes to be read. Output is not paused meanwhile. */
  #catchingUp = 0;
  #paused = false;
  #killed = false;
  #exited = false;
  #end: SlotEnd | undefined;

  constructor(shape: SlotShape, reaper: Reaper, listener: SlotListener) {
    this.shape = shape;
    this.listener = listener;
    const { heapMb, semiSpaceMb } = shape.memory;
    const flags = [
      "--expose-gc",
      `--max-old-space-size=${heapMb}`,
      `--min-semi-space-size=${semiSpaceMb}`,
      `--max-semi-space-size=${semiSpaceMb}`,
      `--initial-old-space-size=${Math.min(FIRST_COLLECTION_MB, heapMb >> 2)}`,
      // Other slots have the other cores, so helper threads would only add their cost.
      "--single-threaded-gc",
      // Optimised code dies with the hidden classes of a task's objects, which the next task is about to need again.
      "--retain-maps-for-n-gc=50",
    ];
    const child = spawn(process.execPath, [...flags, entryFile("slot")], {
      env: { ...basicEnvironment(), ...shape.env },
      stdio: ["ignore", "pipe", "pipe", "pipe", "pipe"],
      // A group of its own: Ctrl-C is for the parent to handle, and a kill reaches the task's own children.
      detached: HAS_PROCESS_GROUPS,
      // On Windows, a hidden console of its own keeps Ctrl-C and Ctrl-Break from it.
      windowsHide: true,
    });
    this.#child = child;
    // With no descriptors left, there are no pipes.
    this.#pipes = (child.stdio ?? []) as unknown as Socket[];
    child.unref();
    for (const pipe of this.#pipes) pipe?.on("error", () => {}).unref();
    child.stdout?.on("data", chunk => this.#stdout.add(chunk));
    child.stderr?.on("data", chunk => this.#stderr.add(chunk));
    this.#pipes[FROM_SLOT_FD]?.on(
      "data",
      messageDecoder<FromSlot>(message => this.#receive(message)),
    );

    if (child.pid) reaper.watch(child.pid);
    child.on("error", error => (this.#end ??= { cause: "no-start", reason: error.message }));
    child.on("exit", () => {
      this.kill();
      this.#exited = true;
      reaper.forget(child.pid!);
      const linger = setTimeout(() => {
        for (const pipe of this.#pipes) pipe?.destroy();
      }, PIPE_LINGER_MS);
      child.on("close", () => clearTimeout(linger));
    });
    this.ended = new Promise(resolve => {
      child.on("close", (code, signal) =>
        this.#afterReading(() => {
          this.#closed(code, signal);
          resolve();
        }),
      );
    });
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  /** False from the moment that it is known to be going. */
  get usable(): boolean {
    return !this.#killed && !this.#end;
  }

  send(messages: ToSlot[]): void {
    this.#pipes[TO_SLOT_FD]?.write(encodeMessage(messages));
  }

  /** Calls back once everything that the slot has sent up to now has been delivered. */
  whenCaughtUp(callback: () => void): void {
    this.#afterReading(() => this.#afterReading(callback));
  }

  resumeOutput(): void {
    if (!this.#paused) return;
    this.#paused = false;
    this.#child.stdout?.resume();
    this.#child.stderr?.resume();
  }

  /** Passes on the output that was being held for the rest of its line. */
  flushOutput(): void {
    this.#stdout.endLine();
    this.#stderr.endLine();
    this.#print("stderr", this.#heapReport.release());
  }

  /** Has it go on if a signal has stopped it, and tells whether it was seen stopped. A running process feels nothing. */
  continueIfStopped(): boolean {
    if (!HAS_PROCESS_GROUPS || this.#exited || !this.pid) return false;
    const state = statusField(this.pid, "State");
    if (state === undefined || state === "T") this.#signal("SIGCONT");
    return state === "T";
  }

  kill(why?: SlotEnd): void {
    if (this.#exited || !this.pid) return;
    this.#killed = true;
    this.#end ??= why;
    this.#child.ref();
    this.#signal("SIGKILL");
  }

  #signal(signal: NodeJS.Signals): void {
    try {
      process.kill(HAS_PROCESS_GROUPS ? -this.pid! : this.pid!, signal);
    } catch {
      // The whole group has gone already.
    }
  }

  #receive(message: FromSlot): void {
    if (this.#inbox.push(message) > 1) return;
    this.#catchingUp++;
    this.resumeOutput();
    // Output has pipes of its own. What was printed before these messages is read by the end of the next turn.
    setImmediate(() => {
      const messages = this.#inbox;
      this.#inbox = [];
      setImmediate(() => {
        this.#catchingUp--;
        this.listener.received(messages);
      });
    });
  }

  /** Calls back after the event loop has next read the pipes. */
  #afterReading(callback: () => void): void {
    setImmediate(() => setImmediate(callback));
  }

  #print(stream: "stdout" | "stderr", text: string): void {
    if (!text || this.listener.printed(stream, text) || this.#catchingUp || this.#exited) return;
    this.#paused = true;
    this.#child.stdout?.pause();
    this.#child.stderr?.pause();
  }

  #closed(code: number | null, signal: string | null): void {
    if (this.#heapReport.sawReport && code !== 0) {
      this.#end ??= { cause: "heap-full" };
      this.#stderr.endLine();
      this.#heapReport.release();
    }
    this.flushOutput();
    this.#end ??= signal ? { cause: "signal", signal } : { cause: "exit", code: code ?? 0 };
    this.listener.ended(this.#end);
  }
}
