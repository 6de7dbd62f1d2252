// Rows pass from one query to the next as Parquet files, cut into records, so that shuffles and caches need know nothing of SQL.
import fs from "node:fs";
import path from "node:path";
import { copyToFiles, dealInSlices, PASSING_FORMAT, readPassingFiles, rowGroupLimit, withoutIoThreads } from "#duckdb";
import type { PiecesSize, SqlOutput } from "#plan";
import type { Place } from "../parts.ts";
import type { SqlContext } from "./context.ts";

const PIECE_BYTES = 2 ** 20;

/** Rows are held until each bucket has a few thousand to write. Holding more than that only costs memory and time. */
const bufferingFor = (buckets: number): string =>
  `SET SESSION partitioned_write_flush_threshold = ${Math.min(Math.max(buckets * 2 ** 13, 2 ** 16), 2 ** 19)};
   SET SESSION partitioned_write_max_open_files = 256`;

function* piecesOf(file: string, bucket: number): Generator<[number, Uint8Array][], number> {
  const fd = fs.openSync(file, "r");
  try {
    const { size } = fs.fstatSync(fd);
    for (let offset = 0; offset < size; ) {
      const piece = Buffer.allocUnsafe(Math.min(PIECE_BYTES, size - offset));
      const length = fs.readSync(fd, piece, 0, piece.length, offset);
      offset += length;
      yield [[bucket, piece.subarray(0, length)]];
    }
    yield [[bucket, Buffer.alloc(0)]];
    return size;
  } finally {
    fs.closeSync(fd);
    fs.rmSync(file, { force: true });
  }
}

export async function* writePieces(
  { connection, folder, care }: SqlContext,
  sql: string,
  { buckets, by, measured }: SqlOutput & { kind: "pieces" },
  partition: number,
): AsyncGenerator<unknown[], void> {
  const target = path.join(folder, "output");
  const options = by === "column" ? `${PASSING_FORMAT}, PARTITION_BY bucket` : PASSING_FORMAT + rowGroupLimit(care);
  if (by === "column") await connection.run(bufferingFor(buckets));
  const { rows, files } = await withoutIoThreads(connection, () =>
    by === "column" && care !== "none"
      ? dealInSlices(connection, sql, ["bucket"], fs.mkdtempSync(target), care)
      : copyToFiles(connection, sql, target, options),
  );
  const size: PiecesSize = { rows, bytes: 0 };
  for (const file of rows > 0 ? files : []) {
    const bucket = by === "column" ? Number(path.basename(path.dirname(file)).split("=")[1]) : partition % buckets;
    size.bytes += yield* piecesOf(file, bucket);
  }
  if (measured) yield [[buckets, size]];
}

/** Puts the files together again, and gives the table that reads them in order. */
export async function readPieces(context: SqlContext, name: string, parents: Place[]): Promise<string | undefined> {
  const files: string[] = [];
  let fd: number | undefined;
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
    if (bytes.length > 0) fs.writeFileSync(fd, bytes);
    else close();
  };
  try {
    for (const parent of parents)
      await context.push(parent, { form: { takes: "records" }, key: "pieces", target: { add } });
  } finally {
    close();
  }
  return files.length > 0 ? readPassingFiles(files) : undefined;
}
