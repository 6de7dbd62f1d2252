import { type CsvOutput, HibanaError } from "#plan";
import { describeRecord } from "#records";
import type { OutputFile } from "#storage";
import type { RecordWriter } from "../open-part.ts";
import { isRow, valuesFromRow } from "../table/row-template.ts";
import { escapeRegExp } from "../table/time.ts";
import { lineWriter, toLine } from "../text/write-text.ts";

function fieldWriter({ dialect, quoteAll, nullValue }: CsvOutput): (value: unknown) => string {
  const { separator, quote, escape: mark } = dialect;
  // The other usual separators are quoted too, so that a reader that sniffs cannot take them for the real one.
  const needsQuotes = new RegExp(`[${escapeRegExp(separator + quote)},;|\\t\\r\\n]|^[\\s#\\ufeff]|^$`);
  const needsMark = new RegExp(`[${escapeRegExp(quote + mark)}]`, "g");
  const numbersAreBare = !quoteAll && !/[\w.+-]/.test(separator + quote);
  return value => {
    if (typeof value === "number" && numbersAreBare) return `${value}`;
    if (value === null || value === undefined) return nullValue;
    const text = toLine(value);
    if (!quoteAll && !needsQuotes.test(text)) return text;
    return (
      quote +
      (text.includes(quote) || text.includes(mark) ? text.replace(needsMark, found => mark + found) : text) +
      quote
    );
  };
}

/** A row is an object with named fields, or an array of them in order. */
export function csvWriter(options: CsvOutput, output: OutputFile): RecordWriter {
  const { separator, quote } = options.dialect;
  const writeField = fieldWriter(options);
  let names = options.columns;
  let takeFields = names && valuesFromRow(names);
  let needsHeader = options.header;
  const values: unknown[] = [];

  function lineOf(fields: unknown[]): string {
    let line = writeField(fields[0]);
    for (let i = 1; i < fields.length; i++) line += separator + writeField(fields[i]);
    // A blank line is no row.
    return line === "" ? quote + quote : line;
  }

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

  const lines = lineWriter(output, line => line as string);
  return {
    write(record) {
      const line = lineOf(fieldsOf(record));
      if (!needsHeader) return lines.write(line);
      needsHeader = false;
      return lines.write(`${lineOf(names!)}\n${line}`);
    },
    async finish() {
      if (needsHeader && names) await lines.write(lineOf(names));
      await lines.finish();
    },
    report: () => ({ columns: names?.map(name => ({ name, type: { kind: "string" } })) }),
  };
}
