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
import { cast } from "../lowering/casts.ts";
import { toText } from "../lowering/printing.ts";
import {
  as,
  constantOf,
  described,
  entriesOf,
  fieldsOf,
  mapFrom,
  mapItems,
  nullOf,
  type Sql,
  sharing,
  struct,
  typed,
  unlessNull,
  type Value,
  when,
} from "../lowering/value.ts";
import { formatTimestamp } from "./date-patterns.ts";
import { type Definition, dynamic, NULLABLE, scalar } from "./definition.ts";

const quoted = (text: Sql): string => `CAST(to_json(${text}) AS VARCHAR)`;
const ifValid = (json: Value, sql: Sql): string => when(`json_valid(${json})`, sql);

type TimeText = (time: Value) => string;

export const inMilliseconds: TimeText = time =>
  formatTimestamp(time, `yyyy-MM-dd'T'HH:mm:ss.SSS${time.type.kind === "timestamp" ? "XXX" : ""}`);

/** An object of members whose values are JSON already. */
export const objectJson = (members: [name: string, json: Value][]): string =>
  `'{' || concat_ws(',', ${members.map(([name, json]) => `${quoteText(`${JSON.stringify(name)}:`)} || ${json}`).join(", ")}) || '}'`;

/** JSON text, or null for a null. A struct leaves out its null fields. */
export function writeJson(value: Value, timeText: TimeText = inMilliseconds): Value {
  const write = (inner: Value): Value => writeJson(inner, timeText);
  const list = (array: Value, item: (value: Value) => string): string =>
    `coalesce(list_aggregate(${mapItems(array, each => typed(item(each), STRING))}, 'string_agg', ','), '')`;
  const orNull = (each: Value): string => `coalesce(${write(each)}, 'null')`;
  const sql = (x: Value): Sql => {
    if (isFloating(x.type)) return when(`isfinite(${x})`, toText(x), quoted(toText(x)));
    if (isNumeric(x.type) || x.type.kind === "boolean") return toText(x);
    switch (x.type.kind) {
      case "array":
        return `'[' || ${list(x, orNull)} || ']'`;
      case "map":
        return `'{' || ${list(entriesOf(x), entry => `${quoted(toText(fieldsOf(entry)[0]))} || ':' || ${orNull(fieldsOf(entry)[1])}`)} || '}'`;
      case "struct":
        return objectJson(fieldsOf(x).map(field => [field.shown, write(field)]));
      case "binary":
        return quoted(`to_base64(${x})`);
      case "timestamp":
      case "timestamp_ntz":
        return quoted(timeText(x));
      default:
        return quoted(toText(x));
    }
  };
  return sharing([value], x => typed(`(${unlessNull([x], sql(x))})`, STRING, x.nullable));
}

/** A JSON pointer, in which any key can be written. */
const pointerTo = (key: Sql): string => `('/' || replace(replace(${key}, '~', '~0'), '/', '~1'))`;

/** The value of a type that a piece of JSON holds, or null if it holds something else. */
function read(json: Value, type: DataType): Value {
  const member = (whole: Value, key: Sql): Value => typed(`json_extract(${whole}, ${pointerTo(key)})`, STRING);
  const sql = (x: Value): Sql => {
    const only = (kinds: string, value: Sql): string => when(`json_type(${x}) IN (${kinds})`, value);
    const text = typed(`json_extract_string(${x}, '$')`, STRING);
    switch (type.kind) {
      case "struct":
        return only(
          "'OBJECT'",
          struct(type.fields.map(field => [field.name, read(member(x, quoteText(field.name)), field.type)])),
        );
      case "array":
        return only(
          "'ARRAY'",
          mapItems(typed(`json_extract(${x}, '$[*]')`, arrayOf(STRING)), item => read(item, type.element)),
        );
      case "map": {
        const keys = typed(`json_keys(${x})`, arrayOf(STRING));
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
  return sharing([json], x => typed(sql(x), type));
}

function fromJson(json: Value, schema: Value): Value {
  const type = parseType(constantOf(schema, "schema"));
  if (!isNested(type)) fail(`The schema of from_json must be a struct, an array or a map, not ${schema.shown}.`);
  // As in Spark, a lone object counts as an array of one.
  const isOfStructs = type.kind === "array" && type.element.kind === "struct";
  const whole = isOfStructs
    ? typed(when(`json_type(${json}) = 'OBJECT'`, `'[' || ${json} || ']'`, json), STRING)
    : json;
  const value = ifValid(json, read(whole, type));
  if (type.kind !== "struct") return typed(value, type);
  // As in Spark, text that is not such an object gives a struct of nulls.
  return typed(
    when(
      `trim(${json}) <> ''`,
      `coalesce(${value}, ${struct(type.fields.map(field => [field.name, nullOf(field.type)]))})`,
    ),
    type,
  );
}

export const jsonMember = (json: Value, key: Value): Value =>
  typed(ifValid(json, `json_extract_string(${json}, ${pointerTo(key)})`), STRING);

function getObject(json: Value, path: Value): Sql {
  if (path.constant === undefined) return ifValid(json, `json_extract_string(${json}, ${path})`);
  const written = String(path.constant);
  if (!/^\$(\.[^.[]+|\['[^']*'\]|\[(\d+|\*)\])*$/.test(written)) return nullOf(STRING);
  const steps = quoteText(
    written.replace(/\.([^.[]+)|\['([^']*)'\]/g, (_, plain, bracketed) => `.${JSON.stringify(plain ?? bracketed)}`),
  );
  if (!written.includes("[*]")) return ifValid(json, `json_extract_string(${json}, ${steps})`);
  const found = `json_extract(${json}, ${steps})`;
  return ifValid(
    json,
    `CASE len(${found}) WHEN 0 THEN NULL WHEN 1 THEN CAST(${found}[1] AS VARCHAR) ELSE ${quoted(found)} END`,
  );
}

export const JSON_FUNCTIONS = {
  from_json: dynamic("json string, schema text", fromJson, { shown: json => `from_json(${json})` }),
  get_json_object: scalar("json string, path text", STRING, getObject, NULLABLE),
  json_array_length: scalar(
    "json string",
    INT,
    json => ifValid(json, when(`json_type(${json}) = 'ARRAY'`, as(`json_array_length(${json})`, INT))),
    NULLABLE,
  ),
  json_object_keys: scalar(
    "json string",
    arrayOf(STRING),
    json => ifValid(json, when(`json_type(${json}) = 'OBJECT'`, `json_keys(${json})`)),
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
