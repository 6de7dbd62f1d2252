import { StringDecoder } from "node:string_decoder";
import type { TaskId } from "#plan";

/** A longer line is passed on in pieces, so that memory stays bounded. */
const MAX_LINE_CHARS = 2 ** 20;

/** V8 prints this, and then a native stack, before it aborts a process whose heap is full. */
const V8_LAST_WORDS =
  /\n?<--- Last few GCs --->|^FATAL ERROR: .*out of memory|^# Fatal (JavaScript|javascript|process) (out of memory|OOM|invalid)/m;

/** Within a slot's output, says which task prints what follows. */
export const taskMark = (task: TaskId): string => `\0hibana task ${task}\n`;

/** Gives texts, with a task's id between each two. */
export const splitAtTaskMarks = (text: string): string[] => text.split(/\0hibana task (\d+)\n/);

/** Cuts what a slot writes to one standard stream into whole lines, so that the lines of two tasks never mix. */
export class ConsoleLines {
  readonly #decoder = new StringDecoder();
  readonly #emit: (text: string) => void;
  #open = "";

  constructor(emit: (text: string) => void) {
    this.#emit = emit;
  }

  add(chunk: Buffer): void {
    const text = this.#decoder.write(chunk);
    const end = this.#open.length > MAX_LINE_CHARS ? text.length : text.lastIndexOf("\n") + 1;
    if (end) {
      this.#emit(this.#open + text.slice(0, end));
      this.#open = "";
    }
    this.#open += text.slice(end);
  }

  endLine(): void {
    if (this.#open) this.#emit(`${this.#open}\n`);
    this.#open = "";
  }
}

/** Holds back V8's report of a full heap, which the task's error puts better. */
export class HeapReportFilter {
  /** Everything from the first sign of a report. */
  #held: string | undefined;

  get sawReport(): boolean {
    return this.#held !== undefined;
  }

  /** The part of the text to show now. */
  pass(text: string): string {
    if (this.#held !== undefined) {
      this.#held += text;
      return this.#held.length > MAX_LINE_CHARS ? this.release() : "";
    }
    const start = text.search(V8_LAST_WORDS);
    if (start < 0) return text;
    this.#held = text.slice(start);
    return text.slice(0, start);
  }

  /** For when the slot has lived on, so that the text was a task's own. */
  release(): string {
    const held = this.#held ?? "";
    this.#held = undefined;
    return held;
  }
}
