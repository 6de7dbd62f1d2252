import { type JsonReading, jsonSteps, schemaOfJson, USUAL_JSON } from "#builtins";
import {
  arrayOf,
  type FieldSyntax,
  fail,
  holdsType,
  INT,
  isFloating,
  isNested,
  isNumeric,
  quoteText,
  STRING,
  TIMESTAMP_NTZ,
} from "#schema";
import { builtin } from "../values/builtins.ts";
import { cast } from "../values/casts.ts";
import { joined, toText } from "../values/printing.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import {
  as,
  bound,
  constantOf,
  described,
  entriesOf,
  fieldsOf,
  mapItems,
  sharing,
  text,
  typed,
  unlessNull,
  type Value,
  when,
} from "../values/value.ts";
import { formatInScript, formatTimestamp } from "./date-patterns.ts";
import { type Definition, dynamic, NULLABLE, scalar } from "./definition.ts";
import { optionsOf, READING_OPTIONS, readingOf, typeIn } from "./options.ts";

const quoted = (text: Sql): Sql => sql`CAST(to_json(${text}) AS VARCHAR)`;

/** For a date or a timestamp. */
type TimeText = (time: Value) => Sql;

/** By the options' patterns, or else in ISO 8601 with milliseconds. */
export const timesAsText =
  ({ dateFormat, timestampFormat, timestampNTZFormat, timeZone }: Partial<FieldSyntax> = {}) =>
  (time: Value): Sql => {
    const usual = "yyyy-MM-dd'T'HH:mm:ss.SSS";
    if (time.type.kind === "date")
      return dateFormat ? formatTimestamp(cast(time, TIMESTAMP_NTZ), dateFormat) : toText(time);
    if (time.type.kind === "timestamp_ntz") return formatTimestamp(time, timestampNTZFormat ?? usual);
    const pattern = timestampFormat ?? `${usual}XXX`;
    return timeZone ? formatInScript(time, text(pattern), timeZone) : formatTimestamp(time, pattern);
  };

/** An object of members whose values are JSON already. */
export const objectJson = (members: [name: string, json: Value][]): Sql =>
  sql`concat('{', concat_ws(',', ${listed(members.map(([name, json]) => sql`${quoteText(`${JSON.stringify(name)}:`)} || ${json}`))}), '}')`;

/** Spark writes a key that is a struct or an array as a list of its members. */
function keyText(key: Value): Sql {
  const member = (each: Value): Value => typed(sql`coalesce(${keyText(each)}, 'null')`, STRING);
  if (key.type.kind !== "struct" && key.type.kind !== "array") return toText(key);
  const members = key.type.kind === "array" ? mapItems(key, member) : sql`[${listed(fieldsOf(key).map(member))}]`;
  return unlessNull([key], sql`'[' || ${joined(members, text(","))} || ']'`);
}

/** JSON text, or null for a null. A struct leaves out its null fields, unless `keepsNulls`. */
export function writeJson(value: Value, timeText: TimeText, keepsNulls = false): Value {
  const write = (inner: Value): Value => writeJson(inner, timeText, keepsNulls);
  const list = (array: Value, item: (value: Value) => Sql): Sql =>
    sql`coalesce(list_aggregate(${mapItems(array, each => typed(item(each), STRING))}, 'string_agg', ','), '')`;
  const orNull = (each: Value): Sql => sql`coalesce(${write(each)}, 'null')`;
  const build = (x: Value): Sql => {
    if (isFloating(x.type)) return when(sql`isfinite(${x})`, toText(x), quoted(toText(x)));
    if (isNumeric(x.type) || x.type.kind === "boolean") return toText(x);
    switch (x.type.kind) {
      case "array":
        return sql`'[' || ${list(x, orNull)} || ']'`;
      case "map":
        return sql`'{' || ${list(entriesOf(x), entry => sql`${quoted(keyText(fieldsOf(entry)[0]))} || ':' || ${orNull(fieldsOf(entry)[1])}`)} || '}'`;
      case "struct":
        return objectJson(
          fieldsOf(x).map(field => [field.shown, keepsNulls ? typed(orNull(field), STRING) : write(field)]),
        );
      case "binary":
        return quoted(sql`to_base64(${x})`);
      case "variant":
        return toText(x);
      case "date":
      case "timestamp":
      case "timestamp_ntz":
        return quoted(timeText(x));
      default:
        return quoted(toText(x));
    }
  };
  return sharing([value], x => typed(sql`(${unlessNull([x], build(x))})`, STRING, x.nullable));
}

/** The text, as it stands between the double quotes of a key in one of DuckDB's paths. */
const inPath = (text: Sql): Sql => sql`replace(replace(${text}, '\\', '\\\\'), '"', '\\"')`;

/** Hands `build` the text as DuckDB reads it, or a null. A mere CASE would not do: DuckDB folds constants inside one. */
function ifValid(json: Value, build: (json: Sql) => Sql): Sql {
  const mended = when(sql`regexp_matches(${json}, '^\\s*[[{]')`, builtin("plainJson", [json], STRING));
  return bound([when(sql`json_valid(${json})`, json, mended)], build);
}

