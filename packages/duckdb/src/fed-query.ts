import type { Field } from "#schema";
import type { Connection } from "./engine.ts";
import type { ChunkValues } from "./record-chunk.ts";
import { NOT_YET, streamTable } from "./streamed-table.ts";

/** A query that runs while chunks are pushed into one of its tables, so that they need not be stored first. */
export class FedQuery {
  readonly #queue: { values: ChunkValues; taken(): void }[] = [];
  readonly #running: Promise<void>;
  #end: "finished" | "stopped" | undefined;

  /** `run` gets the SQL of the table, whose columns are `c0` to `cN`. */
  constructor(connection: Connection, columns: Field[], run: (table: string) => Promise<void>) {
    let refusal: { thrown: unknown } | undefined;
    const { sql, release } = streamTable(connection, {
      columns,
      rows: 0,
      mayWait: true,
      startScan: () => () => this.#next(),
      onError: thrown => void (refusal ??= { thrown }),
    });
    this.#running = run(sql)
      .catch(error => Promise.reject(refusal ? refusal.thrown : error))
      .finally(release);
    this.#running.catch(() => {
      this.#end = "stopped";
      for (const { taken } of this.#queue.splice(0)) taken();
    });
  }

  #next(): ChunkValues | typeof NOT_YET | undefined {
    if (this.#end === "stopped") throw new Error("The rows are no longer wanted.");
    const next = this.#queue.shift();
    next?.taken();
    return next?.values ?? (this.#end ? undefined : NOT_YET);
  }

  /** The values must stay as they are until this has settled. It fails if the query has. */
  async feed(values: ChunkValues): Promise<void> {
    if (!this.#end && values[0].length > 0) await new Promise<void>(taken => this.#queue.push({ values, taken }));
    if (this.#end === "stopped") await this.#running;
  }

  finish(): Promise<void> {
    this.#end ??= "finished";
    return this.#running;
  }

  async stop(): Promise<void> {
    this.#end = "stopped";
    await this.#running.catch(() => {});
  }
}
