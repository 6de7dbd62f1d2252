import type { JsonOutput, JsonSource } from "#plan";
import type { Readable, Writable } from "../format.ts";
import { inPlace } from "../reading.ts";
import { gzipExtension, streamedPart } from "../staged-part.ts";
import { splitsAtLines } from "../text/format.ts";

export const JSON_LINES: Readable<JsonSource> & Writable<JsonOutput> = {
  canSplit: ({ multiLine, decoding }, file) => !multiLine && splitsAtLines(decoding, file),
  async reader(source) {
    const { readJson } = await import("./read-json.ts");
    return { read: open => readJson(inPlace(open), source) };
  },
  columnsOf: ({ table }) => table!.columns,
  extension: output => `.json${gzipExtension(output)}`,
  async openPart(sink, task, name) {
    const { jsonWriter } = await import("./write-json.ts");
    return streamedPart(sink, task, name, output => jsonWriter(sink, output));
  },
  copying: async (sink, fields, task) => (await import("../query/copy-lines.ts")).copyLines(sink, fields, task),
};
