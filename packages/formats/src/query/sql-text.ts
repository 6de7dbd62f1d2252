// Columns and their types as SQL.

import { HibanaError } from "#base";
import { engineTypeOf } from "#duckdb";
import { type DataType, type Field, quoteName, quoteText, settledType } from "#schema";

const structsIn = (type: DataType): Field[][] =>
  type.kind === "struct"
    ? [type.fields]
    : type.kind === "array"
      ? structsIn(type.element)
      : type.kind === "map"
        ? [type.key, type.value].flatMap(structsIn)
        : [];

/** Refuses names that DuckDB would change, at any depth. It does not tell them apart by case. */
export function sqlColumns(columns: Field[]): string {
  const names = new Map<string, string>();
  for (const { name, type } of columns) {
    structsIn(type).forEach(sqlColumns);
    const other = names.get(name.toLowerCase());
    if (other !== undefined)
      throw new HibanaError(`The columns ${other} and ${name} have one name but for case. Rename one.`);
    names.set(name.toLowerCase(), name);
  }
  return columns.map(({ name, type }) => `${quoteName(name)} ${sqlType(type)}`).join(", ");
}

export const sqlType = (type: DataType): string => String(engineTypeOf(settledType(type)));

function widened(value: string, from: DataType | undefined, to: DataType, depth: number): string {
  const item = `item${depth}`;
  if (!from || from.kind === "null") return `NULL::${sqlType(to)}`;
  if (sqlType(from) === sqlType(to)) return `${value}::${sqlType(to)}`;
  if (from.kind === "array" && to.kind === "array") {
    return `list_transform(${value}, lambda ${item}: ${widened(item, from.element, to.element, depth + 1)})`;
  }
  if (from.kind === "map" && to.kind === "map") {
    const [key, entry] = (["key", "value"] as const).map(side =>
      widened(`${item}['${side}']`, from[side], to[side], depth + 1),
    );
    return `map_from_entries(list_transform(map_entries(${value}), lambda ${item}: (${key}, ${entry})))`;
  }
  if (from.kind === "struct" && to.kind === "struct") {
    const fields = to.fields.map(({ name, type }) => {
      const before = from.fields.find(field => field.name === name)?.type;
      return `${quoteName(name)} := ${widened(`${value}[${quoteText(name)}]`, before, type, depth)}`;
    });
    return `CASE WHEN ${value} IS NOT NULL THEN struct_pack(${fields.join(", ")}) END`;
  }
  if (to.kind !== "double") return `${value}::${sqlType(to)}`;
  return `CASE WHEN abs(${value}::HUGEINT) > ${2 ** 53} THEN error('${ROUNDING}') ELSE ${value}::DOUBLE END`;
}

/** The message of the error that a widening raises where it would round a whole number. */
export const ROUNDING = "A column holds both fractions and whole numbers that a double would round.";

/** The query that gives the rows of a table as `to`, whose inferred types are those of `from` or wider. */
export function widenedQuery(table: string, from: Field[], to: Field[]): string {
  sqlColumns(to);
  const select = to.map(({ name, type }) => {
    const index = from.findIndex(column => column.name === name);
    return `${widened(`source.c${index}`, from[index]?.type, type, 0)} AS ${quoteName(name)}`;
  });
  return `SELECT ${select} FROM ${table} AS source(${from.map((_, index) => `c${index}`)})`;
}
