// One line of CSV as a struct, and the reverse. The defaults are Spark's, so a quote is escaped with a backslash.

import { schemaOfCsv } from "#builtins";
import {
  arrayOf,
  type DataType,
  fail,
  isDatetime,
  isIntegral,
  isNested,
  PLAIN_SYNTAX,
  STRING,
  sameName,
  TIMESTAMP,
} from "#schema";
import { cast, decimalFromField } from "../values/casts.ts";
import { toText } from "../values/printing.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import { parseTime } from "../values/time-text.ts";
import {
  constantOf,
  described,
  fieldsOf,
  mapItems,
  once,
  sharing,
  struct,
  text,
  typed,
  unlessNull,
  type Value,
  when,
} from "../values/value.ts";
import { formatTimestamp } from "./date-patterns.ts";
import { type Definition, dynamic } from "./definition.ts";
import { timesAsText } from "./json.ts";
import { optionsOf, typeIn } from "./options.ts";

const DEFAULTS = {
  sep: ",",
  quote: '"',
  escape: "\\",
  nullValue: "",
  dateFormat: "",
  timestampFormat: "",
  quoteAll: false,
  mode: "PERMISSIVE",
};

type Options = typeof DEFAULTS & Record<"ignoreLeadingWhiteSpace" | "ignoreTrailingWhiteSpace", boolean>;

/** As in Spark, fields are by default trimmed when they are written, and not when they are read. */
function csvOptions(given: Value | undefined, trims = false): Options {
  const defaults = { ...DEFAULTS, ignoreLeadingWhiteSpace: trims, ignoreTrailingWhiteSpace: trims };
  const options = optionsOf(given, defaults, "The functions of CSV");
  for (const name of ["sep", "quote", "escape"] as const)
    if ([...options[name]].length !== 1) fail(`The option ${name} must be one character, not '${options[name]}'.`);
  if (!sameName(options.mode, DEFAULTS.mode)) fail("The only mode is PERMISSIVE: a field that does not fit is null.");
  return options;
}

/** The separator, the quote and the escape, as they are written in a pattern. */
const marksOf = ({ sep, quote, escape: mark }: Options): string[] =>
  [sep, quote, mark].map(character => `\\x{${character.codePointAt(0)!.toString(16)}}`);

const timePattern = (type: DataType, options: Options): string =>
  type.kind === "date" ? options.dateFormat : isDatetime(type) ? options.timestampFormat : "";

function trimmed(cell: Sql, options: Options): Sql {
  const start = options.ignoreLeadingWhiteSpace ? sql`ltrim(${cell}, ' \t\r\n')` : cell;
  return options.ignoreTrailingWhiteSpace ? sql`rtrim(${start}, ' \t\r\n')` : start;
}

/** The fields of a line, without their quotes. As in Spark, one with text after its closing quote keeps them. */
function cellsOf(line: Value, options: Options): Value {
  const [sep, quote, mark] = marksOf(options);
  const inside = quote === mark ? `(?:[^${quote}]|${quote}${quote})*` : `(?:[^${quote}${mark}]|${mark}.)*`;
  const spaces = options.ignoreLeadingWhiteSpace ? " *" : "";
  const field = text(`(?s)((?:${spaces}${quote}${inside})?[^${sep}]*)${sep}`);
  const quoted = text(`(?s)^${quote}(${inside})${quote}?$`);
  const unquoted = (cell: Value): Sql =>
    when(
      sql`regexp_matches(${cell}, ${quoted})`,
      sql`regexp_replace(regexp_extract(${cell}, ${quoted}, 1), ${text(`${mark}([${quote}${mark}])`)}, '\\1', 'g')`,
      cell,
    );
  return mapItems(typed(sql`regexp_extract_all(${line} || ${text(options.sep)}, ${field}, 1)`, arrayOf(STRING)), cell =>
    typed(sql`nullif(nullif(${once(trimmed(cell, options), unquoted)}, ''), ${text(options.nullValue)})`, STRING),
  );
}

