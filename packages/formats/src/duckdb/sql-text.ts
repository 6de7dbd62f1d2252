// Columns and their types as SQL.
import { type Column, type ColumnType, HibanaError } from "#plan";
import { settledType } from "../table/column-types.ts";
import { sqlName, sqlText } from "./quoting.ts";
import { engineTypeOf } from "./types.ts";

/** DuckDB does not tell names apart by case, and would rename one of them. */
export function sqlColumns(columns: Column[]): string {
  const names = new Map<string, string>();
  for (const { name } of columns) {
    const other = names.get(name.toLowerCase());
    if (other !== undefined)
      throw new HibanaError(`The columns ${other} and ${name} have one name but for case. Rename one.`);
    names.set(name.toLowerCase(), name);
  }
  return columns.map(({ name, type }) => `${sqlName(name)} ${sqlType(type)}`).join(", ");
}

export const sqlType = (type: ColumnType): string => String(engineTypeOf(settledType(type)));

function widened(value: string, from: ColumnType | undefined, to: ColumnType, depth: number): string {
  const item = `item${depth}`;
  if (!from || from.kind === "void") return `NULL::${sqlType(to)}`;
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
      return `${sqlName(name)} := ${widened(`${value}[${sqlText(name)}]`, before, type, depth)}`;
    });
    return `CASE WHEN ${value} IS NOT NULL THEN struct_pack(${fields.join(", ")}) END`;
  }
  if (to.kind !== "double") return `${value}::${sqlType(to)}`;
  return `CASE WHEN abs(${value}::HUGEINT) > ${2 ** 53} THEN error('${ROUNDING}') ELSE ${value}::DOUBLE END`;
}

/** The message of the error that a widening raises where it would round a whole number. */
export const ROUNDING = "A column holds both fractions and whole numbers that a double would round.";

/** The query that gives the rows of a table as `to`, whose inferred types are those of `from` or wider. */
export function widenedQuery(table: string, from: Column[], to: Column[]): string {
  sqlColumns(to);
  const select = to.map(({ name, type }) => {
    const index = from.findIndex(column => column.name === name);
    return `${widened(`source.c${index}`, from[index]?.type, type, 0)} AS ${sqlName(name)}`;
  });
  return `SELECT ${select} FROM ${table} AS source(${from.map((_, index) => `c${index}`)})`;
}
