// The SQL that writes a query as CSV. DuckDB's own quoting has other rules than ours, so it is given finished fields.
import { HibanaError } from "#base";
import type { CsvOutput } from "#plan";
import { isNested, quoteName, quoteText, typeName } from "#schema";
import type { Copying, Selected, Staged } from "../format.ts";
import { CsvQuoting, QUOTED_FIRST, quotedAnywhere, TRIMMED, wordsAreBare } from "./quoting.ts";

/** DuckDB takes no longer delimiter. */
const MAX_DELIMITER_BYTES = 4;

/** No text between these begins with one of `QUOTED_FIRST`. */
const PLAIN_STARTS = ["$", "\ufe00"];

function fieldSql(value: string, output: CsvOutput, emptyText: string): string {
  const { quote, escape: mark } = output.dialect;
  let text = value;
  if (output.trimsStart) text = `ltrim(${text}, ${quoteText(TRIMMED)})`;
  if (output.trimsEnd) text = `rtrim(${text}, ${quoteText(TRIMMED)})`;
  const escaped = [...new Set([mark, quote])].reduce(
    (sql, found) => `replace(${sql}, ${quoteText(found)}, ${quoteText(mark + found)})`,
    text,
  );
  // A search for each character takes less time than one regular expression, and a comparison less than either.
  const isMarked = [...quotedAnywhere(output)].map(character => `contains(${text}, ${quoteText(character)})`);
  const beginsOddly = [...QUOTED_FIRST].map(character => `prefix(${text}, ${quoteText(character)})`);
  const mayBeginOddly = `${text} NOT BETWEEN ${PLAIN_STARTS.map(quoteText).join(" AND ")}`;
  const needsQuotes = output.quoteAll
    ? `${text} IS NOT NULL`
    : `${isMarked.join(" OR ")} OR (${mayBeginOddly} AND (${beginsOddly.join(" OR ")}))`;
  const quoted = `concat(${quoteText(quote)}, ${escaped}, ${quoteText(quote)})`;
  return `CASE WHEN ${text} = '' THEN ${quoteText(emptyText)} WHEN ${needsQuotes} THEN ${quoted} ELSE ${text} END`;
}

/** The select list, and the options of COPY beside those for bare lines. */
export function csvSql(output: Staged<CsvOutput>, fields: Selected[]): Copying {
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
    const isWord = (type.kind !== "string" && type.kind !== "interval") || output.printed?.includes(name);
    const isBare = isWord && wordsAreBare(output);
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
