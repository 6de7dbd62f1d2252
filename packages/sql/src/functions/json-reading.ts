// Typed values from JSON text. As in Spark, a field that does not fit its type is null, and so is a whole array or
// map that has such an item.
import {
  arrayOf,
  type DataType,
  fail,
  isFloating,
  isIntegral,
  isNested,
  LONG,
  mapOf,
  parseType,
  quoteText,
  STRING,
} from "#schema";
import { cast, decimalFromField } from "../values/casts.ts";
import { type Sql, sql } from "../values/sql.ts";
import {
  bound,
  constantOf,
  entriesOf,
  fieldsOf,
  mapFrom,
  mapItems,
  nullOf,
  struct,
  typed,
  type Value,
  when,
} from "../values/value.ts";

/** Hands `build` the text if it is JSON, and else a null. A mere CASE would not do: DuckDB folds constants inside one. */
export const ifValid = (json: Sql, build: (json: Sql) => Sql): Sql =>
  bound([json], text => bound([when(sql`json_valid(${text})`, text)], build));

function holdsDecimal(type: DataType): boolean {
  if (type.kind === "struct") return type.fields.some(field => holdsDecimal(field.type));
  if (type.kind === "array") return holdsDecimal(type.element);
  return type.kind === "map" ? holdsDecimal(type.value) : type.kind === "decimal";
}

/** The members of a piece of JSON, each as JSON, in the `shape` of DuckDB's `json_transform`. */
function membersOf(json: Sql, shape: unknown, type: DataType): Sql {
  const transform = (text: Sql, to: unknown): Sql => sql`json_transform(${text}, ${quoteText(JSON.stringify(to))})`;
  // DuckDB takes numbers through doubles, unless it is asked for a decimal somewhere.
  return holdsDecimal(type)
    ? sql`${transform(sql`'{"members":' || ${json} || '}'`, { members: shape, unused: "DECIMAL" })}['members']`
    : transform(json, shape);
}

/** What `change` makes of each item, unless that loses one. */
function everyItem(items: Sql, type: DataType, change: (items: Value) => Value): Sql {
  const known = (all: Sql): Sql => sql`list_count(${type.kind === "map" ? sql`map_values(${all})` : all})`;
  const rawType = type.kind === "map" ? mapOf(STRING, STRING) : arrayOf(STRING);
  return bound([items], raw =>
    bound([change(typed(raw, rawType))], made => when(sql`${known(made)} = ${known(raw)}`, made)),
  );
}

const NOT_FINITE = "'NaN', 'Infinity', '+Infinity', '-Infinity', '+INF', '-INF'";

function simpleValue(json: Sql, type: DataType): Sql {
  const kind = sql`json_type(${json})`;
  const [written, text] = [sql`CAST(${json} AS VARCHAR)`, sql`json_extract_string(${json}, '$')`];
  const read = (piece: Sql): Value => cast(typed(piece, STRING), type, true);
  const isString = sql`${kind} = 'VARCHAR'`;
  if (isIntegral(type)) return when(sql`${kind} IN ('BIGINT', 'UBIGINT')`, read(written));
  if (isFloating(type)) return read(when(isString, when(sql`${text} IN (${NOT_FINITE})`, text), written));
  switch (type.kind) {
    case "string":
      return text;
    case "boolean":
      return when(sql`${kind} = 'BOOLEAN'`, sql`${written} = 'true'`);
    case "decimal":
      return bound([when(isString, text, written)], field => decimalFromField(field, type));
    case "binary":
      return when(isString, sql`TRY(from_base64(${text}))`);
    case "timestamp":
      return when(isString, read(text), cast(typed(simpleValue(json, LONG), LONG), type, true));
    default:
      return when(isString, read(text));
  }
}

/** `json` is a variable. */
function read(json: Sql, type: DataType): Value {
  const inner = (member: Sql, type: DataType): Value =>
    typed(
      bound([member], each => read(each, type)),
      type,
    );
  switch (type.kind) {
    case "struct": {
      // A shape cannot have an empty name.
      const names = type.fields.map(({ name }) => name).filter(Boolean);
      const shape = Object.fromEntries((names.length > 0 ? names : ["unused"]).map(name => [name, "JSON"]));
      const member = (members: Sql, name: string): Sql =>
        name ? sql`struct_extract(${members}, ${quoteText(name)})` : sql`nullif(json_extract(${json}, '/'), 'null')`;
      const fields = bound([membersOf(json, shape, type)], members =>
        struct(type.fields.map(({ name, type }) => [name, inner(member(members, name), type)])),
      );
      return typed(when(sql`json_type(${json}) = 'OBJECT'`, fields), type);
    }
    case "array":
      return typed(
        everyItem(membersOf(json, ["JSON"], type), type, items => mapItems(items, item => read(item, type.element))),
        type,
      );
    case "map": {
      const entryOf = (entry: Value): Value => {
        const [key, value] = fieldsOf(entry);
        return struct([
          ["key", cast(key, type.key)],
          ["value", inner(value, type.value)],
        ]);
      };
      const members = membersOf(json, "MAP(VARCHAR, JSON)", type);
      return typed(
        everyItem(members, type, map => mapFrom(mapItems(entriesOf(map), entryOf))),
        type,
      );
    }
    default:
      return typed(simpleValue(json, type), type);
  }
}

export function fromJson(json: Value, schema: Value): Value {
  const type = parseType(constantOf(schema, "schema"));
  if (!isNested(type)) fail(`The schema of from_json must be a struct, an array or a map, not ${schema.shown}.`);
  // As in Spark, a lone object counts as an array of one.
  const isOfStructs = type.kind === "array" && type.element.kind === "struct";
  const whole = isOfStructs ? when(sql`regexp_matches(${json}, '^\\s*\\{')`, sql`'[' || ${json} || ']'`, json) : json;
  const value = ifValid(whole, valid => read(valid, type));
  if (type.kind !== "struct") return typed(value, type);
  // As in Spark, text that is not such an object gives a struct of nulls.
  const nulls = struct(type.fields.map(field => [field.name, nullOf(field.type)]));
  return typed(when(sql`trim(${json}) <> ''`, sql`coalesce(${value}, ${nulls})`), type);
}
