import { HibanaError } from "#base";
import type { DataType, SimpleKind } from "./data-type.ts";

const ENGINE_NAMES: Record<SimpleKind, string> = {
  null: "INTEGER",
  boolean: "BOOLEAN",
  byte: "TINYINT",
  short: "SMALLINT",
  integer: "INTEGER",
  long: "BIGINT",
  float: "FLOAT",
  double: "DOUBLE",
  string: "VARCHAR",
  binary: "BLOB",
  date: "DATE",
  timestamp: "TIMESTAMPTZ",
  timestamp_ntz: "TIMESTAMP",
  variant: "VARCHAR",
};

/** A name as a DuckDB identifier. */
export function quoteName(name: string): string {
  if (name === "" || name.includes("\0"))
    throw new HibanaError(`${JSON.stringify(name)} cannot name a column. Rename it.`);
  return `"${name.replaceAll('"', '""')}"`;
}

/** A JSON key may be empty or hold a NUL, and a field in DuckDB may not. Two of Unicode's noncharacters stand in. */
export const engineFieldName = (name: string): string => name.replaceAll("\0", "\ufdd0") || "\ufdd1";

/** Text as a DuckDB expression. A NUL would end the query early, so it is spelled out. */
export function quoteText(text: string): string {
  const quoted = `'${text.replaceAll("'", "''")}'`;
  return text.includes("\0") ? `(${quoted.replaceAll("\0", "' || chr(0) || '")})` : quoted;
}

/** The DuckDB type that holds values of a type. */
export function engineType(type: DataType): string {
  switch (type.kind) {
    case "decimal":
      return `DECIMAL(${type.precision},${type.scale})`;
    case "interval":
      return "INTERVAL";
    case "array":
      return `${engineType(type.element)}[]`;
    case "map":
      return `MAP(${engineType(type.key)}, ${engineType(type.value)})`;
    case "struct":
      return `STRUCT(${type.fields.map(field => `${quoteName(engineFieldName(field.name))} ${engineType(field.type)}`).join(", ")})`;
    default:
      return ENGINE_NAMES[type.kind];
  }
}
