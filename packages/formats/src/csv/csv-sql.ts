// The SQL that writes a query as CSV. DuckDB's own quoting has other rules than ours, so it is given finished fields.
import { HibanaError } from "#base";
import type { CsvOutput } from "#plan";
import { type Field, isNested, quoteName, quoteText, typeName } from "#schema";
import { CsvQuoting, QUOTED_FIRST, quotedAnywhere, TRIMMED, wordsAreBare } from "./quoting.ts";

/** DuckDB takes no longer delimiter. */
const MAX_DELIMITER_BYTES = 4;

function fieldSql(value: string, output: CsvOutput, emptyText: string): string {
  const { quote, escape: mark } = output.dialect;
  let text = value;
  if (output.trimsStart) text = `ltrim(${text}, ${quoteText(TRIMMED)})`;
  if (output.trimsEnd) text = `rtrim(${text}, ${quoteText(TRIMMED)})`;
  const escaped = [...new Set([mark, quote])].reduce(
    (sql, found) => `replace(${sql}, ${quoteText(found)}, ${quoteText(mark + found)})`,
    text,
  );
  // A search for each character takes less time than one regular expression.
  const tests = [
    ...[...quotedAnywhere(output)].map(character => `contains(${text}, ${quoteText(character)})`),
    ...[...QUOTED_FIRST].map(character => `prefix(${text}, ${quoteText(character)})`),
  ];
  const quoted = `${quoteText(quote)} || ${escaped} || ${quoteText(quote)}`;
  const needsQuotes = output.quoteAll ? "true" : tests.join(" OR ");
  return `CASE WHEN ${text} = '' THEN ${quoteText(emptyText)} WHEN ${needsQuotes} THEN ${quoted} ELSE ${text} END`;
}

/** The select list, and the options of COPY beside those for bare lines. */
export function csvSql(output: CsvOutput, fields: (Field & { sql: string })[]): { select: string; options: string } {
  const quoting = new CsvQuoting(output);
  const { separator } = output.dialect;
  const isJoined = Buffer.byteLength(separator) > MAX_DELIMITER_BYTES;
  // A blank line is no row.
  const blank = fields.length === 1 ? output.dialect.quote.repeat(2) : "";
  const [nullText, emptyText] = [quoting.nullText || blank, quoting.emptyText || blank];
  const values = fields.map(({ name, type, sql }) => {
    if (isNested(type) || type.kind === "binary") {
      throw new HibanaError(
        `CSV cannot hold the column ${name}, which is ${typeName(type)}. Convert it, or write JSON or Parquet.`,
      );
    }
    const isBare = type.kind !== "string" && type.kind !== "interval" && wordsAreBare(output);
    const value = isBare ? sql : fieldSql(`${sql}::VARCHAR`, output, emptyText);
    return nullText || isJoined ? `coalesce((${value})::VARCHAR, ${quoteText(nullText)})` : value;
  });
  const names = fields.map(({ name }) => quoting.name(name));
  const header = `HEADER ${output.header}`;
  if (isJoined) {
    return {
      select: `concat_ws(${quoteText(separator)}, ${values}) AS ${quoteName(names.join(separator))}`,
      options: header,
    };
  }
  return {
    select: values.map((value, index) => `${value} AS ${quoteName(names[index])}`).join(", "),
    options: `${header}, DELIMITER ${quoteText(separator)}`,
  };
}
