import type { ParquetOutput, ParquetSource } from "#plan";
import type { Readable, Writable } from "../format.ts";

const COMPRESSION_MARKS = { none: "", gzip: ".gz", snappy: ".snappy", zstd: ".zstd" };

export const PARQUET: Readable<ParquetSource> & Writable<ParquetOutput> = {
  hasHeader: true,
  canSplit: () => true,
  async reader(source) {
    const { readParquet } = await import("./read-parquet.ts");
    return { read: open => readParquet(open, source), isSynchronous: () => false };
  },
  openTable: async (...args) => (await import("./open-parquet.ts")).openParquet(...args),
  extension: ({ compression }) => `${COMPRESSION_MARKS[compression]}.parquet`,
  openPart: async (...args) => (await import("./write-parquet.ts")).parquetWriter(...args),
  reconcile: async (...args) => (await import("./widen-parts.ts")).widenParts(...args),
  async copying(sink, fields, task) {
    const [{ storedValues }, { rowGroupsOf }] = await Promise.all([
      import("./stored-query.ts"),
      import("../query/copy-out.ts"),
    ]);
    return { select: storedValues(fields, sink), options: rowGroupsOf(sink, task) };
  },
};
