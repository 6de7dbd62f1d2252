import { randomUUID } from "node:crypto";
import { StringDecoder } from "node:string_decoder";
import type { MimeBundle, Notebook } from "#base";
import type { Outgoing, Request } from "./messages.ts";

/** What the notebook is told. Output goes below the cell that runs, or else the one that ran last. */
export class Output implements Notebook {
  readonly #send: (message: Outgoing) => void;
  /** Why outputs of this cell could not be shown. */
  readonly failures: Set<unknown> = new Set();
  #cell?: Request;
  #progressId?: string;
  #lastShown: Promise<unknown> = Promise.resolve();

  constructor(send: (message: Outgoing) => void) {
    this.#send = send;
  }

  /** Sends to the notebook all that this process prints. */
  captureStreams(): void {
    for (const name of ["stdout", "stderr"] as const) {
      const decoder = new StringDecoder();
      process[name].write = (chunk: string | Uint8Array, ...rest: unknown[]): boolean => {
        const text = typeof chunk === "string" ? chunk : decoder.write(chunk);
        if (text) this.#broadcast("stream", { name, text }, this.#cell);
        const done = rest.at(-1);
        if (typeof done === "function") process.nextTick(done);
        return true;
      };
    }
  }

  beginCell(cell: Request): void {
    this.showProgress([]);
    this.failures.clear();
    this.#cell = cell;
    this.#progressId = undefined;
    this.#lastShown = Promise.resolve();
  }

  publish(type: string, content: object, cause: Request | undefined = this.#cell): void {
    this.#broadcast(type, JSON.stringify(content), cause);
  }

  async show(output: Promise<MimeBundle>): Promise<void> {
    const cell = this.#cell;
    const shown = Promise.allSettled([this.#lastShown, output]).then(async () => {
      this.publish("display_data", { data: await output, metadata: {} }, cell);
    });
    this.#lastShown = shown.catch(error => this.failures.add(error));
    await shown;
  }

  /** Resolves when all that `show` was given has appeared or failed. */
  async allShown(): Promise<void> {
    for (let awaited: unknown; awaited !== this.#lastShown; ) await (awaited = this.#lastShown);
  }

  showProgress(lines: string[]): void {
    if (lines.length === 0 && !this.#progressId) return;
    const type = this.#progressId ? "update_display_data" : "display_data";
    const data = lines.length > 0 ? { "text/plain": lines.join("\n") } : {};
    this.publish(type, { data, metadata: {}, transient: { display_id: (this.#progressId ??= randomUUID()) } });
  }

  #broadcast(type: string, content: Outgoing["content"], cause: Request | undefined): void {
    this.#send({ channel: "iopub", route: [], parent: cause?.header, type, content });
  }
}
