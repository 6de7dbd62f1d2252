import type { CsvOutput, CsvSource, TextDecoding } from "#plan";
import type { Readable, Writable } from "../format.ts";
import { inPlace } from "../reading.ts";
import { gzipExtension, streamedPart } from "../staged-part.ts";
import { splitsAtLines } from "../text/format.ts";

/** Whether every byte below 128 is that ASCII character, and never a part of another. */
const keepsAscii = ({ encoding }: TextDecoding): boolean =>
  /^(utf-8|windows-|iso-8859-|koi8-|macintosh)/.test(encoding);

export const CSV: Readable<CsvSource> & Writable<CsvOutput> = {
  canSplit({ dialect, decoding, multiLine, skipFooter }, file) {
    const hasAsciiMarks = /^\p{ASCII}*$/u.test(Object.values(dialect).join(""));
    return splitsAtLines(decoding, file) && !multiLine && !skipFooter && keepsAscii(decoding) && hasAsciiMarks;
  },
  async reader(source) {
    const { readCsv } = await import("./read-csv.ts");
    return { read: open => readCsv(inPlace(open), source) };
  },
  columnsOf: ({ columns }) => columns,
  extension: output => `.csv${gzipExtension(output)}`,
  async openPart(sink, task, name) {
    const { csvWriter } = await import("./write-csv.ts");
    return streamedPart(sink, task, name, output => csvWriter(sink, output));
  },
  async copying(sink, fields, task) {
    const [{ copyText }, { csvSql }] = await Promise.all([import("../query/copy-lines.ts"), import("./csv-sql.ts")]);
    return copyText(sink, csvSql(sink, fields), task);
  },
};
