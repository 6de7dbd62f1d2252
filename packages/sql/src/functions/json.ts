import { arrayOf, fail, INT, isFloating, isNested, isNumeric, parseType, quoteText, STRING } from "#schema";
import { joined, toText } from "../values/printing.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import {
  as,
  bound,
  described,
  entriesOf,
  fieldsOf,
  mapItems,
  nullOf,
  sharing,
  text,
  typed,
  unlessNull,
  type Value,
  when,
} from "../values/value.ts";
import { formatTimestamp } from "./date-patterns.ts";
import { type Definition, dynamic, NULLABLE, scalar } from "./definition.ts";
import { fromJson, ifValid } from "./json-reading.ts";

const quoted = (text: Sql): Sql => sql`CAST(to_json(${text}) AS VARCHAR)`;

type TimeText = (time: Value) => Sql;

export const inMilliseconds: TimeText = time =>
  formatTimestamp(time, `yyyy-MM-dd'T'HH:mm:ss.SSS${time.type.kind === "timestamp" ? "XXX" : ""}`);

/** An object of members whose values are JSON already. */
export const objectJson = (members: [name: string, json: Value][]): Sql =>
  sql`'{' || concat_ws(',', ${listed(members.map(([name, json]) => sql`${quoteText(`${JSON.stringify(name)}:`)} || ${json}`))}) || '}'`;

/** Spark writes a key that is a struct or an array as a list of its members. */
function keyText(key: Value): Sql {
  const member = (each: Value): Value => typed(sql`coalesce(${keyText(each)}, 'null')`, STRING);
  if (key.type.kind !== "struct" && key.type.kind !== "array") return toText(key);
  const members = key.type.kind === "array" ? mapItems(key, member) : sql`[${listed(fieldsOf(key).map(member))}]`;
  return unlessNull([key], sql`'[' || ${joined(members, text(","))} || ']'`);
}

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
        return sql`'{' || ${list(entriesOf(x), entry => sql`${quoted(keyText(fieldsOf(entry)[0]))} || ':' || ${orNull(fieldsOf(entry)[1])}`)} || '}'`;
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

const textAt = (json: Value, path: Sql): Sql =>
  when(sql`json_valid(${json})`, sql`json_extract_string(${json}, ${path})`);

export const jsonMember = (json: Value, key: Value): Value => typed(textAt(json, pointerTo(key)), STRING);

function getObject(json: Value, path: Value): Sql {
  if (path.constant === undefined) return textAt(json, path);
  const written = String(path.constant);
  if (!/^\$(\.[^.[]+|\['[^']*'\]|\[(\d+|\*)\])*$/.test(written)) return nullOf(STRING);
  const steps = quoteText(
    written.replace(/\.([^.[]+)|\['([^']*)'\]/g, (_, plain, bracketed) => `.${JSON.stringify(plain ?? bracketed)}`),
  );
  if (!written.includes("[*]")) return textAt(json, steps);
  return bound(
    [ifValid(json, valid => sql`json_extract(${valid}, ${steps})`)],
    found =>
      sql`CASE len(${found}) WHEN 0 THEN NULL WHEN 1 THEN CAST(${found}[1] AS VARCHAR) ELSE ${quoted(found)} END`,
  );
}

export const JSON_FUNCTIONS = {
  from_json: dynamic("json string, schema text", fromJson, {
    shown: (json, schema) => (parseType(schema).kind === "map" ? "entries" : `from_json(${json})`),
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
  to_json: dynamic(
    "value any",
    value =>
      isNested(value.type)
        ? writeJson(value)
        : fail(`to_json needs a struct, an array or a map, not ${described(value)}.`),
    NULLABLE,
  ),
} satisfies Record<string, Definition>;
