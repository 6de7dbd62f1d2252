import {
  arrayOf,
  type DataType,
  fail,
  INT,
  isFloating,
  isNested,
  isNumeric,
  parseType,
  quoteText,
  STRING,
} from "#schema";
import { cast } from "../values/casts.ts";
import { toText } from "../values/printing.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import {
  as,
  constantOf,
  described,
  entriesOf,
  fieldsOf,
  mapFrom,
  mapItems,
  nullOf,
  sharing,
  struct,
  typed,
  unlessNull,
  type Value,
  when,
} from "../values/value.ts";
import { formatTimestamp } from "./date-patterns.ts";
import { type Definition, dynamic, NULLABLE, scalar } from "./definition.ts";

const quoted = (text: Sql): Sql => sql`CAST(to_json(${text}) AS VARCHAR)`;
const ifValid = (json: Value, piece: Sql): Sql => when(sql`json_valid(${json})`, piece);

type TimeText = (time: Value) => Sql;

export const inMilliseconds: TimeText = time =>
  formatTimestamp(time, `yyyy-MM-dd'T'HH:mm:ss.SSS${time.type.kind === "timestamp" ? "XXX" : ""}`);

/** An object of members whose values are JSON already. */
export const objectJson = (members: [name: string, json: Value][]): Sql =>
  sql`'{' || concat_ws(',', ${listed(members.map(([name, json]) => sql`${quoteText(`${JSON.stringify(name)}:`)} || ${json}`))}) || '}'`;

/** JSON text, or null for a null. A struct leaves out its null fields, unless `keepsNulls`. */
export function writeJson(value: Value, timeText: TimeText = inMilliseconds, keepsNulls = false): Value {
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
        return sql`'{' || ${list(entriesOf(x), entry => sql`${quoted(toText(fieldsOf(entry)[0]))} || ':' || ${orNull(fieldsOf(entry)[1])}`)} || '}'`;
      case "struct":
        return objectJson(
          fieldsOf(x).map(field => [field.shown, keepsNulls ? typed(orNull(field), STRING) : write(field)]),
        );
      case "binary":
        return quoted(sql`to_base64(${x})`);
      case "timestamp":
      case "timestamp_ntz":
        return quoted(timeText(x));
      default:
        return quoted(toText(x));
    }
  };
  return sharing([value], x => typed(sql`(${unlessNull([x], build(x))})`, STRING, x.nullable));
}

/** A JSON pointer, in which any key can be written. */
const pointerTo = (key: Sql): Sql => sql`('/' || replace(replace(${key}, '~', '~0'), '/', '~1'))`;

/** The value of a type that a piece of JSON holds, or null if it holds something else. */
function read(json: Value, type: DataType): Value {
  const member = (whole: Value, key: Sql): Value => typed(sql`json_extract(${whole}, ${pointerTo(key)})`, STRING);
  const build = (x: Value): Sql => {
    const only = (kinds: string, value: Sql): Sql => when(sql`json_type(${x}) IN (${kinds})`, value);
    const text = typed(sql`json_extract_string(${x}, '$')`, STRING);
    switch (type.kind) {
      case "struct":
        return only(
          "'OBJECT'",
          struct(type.fields.map(field => [field.name, read(member(x, quoteText(field.name)), field.type)])),
        );
      case "array":
        return only(
          "'ARRAY'",
          mapItems(typed(sql`json_extract(${x}, '$[*]')`, arrayOf(STRING)), item => read(item, type.element)),
        );
      case "map": {
        const keys = typed(sql`json_keys(${x})`, arrayOf(STRING));
        return only(
          "'OBJECT'",
          mapFrom(
            mapItems(keys, key =>
              struct([
                ["key", cast(key, type.key)],
                ["value", read(member(x, key), type.value)],
              ]),
            ),
          ),
        );
      }
      case "string":
        return text;
      case "boolean":
        return only("'BOOLEAN'", cast(text, type, true));
      default:
        return only(isNumeric(type) ? "'BIGINT', 'UBIGINT', 'DOUBLE'" : "'VARCHAR'", cast(text, type, true));
    }
  };
  return sharing([json], x => typed(build(x), type));
}

function fromJson(json: Value, schema: Value): Value {
  const type = parseType(constantOf(schema, "schema"));
  if (!isNested(type)) fail(`The schema of from_json must be a struct, an array or a map, not ${schema.shown}.`);
  // As in Spark, a lone object counts as an array of one.
  const isOfStructs = type.kind === "array" && type.element.kind === "struct";
  const whole = isOfStructs
    ? typed(when(sql`json_type(${json}) = 'OBJECT'`, sql`'[' || ${json} || ']'`, json), STRING)
    : json;
  const value = ifValid(json, read(whole, type));
  if (type.kind !== "struct") return typed(value, type);
  // As in Spark, text that is not such an object gives a struct of nulls.
  return typed(
    when(
      sql`trim(${json}) <> ''`,
      sql`coalesce(${value}, ${struct(type.fields.map(field => [field.name, nullOf(field.type)]))})`,
    ),
    type,
  );
}

export const jsonMember = (json: Value, key: Value): Value =>
  typed(ifValid(json, sql`json_extract_string(${json}, ${pointerTo(key)})`), STRING);

function getObject(json: Value, path: Value): Sql {
  if (path.constant === undefined) return ifValid(json, sql`json_extract_string(${json}, ${path})`);
  const written = String(path.constant);
  if (!/^\$(\.[^.[]+|\['[^']*'\]|\[(\d+|\*)\])*$/.test(written)) return nullOf(STRING);
  const steps = quoteText(
    written.replace(/\.([^.[]+)|\['([^']*)'\]/g, (_, plain, bracketed) => `.${JSON.stringify(plain ?? bracketed)}`),
  );
  if (!written.includes("[*]")) return ifValid(json, sql`json_extract_string(${json}, ${steps})`);
  const found = sql`json_extract(${json}, ${steps})`;
  return ifValid(
    json,
    sql`CASE len(${found}) WHEN 0 THEN NULL WHEN 1 THEN CAST(${found}[1] AS VARCHAR) ELSE ${quoted(found)} END`,
  );
}

export const JSON_FUNCTIONS = {
  from_json: dynamic("json string, schema text", fromJson, { shown: json => `from_json(${json})` }),
  get_json_object: scalar("json string, path text", STRING, getObject, NULLABLE),
  json_array_length: scalar(
    "json string",
    INT,
    json => ifValid(json, when(sql`json_type(${json}) = 'ARRAY'`, as(sql`json_array_length(${json})`, INT))),
    NULLABLE,
  ),
  json_object_keys: scalar(
    "json string",
    arrayOf(STRING),
    json => ifValid(json, when(sql`json_type(${json}) = 'OBJECT'`, sql`json_keys(${json})`)),
    NULLABLE,
  ),
  to_json: dynamic(
    "value any",
    value =>
      isNested(value.type)
        ? writeJson(value)
        : fail(`to_json needs a struct, an array or a map, not ${described(value)}.`),
    NULLABLE,
  ),
} satisfies Record<string, Definition>;
