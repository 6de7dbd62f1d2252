import { createInterface } from "node:readline";
import { Readable } from "node:stream";
import { type ApplicationSummary, hasEnded } from "#plan";
import type { MasterConnection } from "./connection.ts";

export interface Abortable {
  /** Gives up the call, which then rejects with the signal's reason. The application carries on. */
  signal?: AbortSignal;
}

export interface LogOptions extends Abortable {
  /** Go on until the application has ended. */
  follow?: boolean;
}

/** An application on a cluster. Calls wait through a restart of the master. */
export class ClusterApplication {
  readonly id: string;
  readonly #connection: MasterConnection;

  /** Use `client.submit` or `client.application`. */
  constructor(id: string, connection: MasterConnection) {
    this.id = id;
    this.#connection = connection;
  }

  status({ signal }: Abortable = {}): Promise<ApplicationSummary> {
    return this.#connection.application(this.id, signal);
  }

  /** Resolves when it has finished, failed or been killed. */
  async wait({ signal }: Abortable = {}): Promise<ApplicationSummary> {
    for await (const status of this.#connection.watch(this.id, signal)) if (hasEnded(status)) return status;
    throw new Error(`The master stopped reporting on ${this.id} before it ended.`);
  }

  /** Does nothing to one that has ended. */
  kill({ signal }: Abortable = {}): Promise<ApplicationSummary> {
    return this.#connection.kill(this.id, signal);
  }

  /** The lines that its driver and tasks have printed, each once, from the first. */
  async *logs(options: LogOptions = {}): AsyncIterable<string> {
    const reading = new AbortController();
    const signal = AbortSignal.any([reading.signal, ...(options.signal ? [options.signal] : [])]);
    const input = Readable.from(this.output({ ...options, signal }));
    try {
      yield* createInterface({ input, crlfDelay: Infinity });
    } finally {
      input.on("error", () => {}).destroy();
      reading.abort();
    }
  }

  /** The same as `logs`, as the bytes that were written. */
  output({ follow = false, signal }: LogOptions = {}): AsyncIterable<Uint8Array> {
    return this.#connection.log(this.id, follow, signal);
  }
}
