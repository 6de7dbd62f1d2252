import type { AvroOutput, AvroSource } from "#plan";
import type { Readable, Writable } from "../format.ts";

export const loadAvroFiles = (): Promise<typeof import("./table-columns.ts")> => import("./table-columns.ts");

export const AVRO: Readable<AvroSource> & Writable<AvroOutput> = {
  hasHeader: true,
  canSplit: () => true,
  async reader(source) {
    const { readAvro, readsAtOnce } = await import("./read-avro.ts");
    return { read: open => readAvro(open, source), isSynchronous: readsAtOnce };
  },
  columnsOf: ({ columns }) => columns,
  narrowed: (source, columns) => ({ ...source, columns }),
  extension: ({ compression }) => (compression === "uncompressed" ? ".avro" : `.${compression}.avro`),
  copying: async (...args) => (await import("./write-avro.ts")).copyAvro(...args),
};
