// Users' names and values as SQL, in which they stay data.
import { type Column, type ColumnType, HibanaError } from "#plan";

export function sqlName(name: string): string {
  if (name === "" || name.includes("\0"))
    throw new HibanaError(`${JSON.stringify(name)} cannot name a column. Rename it.`);
  return `"${name.replaceAll('"', '""')}"`;
}

export function sqlText(text: string): string {
  const literal = `'${text.replaceAll("'", "''").replaceAll("\0", "' || chr(0) || '")}'`;
  return text.includes("\0") ? `(${literal})` : literal;
}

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

export function sqlType(type: ColumnType): string {
  switch (type.kind) {
    case "void":
    case "string":
      return "VARCHAR";
    case "binary":
      return "BLOB";
    case "timestamp":
      return "TIMESTAMPTZ";
    case "timestamp_ntz":
      return "TIMESTAMP";
    case "decimal":
      return `DECIMAL(${type.precision}, ${type.scale})`;
    case "array":
      return `${sqlType(type.element)}[]`;
    case "map":
      return `MAP(${sqlType(type.key)}, ${sqlType(type.value)})`;
    case "struct":
      return `STRUCT(${sqlColumns(type.fields)})`;
    default:
      return type.kind.toUpperCase();
  }
}

function widened(value: string, from: ColumnType | undefined, to: ColumnType, depth: number): string {
  const item = `item${depth}`;
  if (!from || from.kind === "void") return `NULL::${sqlType(to)}`;
  if (sqlType(from) === sqlType(to)) return value;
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

/** The select list that turns rows of `from` into rows of `to`, whose inferred types are the same or wider. */
export function widenedColumns(from: Column[], to: Column[]): string {
  sqlColumns(to);
  const types = new Map(from.map(({ name, type }) => [name, type]));
  return to
    .map(({ name, type }) => `${widened(sqlName(name), types.get(name), type, 0)} AS ${sqlName(name)}`)
    .join(", ");
}