/** A field is read more strictly than a cast reads it. */
function readCell(cell: Value, type: DataType, options: Options): Value {
  const pattern = timePattern(type, options);
  if (pattern) return typed(parseTime(cell, pattern, type), type);
  const only = (form: string, value = cell): Value =>
    typed(when(sql`regexp_full_match(${cell}, '${form}')`, cast(value, type, true)), type);
  if (isIntegral(type)) return only("[+-]?\\d+");
  if (type.kind === "boolean") return only("(?i)true|false");
  if (type.kind === "decimal") return only("\\S+", decimalFromField(cell, type));
  return typed(cast(cell, type, true), type);
}

function fromCsv(line: Value, schema: Value, given?: Value): Value {
  const [type, options] = [typeIn(schema), csvOptions(given)];
  if (type.kind !== "struct" || type.fields.some(field => isNested(field.type)))
    return fail(`The schema of from_csv must name fields that are not nested, as 'a INT, b STRING' does.`);
  const row = sharing([cellsOf(line, options)], cells =>
    struct(
      type.fields.map((field, i) => [
        field.name,
        readCell(typed(sql`(${cells})[${i + 1}]`, STRING), field.type, options),
      ]),
    ),
  );
  return typed(unlessNull([line], row), row.type);
}

function toCsv(row: Value, given?: Value): Value {
  const [fields, options] = [fieldsOf(row), csvOptions(given, true)];
  if (fields.length === 0 || fields.some(field => isNested(field.type)))
    fail(`to_csv needs a struct whose fields are not nested, not ${described(row)}. Use to_json for those that are.`);
  const [sep, quote, mark] = marksOf(options);
  const escaping = sql`${text(`[${quote}${mark}]`)}, ${text(`${options.escape.replace("\\", "\\\\")}\\0`)}, 'g'`;
  // A line that began with # would be taken for a comment.
  const quoted = (cell: Value, isFirst: boolean): Sql =>
    when(
      options.quoteAll
        ? "true"
        : sql`regexp_matches(${cell}, ${text(`${isFirst ? "^#|" : ""}^$|[${sep}${quote}\\r\\n]`)})`,
      sql`${text(options.quote)} || regexp_replace(${cell}, ${escaping}) || ${text(options.quote)}`,
      cell,
    );
  const missing = options.quoteAll ? quoted(text(options.nullValue), false) : text(options.nullValue);
  const cells = fields.map((field, index) => {
    const pattern = timePattern(field.type, options);
    const isTime = isDatetime(field.type) && field.type.kind !== "date";
    const time = field.type.kind === "date" ? cast(field, TIMESTAMP) : field;
    const cell = pattern ? formatTimestamp(time, pattern) : isTime ? timesAsText()(field) : toText(field);
    return sql`coalesce(${once(trimmed(cell, options), each => quoted(each, index === 0))}, ${missing})`;
  });
  return typed(unlessNull([row], sql`concat_ws(${text(options.sep)}, ${listed(cells)})`), STRING);
}

function lineSchema(line: Value, given?: Value): Value {
  const options = csvOptions(given);
  const { ignoreLeadingWhiteSpace: trimsStart, ignoreTrailingWhiteSpace: trimsEnd } = options;
  const dialect = { ...options, separator: options.sep, comment: "", trimsStart, trimsEnd };
  const [dateFormat, timestampFormat] = [options.dateFormat || undefined, options.timestampFormat || undefined];
  return text(
    schemaOfCsv(constantOf(line, "line"), dialect, {
      ...PLAIN_SYNTAX,
      nullValue: options.nullValue,
      dateFormat,
      timestampFormat,
    }),
  );
}

export const CSV_FUNCTIONS = {
  from_csv: dynamic("line string, schema text, options? map", fromCsv, { shown: line => `from_csv(${line})` }),
  schema_of_csv: dynamic("line text, options? map", lineSchema, {
    isConstant: true,
    shown: line => `schema_of_csv(${line})`,
  }),
  to_csv: dynamic("value any, options? map", toCsv, { shown: value => `to_csv(${value})` }),
} satisfies Record<string, Definition>;
