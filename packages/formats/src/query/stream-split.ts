// A split of a format of records as a table. It goes through the readers that RDDs use, and so means just the same.

import {
  type ChunkValues,
  type Connection,
  MAX_CHUNK_BYTES,
  type OpenScan,
  RecordChunk,
  readAhead,
  streamTable,
} from "#duckdb";
import type { FileSource, FileSplit } from "#plan";
import type { Field } from "#schema";
import { codecOf } from "../compression.ts";
import { readableOf } from "../format-table.ts";
import { prepareSplit, type SplitReader } from "../read-split.ts";
import { withoutFolders } from "../table/folder-columns.ts";
import type { FileTask } from "../task.ts";
import type { OpenTable } from "./opened-table.ts";

/** For estimating rows. */
const FIELD_BYTES = 8;
const COMPRESSION_RATIO = 4;

/** Cuts batches into chunks. Where it cuts depends only on the files, so a task that is run again gives the same. */
class Chunker {
  bytes = 0;
  readonly #records: RecordChunk;
  readonly #rowOf?: (record: unknown) => unknown;

  constructor(source: FileSource, columns: Field[]) {
    this.#records = new RecordChunk(columns);
    this.#rowOf = readableOf(source).rowOf;
  }

  /** Gives the place after the row that filled the chunk, or -1. V8 optimises a loop poorly within a generator. */
  #fill(rows: unknown[], from: number): number {
    const records = this.#records;
    for (let i = from; i < rows.length; i++) if (records.add(rows[i])) return i + 1;
    return -1;
  }

  *add(batch: unknown[]): Generator<ChunkValues, void> {
    const rows = this.#rowOf ? batch.map(this.#rowOf) : batch;
    for (let next = this.#fill(rows, 0); next >= 0; next = this.#fill(rows, next)) yield* this.flush();
    if (this.bytes >= MAX_CHUNK_BYTES) yield* this.flush();
  }

  *flush(): Generator<ChunkValues, void> {
    const values = this.#records.take();
    this.bytes = 0;
    if (values[0].length > 0) yield values;
  }
}

function scanAtOnce(batches: Iterable<unknown[]>, chunker: Chunker): OpenScan {
  const chunks = (function* (): Generator<ChunkValues, undefined> {
    for (const batch of batches) yield* chunker.add(batch);
    yield* chunker.flush();
  })();
  return { next: () => chunks.next().value, close: () => chunks.return(undefined) };
}

async function* chunksOf(batches: AsyncIterable<unknown[]>, chunker: Chunker): AsyncGenerator<ChunkValues, void> {
  for await (const batch of batches) yield* chunker.add(batch);
  yield* chunker.flush();
}

/** Only the first scan of a split counts its bad rows. */
function openScan(reader: SplitReader, chunker: Chunker, task: FileTask, isFirst: boolean): OpenScan {
  const batches = reader({
    ...task,
    addTo: isFirst ? task.addTo : () => {},
    countBytes(bytes) {
      task.signal.throwIfAborted();
      task.countBytes(bytes);
      chunker.bytes += bytes;
    },
  });
  return Symbol.asyncIterator in batches ? readAhead(chunksOf(batches, chunker)) : scanAtOnce(batches, chunker);
}

export async function streamSplit(
  source: FileSource,
  split: FileSplit,
  positions: number[],
  task: FileTask,
  connection: Connection,
  onError: (thrown: unknown) => void,
): Promise<OpenTable> {
  const format = readableOf(source);
  const folders = ("folderColumns" in source && source.folderColumns) || [];
  const all = [...withoutFolders(format.columnsOf!(source), folders), ...folders];
  const columns = positions.map(position => all[position]);
  const narrowed = format.narrowed?.(source, withoutFolders(columns, folders)) ?? source;
  const { read, isSynchronous } = await prepareSplit(narrowed, split, task);
  const bytes = split.ranges.reduce(
    (sum, { path, start, end }) => sum + (end - start) * (codecOf(path) ? COMPRESSION_RATIO : 1),
    0,
  );
  const scans: OpenScan[] = [];
  const { sql, release } = streamTable(connection, {
    columns,
    rows: Math.ceil(bytes / (all.length * FIELD_BYTES)),
    mayWait: !isSynchronous,
    startScan() {
      const scan = openScan(read, new Chunker(source, columns), task, scans.length === 0);
      scans.push(scan);
      return scan.next;
    },
    onError,
  });
  return {
    sql,
    async close() {
      release();
      await Promise.all(scans.map(scan => scan.close()));
    },
  };
}
