import { describeRecord, HibanaError } from "#base";
import type { CsvOutput } from "#plan";
import { type FlatBatch, type FlatColumn, isRow, valuesFromRow } from "#records";
import { column, Instant, STRING, type TimeFormatter, timeFormatter } from "#schema";
import type { OutputFile } from "#storage";
import type { RecordWriter } from "../task.ts";
import { type LineStyle, printLines, stringAt, writeEscaped } from "../text/flat-lines.ts";
import { builtLines, type Escapes, escapesOf, GIVE_UP, Piece, TextBuilder } from "../text/text-builder.ts";
import { toLine } from "../text/write-text.ts";
import { checkAppendedNames } from "./append.ts";
import { CsvQuoting, quotedAnywhere, TRIMMED, wordsAreBare } from "./quoting.ts";

const [TRUE, FALSE] = ["true", "false"].map(word => new Piece(word));
const HASH = 35;

const mayBeginBare = (code: number): boolean => code > 32 && code < 127 && code !== HASH;

function trimmed(text: string, { trimsStart, trimsEnd }: CsvOutput): string {
  let [start, end] = [0, text.length];
  while (trimsStart && start < end && TRIMMED.includes(text[start])) start++;
  while (trimsEnd && start < end && TRIMMED.includes(text[end - 1])) end--;
  return text.slice(start, end);
}

class CsvBuilder {
  readonly out = new TextBuilder();
  readonly #options: CsvOutput;
  readonly #quoting: CsvQuoting;
  readonly #separator: Piece;
  readonly #quote: Piece;
  readonly #null: Piece;
  readonly #wordsAreBare: boolean;
  readonly #formatTime?: TimeFormatter;
  /** The short cuts, for a dialect whose marks are all ASCII. */
  readonly #bare?: Escapes;
  readonly #quoted?: Escapes;

  constructor(options: CsvOutput) {
    const { separator, quote, escape: mark } = options.dialect;
    this.#options = options;
    this.#quoting = new CsvQuoting(options);
    this.#separator = new Piece(separator);
    this.#quote = new Piece(quote);
    this.#null = new Piece(this.#quoting.nullText);
    this.#wordsAreBare = wordsAreBare(options);
    this.#formatTime = options.times && timeFormatter(options.times.pattern, options.times.timeZone);
    if (/^[\t\r\n -~]+$/.test(quotedAnywhere(options) + mark)) {
      this.#bare = escapesOf(quotedAnywhere(options), GIVE_UP);
      this.#quoted = escapesOf(quote + mark, mark.charCodeAt(0));
    }
  }

  header(names: string[]): void {
    const { dialect, lineSep = "\n" } = this.#options;
    this.out.text(names.map(name => this.#quoting.name(name)).join(dialect.separator) + lineSep);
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
      else if (this.#formatTime && value instanceof Date && !Number.isNaN(+value))
        this.#text(this.#formatTime(new Instant(+value)));
      else this.#text(toLine(value));
    }
    this.#endRow(start);
  }

  /** A blank line is no row. */
  #endRow(start: number): void {
    if (this.out.length === start) this.out.text(this.#options.dialect.quote.repeat(2));
  }

  /** Gives false if the options leave no short cut. */
  flatRows(columns: (FlatColumn | undefined)[], rows: number): boolean {
    const { trimsStart, trimsEnd, dialect, lineSep } = this.#options;
    if (!this.#wordsAreBare || !this.#bare || trimsStart || trimsEnd || dialect.quote.length !== 1) return false;
    const fields = columns.map((column, i) => {
      const label = i > 0 ? dialect.separator : "";
      const ifNull = label + this.#quoting.nullText;
      return { column, label, ifNull, ifUndefined: ifNull };
    });
    const extraBytes = 2 + Buffer.byteLength(this.#quoting.emptyText);
    printLines(this.out, rows, {
      fields,
      string: this.#flatString,
      double: this.#flatDouble,
      close: this.#closeFlat,
      lineSep,
      extraBytes,
    });
    return true;
  }

  readonly #flatDouble: LineStyle["double"] = (at, value) => this.out.numberAt(at, value);

  readonly #closeFlat: LineStyle["close"] = (_, start, at) => {
    this.out.length = at;
    this.#endRow(start);
    return this.out.length;
  };

  readonly #flatString: LineStyle["string"] = (to, at, column, index) => {
    const { bytes, ints: ends } = column;
    if (ends[index] === ends[index + 1] || !mayBeginBare(bytes[ends[index]])) {
      this.out.length = at;
      this.#text(stringAt(column, index));
      return this.out.length;
    }
    const bareEnd = writeEscaped(to, at, column, index, this.#bare!);
    if (bareEnd >= 0) return bareEnd;
    const end = writeEscaped(to, at + 1, column, index, this.#quoted!);
    to.setUint8(at, this.#quote.words[0]);
    to.setUint8(end, this.#quote.words[0]);
    return end + 1;
  };

  #text(given: string): void {
    const { out } = this;
    const options = this.#options;
    const text = options.trimsStart || options.trimsEnd ? trimmed(given, options) : given;
    const first = text.length > 0 ? text.charCodeAt(0) : 0;
    if (this.#bare && mayBeginBare(first)) {
      if (!options.quoteAll && out.escaped(text, this.#bare)) return;
      if ((options.quoteAll || this.#quoting.needsQuotes(text)) && this.#shortInQuotes(text)) return;
    }
    out.text(this.#quoting.field(text));
  }

  #shortInQuotes(text: string): boolean {
    const { out } = this;
    const start = out.length;
    out.piece(this.#quote);
    const isWritten = out.escaped(text, this.#quoted!);
    if (isWritten) out.piece(this.#quote);
    else out.length = start;
    return isWritten;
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
    if (!takeFields) {
      names = Object.keys(record);
      checkAppendedNames(options, names);
      takeFields = valuesFromRow(names);
    }
    if (takeFields(record, values) || options.columns) return values;
    throw new HibanaError(
      `${describeRecord(record)} has a field that the first row of its partition lacks (${names!.join(", ")}). ` +
        'List all the columns, as in { columns: ["id", "name"] }.',
    );
  }

  /** Earlier records have settled the names, and written the header. */
  function writeBatch({ form, names: own, columns, length }: FlatBatch): boolean {
    if (form === "array") return (!names || names.length === columns.length) && csv.flatRows(columns, length);
    if (form !== "object" || !names || !(options.columns || own.every(name => names!.includes(name)))) return false;
    return csv.flatRows(
      names.map(name => columns[own.indexOf(name)]),
      length,
    );
  }

  function writeHeader(): void {
    needsHeader = false;
    csv.header(names!);
  }

  const lines = builtLines(
    output,
    csv.out,
    options.lineSep,
    record => {
      const fields = fieldsOf(record);
      if (needsHeader) writeHeader();
      csv.row(fields);
    },
    writeBatch,
  );
  return {
    write: lines.write,
    writeFlat: lines.writeFlat,
    finish() {
      if (needsHeader && names) writeHeader();
      return lines.finish();
    },
    report: () => ({ columns: names?.map(name => column(name, STRING)) }),
  };
}
