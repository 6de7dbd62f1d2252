import { describeRecord, HibanaError } from "#base";
import type { CsvOutput } from "#plan";
import { isRow, valuesFromRow } from "#records";
import { column, escapeRegExp, STRING } from "#schema";
import type { OutputFile } from "#storage";
import type { RecordWriter } from "../open-part.ts";
import { LF } from "../text/line-chunks.ts";
import { builtLines, type Escapes, escapesOf, GIVE_UP, Piece, TextBuilder } from "../text/text-builder.ts";
import { toLine } from "../text/write-text.ts";

/** These are quoted beside the file's own separator, so that a reader that sniffs cannot take one for it. */
const ALWAYS_QUOTED = ",;|\t\r\n";

const [TRUE, FALSE] = ["true", "false"].map(word => new Piece(word));
const HASH = 35;

class CsvBuilder {
  readonly out = new TextBuilder();
  readonly #options: CsvOutput;
  readonly #separator: Piece;
  readonly #quote: Piece;
  readonly #null: Piece;
  readonly #needsQuotes: RegExp;
  readonly #needsMark: RegExp;
  readonly #wordsAreBare: boolean;
  /** The short cuts, for a dialect whose marks are all ASCII. */
  readonly #bare?: Escapes;
  readonly #quoted?: Escapes;

  constructor(options: CsvOutput) {
    const { separator, quote, escape: mark } = options.dialect;
    this.#options = options;
    this.#separator = new Piece(separator);
    this.#quote = new Piece(quote);
    this.#null = new Piece(options.nullValue);
    this.#needsQuotes = new RegExp(`[${escapeRegExp(separator + quote + ALWAYS_QUOTED)}]|^[\\s#\\ufeff]|^$`);
    this.#needsMark = new RegExp(`[${escapeRegExp(quote + mark)}]`, "g");
    this.#wordsAreBare = !options.quoteAll && !/[\w.+-]/.test(separator + quote);
    if (/^[\t -~]+$/.test(separator + quote + mark)) {
      this.#bare = escapesOf(separator + quote + ALWAYS_QUOTED, GIVE_UP);
      this.#quoted = escapesOf(quote + mark, mark.charCodeAt(0));
    }
  }

  row(fields: unknown[]): void {
    const { out } = this;
    const start = out.length;
    for (let i = 0; i < fields.length; i++) {
      const value = fields[i];
      if (i > 0) out.piece(this.#separator);
      if (typeof value === "string") this.#text(value);
      else if (typeof value === "number" && this.#wordsAreBare) out.number(value);
      else if (typeof value === "boolean" && this.#wordsAreBare) out.piece(value ? TRUE : FALSE);
      else if (value === null || value === undefined) out.piece(this.#null);
      else this.#text(toLine(value));
    }
    // A blank line is no row.
    if (out.length === start) this.#inQuotes("");
  }

  #text(text: string): void {
    const first = text.length > 0 ? text.charCodeAt(0) : 0;
    if (this.#options.quoteAll) return this.#inQuotes(text);
    if (this.#bare && first > 32 && first < 127 && first !== HASH && this.out.escaped(text, this.#bare)) return;
    if (this.#needsQuotes.test(text)) this.#inQuotes(text);
    else this.out.text(text);
  }

  #inQuotes(text: string): void {
    const { out } = this;
    out.piece(this.#quote);
    if (!this.#quoted || !out.escaped(text, this.#quoted)) {
      out.text(text.replace(this.#needsMark, found => this.#options.dialect.escape + found));
    }
    out.piece(this.#quote);
  }
}

/** A row is an object with named fields, or an array of them in order. */
export function csvWriter(options: CsvOutput, output: OutputFile): RecordWriter {
  const csv = new CsvBuilder(options);
  let names = options.columns;
  let takeFields = names && valuesFromRow(names);
  let needsHeader = options.header;
  const values: unknown[] = [];

  function fieldsOf(record: unknown): unknown[] {
    if (Array.isArray(record)) {
      if (names ? record.length === names.length : !options.header) return record;
      throw new HibanaError(
        `saveAsCsvFile needs a name for each field of ${describeRecord(record)}. List them, as in { columns: ["word", "count"] }.`,
      );
    }
    if (!isRow(record)) {
      throw new HibanaError(
        `saveAsCsvFile needs objects or arrays, but got ${describeRecord(record)}. Map each record to one.`,
      );
    }
    takeFields ??= valuesFromRow((names = Object.keys(record)));
    if (takeFields(record, values) || options.columns) return values;
    throw new HibanaError(
      `${describeRecord(record)} has a field that the first row of its partition lacks (${names!.join(", ")}). ` +
        'List all the columns, as in { columns: ["id", "name"] }.',
    );
  }

  function writeHeader(): void {
    needsHeader = false;
    csv.row(names!);
    csv.out.byte(LF);
  }

  const lines = builtLines(output, csv.out, record => {
    const fields = fieldsOf(record);
    if (needsHeader) writeHeader();
    csv.row(fields);
  });
  return {
    write: lines.write,
    finish() {
      if (needsHeader && names) writeHeader();
      return lines.finish();
    },
    report: () => ({ columns: names?.map(name => column(name, STRING)) }),
  };
}
