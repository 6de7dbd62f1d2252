// Rows pass from one query to the next as Parquet files, cut into records, so that shuffles and caches need know nothing of SQL.
import fs from "node:fs";
import path from "node:path";
import { fileStamp, NO_FILE } from "#base";
import { copyToFiles, dealInSlices, PASSING_FORMAT, readPassingFiles, rowGroupLimit } from "#duckdb";
import type { Overflow, PiecesSize, SqlOutput } from "#plan";
import type { Place } from "../parts.ts";
import { damagedFiles } from "../store/blobs.ts";
import type { SqlContext } from "./context.ts";

const PIECE_BYTES = 2 ** 20;

/** DuckDB's default. */
const USUAL_OPEN_FILES = 100;

/** Rows are held until each bucket has a few thousand to write. Holding more than that only costs memory and time. */
export const bufferingFor = (buckets: number): string[] => [
  `SET SESSION partitioned_write_flush_threshold = ${Math.min(Math.max(buckets * 2 ** 13, 2 ** 16), 2 ** 19)}`,
  ...(buckets > USUAL_OPEN_FILES ? ["SET SESSION partitioned_write_max_open_files = 256"] : []),
];

const PARQUET_MAGIC = "PAR1";

function hasMagicAt(fd: number, position: number): boolean {
  const magic = Buffer.alloc(PARQUET_MAGIC.length);
  fs.readSync(fd, magic, 0, magic.length, Math.max(0, position));
  return magic.toString("latin1") === PARQUET_MAGIC;
}

const cutShort = (file: string): Error => new Error(`${file}, which a query wrote, has been cut short.`);

function* piecesOf(file: string, bucket: number): Generator<[number, Uint8Array][], number> {
  const fd = fs.openSync(file, "r");
  try {
    const { size } = fs.fstatSync(fd);
    if (!hasMagicAt(fd, 0) || !hasMagicAt(fd, size - PARQUET_MAGIC.length)) throw cutShort(file);
    for (let offset = 0; offset < size; ) {
      const piece = Buffer.allocUnsafe(Math.min(PIECE_BYTES, size - offset));
      const length = fs.readSync(fd, piece, 0, piece.length, offset);
      if (length === 0) throw cutShort(file);
      offset += length;
      yield [[bucket, piece.subarray(0, length)]];
    }
    yield [[bucket, Buffer.alloc(0)]];
    return size;
  } finally {
    fs.closeSync(fd);
  }
}

/** As in Spark, a bucket is skewed if it is this many times the median. */
const SKEW_FACTOR = 5;

/** Whoever reads a lane needs the other side of a join for each of its buckets. */
const MAX_OVERFLOWING = 4;

function skewedBuckets(sizes: number[], { leastBytes }: Overflow): number[] {
  const median = sizes.toSorted((a, b) => a - b)[(sizes.length - 1) >> 1];
  const skewed = [...sizes.keys()].filter(bucket => sizes[bucket] > Math.max(leastBytes, median * SKEW_FACTOR));
  return skewed.sort((a, b) => sizes[b] - sizes[a]).slice(0, MAX_OVERFLOWING);
}

export async function* writePieces(
  { connection, folder, care }: SqlContext,
  sql: string,
  { buckets, by, measured, overflow }: SqlOutput & { kind: "pieces" },
  partition: number,
): AsyncGenerator<unknown[], void> {
  const target = path.join(folder, "output");
  const options = by === "column" ? `${PASSING_FORMAT}, PARTITION_BY bucket` : PASSING_FORMAT + rowGroupLimit(care);
  const { rows, files } = await (by === "column" && care !== "none"
    ? dealInSlices(connection, sql, ["bucket"], fs.mkdtempSync(target), care)
    : copyToFiles(connection, sql, target, options));
  const bucketOf = (file: string): number =>
    by === "column" ? Number(path.basename(path.dirname(file)).split("=")[1]) : partition % buckets;
  const size: PiecesSize = { rows, bytes: 0 };
  if (overflow) {
    const sizes = Array<number>(buckets).fill(0);
    for (const file of files) sizes[bucketOf(file)] += fs.statSync(file).size;
    const skewed = skewedBuckets(sizes, overflow);
    const bytes = skewed.reduce((sum, bucket) => sum + sizes[bucket], 0);
    if (bytes > 0) size.overflowed = { lane: partition % overflow.lanes, buckets: skewed, bytes };
  }
  const { overflowed } = size;
  for (const file of rows > 0 ? files : []) {
    const bucket = bucketOf(file);
    size.bytes += yield* piecesOf(file, overflowed?.buckets.includes(bucket) ? buckets + 1 + overflowed.lane : bucket);
  }
  if (measured) yield [[buckets, size]];
}

/** Puts the files together again, and gives the table that reads them in order. */
export async function readPieces(context: SqlContext, name: string, parents: Place[]): Promise<string | undefined> {
  const files: string[] = [];
  const stamps: string[] = [];
  let fd: number | undefined;
  // DuckDB's Parquet has no checksums.
  context.defer(() => {
    const changed = stamps.findIndex((stamp, index) => stamp === NO_FILE || fileStamp(files[index]) !== stamp);
    if (changed >= 0) context.task.lostInput ??= damagedFiles(`${files[changed]} changed while a query read it.`);
  });
  const close = (): void => {
    if (fd !== undefined) fs.closeSync(fd);
    fd = undefined;
  };
  const add = (record: unknown): void => {
    const [, bytes] = record as [number, Uint8Array];
    if (fd === undefined) {
      files.push(path.join(context.folder, `${name}-${files.length}`));
      fd = fs.openSync(files.at(-1)!, "w");
    }
    if (bytes.length > 0) return fs.writeFileSync(fd, bytes);
    close();
    stamps.push(fileStamp(files.at(-1)!));
  };
  try {
    for (const parent of parents)
      await context.push(parent, { form: { takes: "records" }, key: "pieces", target: { add } });
  } finally {
    close();
  }
  return files.length > 0 ? readPassingFiles(files) : undefined;
}
