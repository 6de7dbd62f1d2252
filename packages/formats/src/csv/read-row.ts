// One row's fields as a record.
import type { CsvSource } from "#plan";
import { rowFromValues } from "#records";
import { type Field, fieldParser, isNumeric, sameName, typeName } from "#schema";
import { BAD_ROW_CURE, countBadRow } from "../table/bad-rows.ts";
import type { FileTask } from "../task.ts";
import { FOOTER_CURE, isFooterLabel } from "./footer.ts";
import type { ColumnGuess } from "./infer.ts";
import type { CsvTokenizer } from "./tokenizer.ts";

/** Says what is wrong with the tokenizer's latest row. */
export class BadRow extends Error {}

export const QUOTE_CURE: string = String.raw`Check how the file is quoted: { escape: "\\" } reads \" as a quote, and { quote: "" } gives quotes no meaning.`;

/** A row with another number of fields than the table's `width`, or with stray text. */
function shapeProblem(tokenizer: CsvTokenizer, width: number, source: CsvSource): string | undefined {
  const { count, fields } = tokenizer;
  if (tokenizer.hasStrayText) return `has text after a closing quote. ${QUOTE_CURE}`;
  if (source.allowsRagged && fields.slice(width, count).every(field => field === "")) return undefined;
  const cure = fields.slice(0, count).some(field => /^ +"/.test(field))
    ? "A space stands before a quote: read it with { ignoreLeadingWhiteSpace: true }."
    : "Check sep, and if a title stands above the table, pass over its lines with skipRows.";
  return `has ${count} ${count === 1 ? "field" : "fields"}, but ${source.hasHeader ? "the header" : "the table"} has ${width}. ${cure}`;
}

function typeCure({ name, type }: Field, text: string): string {
  if (sameName(text, name)) return "If that line names the columns, set { header: true }.";
  if (isFooterLabel(text)) return FOOTER_CURE;
  if (text !== text.trim()) return "Trim it with ignoreLeadingWhiteSpace and ignoreTrailingWhiteSpace.";
  if (isNumeric(type) && /\d[,\s]\d/.test(text)) return 'Check the schema, or give a locale such as "de-DE".';
  if (type.kind === "date") return "Check the schema and dateFormat.";
  return type.kind === "timestamp" ? "Check the schema and timestampFormat." : "Check the schema.";
}

const typeProblem = (column: Field, text: string): string =>
  `has ${JSON.stringify(text.slice(0, 100))} in the column ${column.name}, which is no ${typeName(column.type)}. ${typeCure(column, text)}`;

/** Gives a function that makes a record of the tokenizer's latest row, or nothing if it is dropped or only guessed at. */
export function rowReader(
  task: FileTask,
  source: CsvSource,
  tokenizer: CsvTokenizer,
  guesses?: ColumnGuess[],
): () => unknown {
  const { syntax, badRows, corruptColumn = -1, emptyValue = "" } = source;
  const { nullValue } = syntax;
  const { fields } = tokenizer;
  const places = [...source.columns.keys()].filter(place => place !== corruptColumn);
  const columns = places.map(place => source.columns[place]);
  const parsers = columns.map(({ type }, index) =>
    type.kind === "string" ? undefined : fieldParser(type, { ...syntax, ...source.columnSyntax?.[index] }),
  );
  const makeRow = rowFromValues(source.columns.map(column => column.name));
  const values: unknown[] = source.columns.map(() => null);
  // As in Spark, "" is an empty string only where something else stands for null.
  const quotedEmpty = emptyValue === nullValue ? null : emptyValue;

  return () => {
    const { count } = tokenizer;
    const width = columns.length;
    let problem = count !== width || tokenizer.hasStrayText ? shapeProblem(tokenizer, width, source) : undefined;
    for (let i = 0; i < width; i++) {
      const text = i < count ? fields[i] : "";
      const parse = parsers[i];
      let value: unknown;
      if (text.length === 0) value = !parse && tokenizer.isQuoted(i) ? quotedEmpty : null;
      else value = text === nullValue ? null : parse ? parse(text) : text;
      if (value === undefined) problem ??= typeProblem(columns[i], text);
      values[places[i]] = value ?? null;
    }
    if (problem !== undefined) {
      if (badRows.mode === "FAILFAST") throw new BadRow(`${problem} ${BAD_ROW_CURE}`);
      if (!guesses) countBadRow(task, badRows);
      if (badRows.mode === "DROPMALFORMED") return undefined;
    }
    if (corruptColumn >= 0) values[corruptColumn] = problem === undefined ? null : tokenizer.rowText;
    if (!guesses) return makeRow(values);
    for (let i = 0; i < guesses.length; i++)
      if (values[i] && !guesses[i].isSettled) guesses[i].see(values[i] as string);
    return undefined;
  };
}
