import type { ChunkValues } from "./record-chunk.ts";
import { NOT_YET, type TableScan } from "./streamed-table.ts";

/** Enough that the reader never rests while DuckDB sleeps. */
const CHUNKS_AHEAD = 4;

export interface OpenScan {
  next: TableScan;
  close(): unknown;
}

/** A scan that reads a few chunks ahead. An error is thrown only if the query gets as far as it. */
export function readAhead(chunks: AsyncIterable<ChunkValues>): OpenScan {
  const ready: ChunkValues[] = [];
  let end: { thrown: unknown } | "done" | undefined;
  let isClosed = false;
  let wake: (() => void) | undefined;
  async function read(): Promise<void> {
    for await (const chunk of chunks) {
      ready.push(chunk);
      while (ready.length >= CHUNKS_AHEAD && !isClosed) await new Promise<void>(resolve => (wake = resolve));
      if (isClosed) return;
    }
  }
  const reading = read().then(
    () => (end = "done"),
    thrown => (end = { thrown }),
  );
  return {
    next() {
      wake?.();
      if (ready.length > 0 || end === "done") return ready.shift();
      if (end) throw end.thrown;
      return NOT_YET;
    },
    close() {
      isClosed = true;
      wake?.();
      return reading;
    },
  };
}