/** A fraction from ten million up or below a thousandth, which Java writes with an exponent. */
const UNUSUAL_NUMBER = String.raw`\d{8}\.|0\.000|\de`;

/** DuckDB finds the value at `path`. `inScript` writes those few that it would write otherwise than Spark. */
function textAt(json: Value, path: Sql, inScript: (json: Value) => Sql, keepsNull = false): Sql {
  return ifValid(json, valid =>
    bound([sql`json_extract_string(${valid}, ${path})`], found => {
      const isUnusual = sql`regexp_matches(${found}, '${UNUSUAL_NUMBER}')`;
      const doubt = keepsNull ? sql`${found} IS NULL OR ${isUnusual}` : isUnusual;
      // A lambda cannot hold a window, but a call that reads no column would count as volatile.
      const rewritten = inScript(json.sql.hasWindow ? typed(valid, STRING) : json);
      return when(doubt, when(sql`json_type(${valid}, ${path}) <> 'VARCHAR'`, rewritten, found), found);
    }),
  );
}

export const jsonMember = (json: Value, key: Value): Value =>
  typed(
    textAt(json, sql`'$."' || ${inPath(key)} || '"'`, whole => builtin("jsonAt", [whole, key], STRING, true)),
    STRING,
  );

function getObject(json: Value, path: Value): Sql {
  const inScript = (whole: Value): Sql => builtin("jsonAt", [whole, path], STRING, false);
  const steps = typeof path.constant === "string" ? jsonSteps(path.constant) : undefined;
  if (!steps || steps.some(step => typeof step === "symbol")) return inScript(json);
  const written = steps.map(step => (typeof step === "string" ? `.${JSON.stringify(step)}` : `[${step as number}]`));
  // The null of a key counts as nothing, and any other as the text `null`.
  return textAt(json, quoteText(`$${written.join("")}`), inScript, typeof steps.at(-1) !== "string");
}

const INFERENCE = {
  primitivesAsString: false,
  prefersDecimal: false,
  inferTimestamp: false,
  dropFieldIfAllNull: false,
};
/** One value may always have many lines. */
const OPTIONS = {
  ...READING_OPTIONS,
  ...USUAL_JSON,
  ...INFERENCE,
  ignoreNullFields: true,
  pretty: false,
  multiLine: false,
};

function jsonOptions(given?: Value): typeof OPTIONS & JsonReading {
  const options = optionsOf(given, OPTIONS, "The functions of JSON");
  return { ...options, ...readingOf(options), dialect: options };
}

function fromJson(json: Value, schema: Value, options?: Value): Value {
  const type = typeIn(schema);
  if (!isNested(type) && type.kind !== "variant")
    fail(
      "DATATYPE_MISMATCH.INVALID_JSON_SCHEMA",
      `The schema of from_json must be a struct, an array, a map or a variant, not ${schema.shown}.`,
    );
  if (holdsType(type, part => part.kind === "map" && part.key.kind !== "string"))
    fail(`The keys of a JSON object are strings, unlike those in ${schema.shown}. Cast the map afterwards.`);
  return builtin("fromJson", [json], type, jsonOptions(options));
}

function toJson(value: Value, given?: Value): Value {
  if (!isNested(value.type) && value.type.kind !== "variant")
    fail(
      "DATATYPE_MISMATCH.INVALID_JSON_SCHEMA",
      `to_json needs a struct, an array, a map or a variant, not ${described(value)}.`,
    );
  const { syntax, ignoreNullFields, pretty } = jsonOptions(given);
  const json = writeJson(value, timesAsText(syntax), !ignoreNullFields);
  return pretty ? builtin("prettyJson", [json], STRING) : json;
}

function jsonSchema(json: Value, given?: Value): Value {
  const options = jsonOptions(given);
  return text(schemaOfJson(constantOf(json, "JSON"), options, { ...options, samplingRatio: 1 }));
}

export const JSON_FUNCTIONS = {
  from_json: dynamic("json string, schema text, options? map", fromJson, {
    shown: (json, schema) =>
      /^\s*map\s*<|^\{"keyType"|^\{"type":"map"/i.test(schema) ? "entries" : `from_json(${json})`,
  }),
  get_json_object: scalar("json string, path text", STRING, getObject, NULLABLE),
  json_array_length: scalar(
    "json string",
    INT,
    json => ifValid(json, valid => when(sql`json_type(${valid}) = 'ARRAY'`, as(sql`json_array_length(${valid})`, INT))),
    NULLABLE,
  ),
  json_object_keys: scalar(
    "json string",
    arrayOf(STRING),
    json => ifValid(json, valid => when(sql`json_type(${valid}) = 'OBJECT'`, sql`json_keys(${valid})`)),
    NULLABLE,
  ),
  schema_of_json: dynamic("json text, options? map", jsonSchema, {
    isConstant: true,
    shown: json => `schema_of_json(${json})`,
  }),
  to_json: dynamic("value any, options? map", toJson, { nullable: true, shown: value => `to_json(${value})` }),
} satisfies Record<string, Definition>;
