// All that planning needs of a Parquet file, from one reading of its footer. None of it loads DuckDB.

import type { ColumnMetaData, FileMetaData, RowGroup as GroupMetadata } from "hyparquet";
import { parquetMetadata } from "hyparquet/src/metadata.js";
import { LRUCache } from "lru-cache";
import { HibanaError } from "#base";
import type { ListedFile } from "#plan";
import type { InputFile } from "#storage";
import { awaiting, readBytes } from "../reading.ts";
import { BOUND_PARSERS } from "./bounds.ts";
import { storedColumnsOf } from "./file-schema.ts";
import type { StoredColumn } from "./stored-type.ts";
import { valueBytesOf } from "./value-bytes.ts";

export const MAGIC = "PAR1";
const ENCRYPTED_MAGIC = "PARE";
const TAIL_BYTES = 8;

/** The last bytes of a remote file are fetched on a guess, which holds most footers and the whole of a tiny file. */
const guessedTailBytes = (size: number): number => Math.min(2 ** 18, Math.max(2 ** 14, Math.floor(size / 128)));

export interface Span {
  start: number;
  end: number;
}

export interface RowGroup extends Span {
  firstRow: number;
  rows: number;
  chunks: ColumnMetaData[];
}

export interface Footer {
  /** The end of the file, from the start of the footer or before. */
  tail: Buffer;
  columns: StoredColumn[];
  groups: RowGroup[];
  rows: number;
  valueBytes: Map<string, number>;
  /** Whether a row group may hold a NaN though its statistics give a number as its maximum. */
  hidesNaN: boolean;
  /** Files with one signature have just the same columns, and can be read by one scan. */
  signature: string;
}

async function readTail(input: InputFile, { path, size }: ListedFile): Promise<Buffer> {
  const tailStart = Math.max(0, size - (input.localPath ? TAIL_BYTES : guessedTailBytes(size)));
  const tail = await awaiting(readBytes(input, tailStart, size));
  const ending = tail.subarray(-TAIL_BYTES);
  const magic = ending.toString("latin1", 4);
  if (magic === ENCRYPTED_MAGIC) {
    throw new HibanaError(`${path} is encrypted, and hibana has no keys. Decrypt it with the program that wrote it.`);
  }
  const start = magic === MAGIC ? size - TAIL_BYTES - ending.readUInt32LE(0) : 0;
  if (start < MAGIC.length) {
    throw new HibanaError(`${path} is not a Parquet file, or is cut short. Check the path, or fetch the file again.`);
  }
  return start >= tailStart ? tail : Buffer.concat([await awaiting(readBytes(input, start, tailStart)), tail]);
}

export function spanOf(chunk: ColumnMetaData): Span {
  const start = Number(chunk.dictionary_page_offset || chunk.data_page_offset);
  return { start, end: start + Number(chunk.total_compressed_size) };
}

function rowGroupsOf(groups: GroupMetadata[]): RowGroup[] {
  let firstRow = 0;
  return groups.map(({ columns, num_rows }) => {
    const chunks = columns.flatMap(column => column.meta_data ?? []);
    const group = { firstRow, rows: Number(num_rows), start: Infinity, end: 0, chunks };
    firstRow += group.rows;
    for (const { start, end } of chunks.map(spanOf)) {
      group.start = Math.min(group.start, start);
      group.end = Math.max(group.end, end);
    }
    return group;
  });
}

/** The format has writers leave NaN out of the bounds. Spark's, in these versions, gives NaN as the maximum instead. */
const SHOWS_NAN = /^parquet-mr version 1\.1[0-6]\./;

function footerOf(tail: Buffer, metadata: FileMetaData, path: string): Footer {
  const columns = storedColumnsOf(metadata, path);
  const groups = rowGroupsOf(metadata.row_groups);
  const hidesNaN = !SHOWS_NAN.test(metadata.created_by ?? "");
  const signature = JSON.stringify([metadata.schema.slice(1), columns, hidesNaN], (key, value) =>
    key === "isEmpty" ? undefined : value,
  );
  return {
    tail,
    columns,
    groups,
    rows: groups.reduce((sum, group) => sum + group.rows, 0),
    valueBytes: valueBytesOf(metadata),
    hidesNaN,
    signature,
  };
}

/** By path. Every task that reads a part of a file needs its footer, which takes far longer to parse than to read. */
const parsed = new LRUCache<string, Footer>({ maxSize: 2 * 2 ** 20, sizeCalculation: ({ tail }) => tail.length });

export async function readFooter(input: InputFile, file: ListedFile): Promise<Footer> {
  const tail = await readTail(input, file);
  const known = parsed.get(file.path);
  if (known?.tail.equals(tail)) return known;
  try {
    const footer = footerOf(tail, parquetMetadata(tail, { parsers: BOUND_PARSERS }), file.path);
    parsed.set(file.path, footer);
    return footer;
  } catch (error) {
    if (error instanceof HibanaError) throw error;
    throw new HibanaError(
      `${file.path} cannot be read as Parquet: its footer is damaged. Restore it from a copy, or save it again.`,
      { cause: error },
    );
  }
}
