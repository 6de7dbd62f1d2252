// One ExecutePlan, which outlives the connections that read it. Its responses are numbered, and each is made when the
// stream has taken the one before, so a slow client holds the query back. Those that were sent are kept until the client
// releases them: if its connection is cut, it names the last that it got, and a new stream goes on from there.
import { randomUUID } from "node:crypto";
import type * as grpc from "@grpc/grpc-js";
import { JobCancelledError } from "#driver";
import { ConnectError } from "./errors.ts";

/** Well above what the buffers between a server and a client can hold. */
const MAX_UNRELEASED_BYTES = 64 * 2 ** 20;
const CANCEL_INTERVAL_MS = 50;
const NUMBER_DIGITS = 12;

export type ResponseStream = grpc.ServerWritableStream<unknown, object>;

interface Response {
  responseId: string;
  arrowBatch?: { data: Uint8Array };
  resultComplete?: object;
}

export interface Work {
  responses: AsyncGenerator<object, void>;
  /** Labels the jobs that `step` starts as this operation's. */
  within<R>(step: () => R): R;
  cancelJobs(): void;
  /** Called when no client has been attached for `reattachMs`. */
  abandon(): void;
  /** Unset if the client cannot reattach. The end of its stream then tells it that there is no more. */
  reattachMs?: number;
}

const sizeOf = (response: Response | undefined): number => response?.arrowBatch?.data.length ?? 0;

export class Operation {
  readonly tags: string[];
  readonly #work: Work;
  /** What every response says. */
  readonly #header: object;
  /** A response's id is a UUID that ends in its number. */
  readonly #idPrefix = randomUUID().slice(0, -NUMBER_DIGITS);
  readonly #kept = new Map<number, Response>();
  #keptBytes = 0;
  #made = 0;
  /** Stays rejected once the work has failed. */
  #making?: Promise<void>;
  #hasEnded = false;
  #isCancelled = false;
  #stream?: ResponseStream;
  #detached?: NodeJS.Timeout;

  constructor(work: Work, header: object, tags: string[]) {
    this.#work = work;
    this.#header = header;
    this.tags = tags;
  }

  get isAttached(): boolean {
    return this.#stream !== undefined;
  }

  /** Writes the responses after `lastId`, until they end or another stream takes over. Rejects if the work fails. */
  async sendTo(stream: ResponseStream, lastId?: string): Promise<void> {
    let number = lastId === undefined ? 0 : this.#numberOf(lastId) + 1;
    clearTimeout(this.#detached);
    this.#stream?.end();
    this.#stream = stream;
    let wake: (() => void) | undefined;
    const detach = (): void => {
      wake?.();
      if (this.#stream !== stream) return;
      this.#stream = undefined;
      this.#detached = setTimeout(this.#work.abandon, this.#work.reattachMs ?? 0).unref();
    };
    stream.once("cancelled", detach).once("close", detach);
    if (stream.cancelled) detach();
    try {
      for (let written: Promise<void> | undefined; ; number++) {
        const [response] = await Promise.all([this.#responseAt(number), written]);
        if (!response || this.#stream !== stream) return;
        if (response.resultComplete && this.#work.reattachMs === undefined) return;
        written = new Promise(resolve => stream.write(response, (wake = resolve)));
      }
    } finally {
      detach();
    }
  }

  releaseUntil(id: string): void {
    const last = this.#numberOf(id);
    this.#dropWhile(number => number <= last);
  }

  /** Stops its jobs, and says whether it was still under way. */
  cancel(): boolean {
    if (this.#hasEnded || this.#isCancelled) return false;
    this.#isCancelled = true;
    const { responses, cancelJobs } = this.#work;
    cancelJobs();
    // A step that is still planning will start a job after this.
    const timer = setInterval(cancelJobs, CANCEL_INTERVAL_MS).unref();
    const stopped = (): void => clearInterval(timer);
    responses.return().then(stopped, stopped);
    return true;
  }

  close(): void {
    this.cancel();
    clearTimeout(this.#detached);
    this.#dropWhile(() => true);
  }

  async #responseAt(number: number): Promise<Response | undefined> {
    while (number >= this.#made) {
      if (this.#hasEnded && !this.#making) return undefined;
      await (this.#making ??= this.#makeNext());
    }
    const response = this.#kept.get(number);
    if (response) return response;
    throw new ConnectError(
      "INVALID_CURSOR.POSITION_NOT_AVAILABLE",
      "These rows are no longer kept. Run the query again.",
    );
  }

  async #makeNext(): Promise<void> {
    const { responses, within } = this.#work;
    const { done, value } = await within(() => responses.next()).catch(error => {
      this.#hasEnded = true;
      throw error;
    });
    this.#hasEnded = Boolean(done);
    if (done && this.#isCancelled) throw new JobCancelledError("The query was interrupted.");
    const responseId = this.#idPrefix + this.#made.toString(16).padStart(NUMBER_DIGITS, "0");
    const response: Response = { ...this.#header, ...(value ?? { resultComplete: {} }), responseId };
    this.#dropWhile(() => this.#keptBytes > MAX_UNRELEASED_BYTES);
    this.#kept.set(this.#made++, response);
    this.#keptBytes += sizeOf(response);
    this.#making = undefined;
  }

  #numberOf(id: string): number {
    const number = id.startsWith(this.#idPrefix) ? Number(`0x${id.slice(-NUMBER_DIGITS)}`) : Number.NaN;
    if (number < this.#made) return number;
    throw new ConnectError("INVALID_CURSOR.POSITION_NOT_FOUND", `This query gave no response ${id}.`);
  }

  #dropWhile(test: (number: number) => boolean): void {
    for (const [number, response] of this.#kept) {
      if (!test(number)) return;
      this.#kept.delete(number);
      this.#keptBytes -= sizeOf(response);
    }
  }
}
