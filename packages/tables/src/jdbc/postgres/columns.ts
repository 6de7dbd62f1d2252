// PostgreSQL's types as Spark's. Those that COPY's binary form lays out simply are read in it, and the rest as text.

import type { FieldDef } from "pg";
import {
  arrayOf,
  BINARY,
  BOOLEAN,
  DATE,
  type DataType,
  DOUBLE,
  decimal,
  FLOAT,
  INT,
  isFloating,
  LONG,
  MAX_PRECISION,
  SHORT,
  STRING,
  TIMESTAMP,
  TIMESTAMP_NTZ,
} from "#schema";
import type { DatabaseColumn, Operator, Session, TargetColumn } from "../contract.ts";
import { unreadable } from "../failures.ts";
import { comparison, isAscii, parsed, raise, WIDE_DECIMAL } from "../values.ts";
import { postgres, textLiteral } from "./dialect.ts";

const NATIVE_TYPES = new Map(
  Object.entries({
    bool: BOOLEAN,
    int2: SHORT,
    int4: INT,
    int8: LONG,
    float4: FLOAT,
    float8: DOUBLE,
    numeric: WIDE_DECIMAL,
    text: STRING,
    varchar: STRING,
    bytea: BINARY,
    date: DATE,
    timestamp: TIMESTAMP_NTZ,
    timestamptz: TIMESTAMP,
  }),
);

const UUID = /^[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}$/;
const FLOAT_TEXT = /^-?(?:[\d.]+(?:e[+-]?\d+)?|inf|infinity|nan)$/i;

/** `modifier` holds what a type's brackets say, or is -1. */
function scalarOf(base: string, modifier: number): Pick<TargetColumn, "type" | "wideScale" | "fractionDigits"> {
  const type = NATIVE_TYPES.get(base) ?? STRING;
  if (base.startsWith("timestamp") && modifier >= 0) return { type, fractionDigits: modifier };
  if (base !== "numeric") return { type };
  const [precision, scale] = [(modifier - 4) >> 16, ((modifier - 4) << 21) >> 21];
  const digits = Math.max(precision - Math.min(scale, 0), scale);
  if (modifier >= 0 && digits <= MAX_PRECISION) return { type: decimal(digits, Math.max(scale, 0)) };
  const kept = modifier < 0 ? WIDE_DECIMAL.scale : Math.min(Math.max(scale, 0), WIDE_DECIMAL.scale);
  return { type: decimal(MAX_PRECISION, kept), wideScale: modifier < 0 ? Infinity : scale };
}

const depthOf = (type: DataType): number => (type.kind === "array" ? 1 + depthOf(type.element) : 0);

function parsedItem(name: string, text: string, type: DataType, isExact: boolean): string {
  if (type.kind === "binary") return `unhex(substr(${text}, 3))`;
  if (type.kind !== "array") return parsed(name, text, type, isExact);
  return `list_transform(${text}, lambda item: ${parsedItem(name, "item", type.element, isExact)})`;
}

/** An array comes as a digit for its dimensions, and then JSON in which every item is a string. */
function parsedArray(name: string, text: string, type: DataType, isExact: boolean): string {
  const json = `substr(${text}, 2)`;
  if (type.kind !== "array") return parsed(name, json, type, isExact);
  const depth = depthOf(type);
  const lists = `from_json(${json}, '${"[".repeat(depth)}"VARCHAR"${"]".repeat(depth)}')`;
  const misfit = raise(unreadable(name, `an array that has not ${depth} dimension${depth > 1 ? "s" : ""}`));
  return `CASE WHEN left(${text}, 1) NOT IN ('0', '${depth}') THEN ${misfit} ELSE ${parsedItem(name, lists, type, isExact)} END`;
}

/** Equal bytes are equal in every collation, so an index can serve equality. Only "C" orders them as Spark does. */
function compareText(own: string, text: string, base: string, isUtf8: boolean): DatabaseColumn["compare"] {
  return (operator: Operator, values: string[]) => {
    if (values.some(value => value.includes("\0") || !(isUtf8 || isAscii(value)))) return undefined;
    const isDirect = NATIVE_TYPES.has(base) || (base === "uuid" && values.every(value => UUID.test(value)));
    const operand = isDirect && (operator === "=" || operator === "IN") ? own : `${text} COLLATE "C"`;
    return comparison(operand, operator, values.map(textLiteral));
  };
}

function columnOf({ name, dataTypeModifier }: FieldDef, facts: string[]): DatabaseColumn {
  const [base, dimensions, declared, unlimited, encoding] = facts;
  const own = postgres.quote(name);
  const scalar = scalarOf(base, dataTypeModifier);
  const common = { name, declared, unlimited, ...scalar };
  if (dimensions !== null) {
    return {
      ...common,
      type: Array.from({ length: Number(dimensions) }).reduce<DataType>(type => arrayOf(type), scalar.type),
      text: `coalesce(array_ndims(${own}), 0) || to_json(${own}::text[])::text`,
      parse: (text, type, isExact) => parsedArray(name, text, type, isExact),
      compare: () => undefined,
      nullTest: own,
    };
  }
  const { type, wideScale } = scalar;
  const isNative = NATIVE_TYPES.has(base);
  // A cast would drop the padding of char(n), and `concat` takes a null for empty text.
  const text = isNative ? `${own}::text` : `(CASE WHEN num_nulls(${own}) = 0 THEN concat(${own}) END)`;
  const literal = (value: string): string | undefined =>
    isFloating(type) && FLOAT_TEXT.test(value) ? `'${value}'::${declared}` : postgres.literal(type, value);
  return {
    ...common,
    native: isNative && wideScale === undefined ? own : undefined,
    text,
    parse: (sql, wanted, isExact) => (base === "bytea" ? parsedItem : parsed)(name, sql, wanted, isExact),
    compare:
      type.kind === "string"
        ? compareText(own, text, base, encoding === "UTF8")
        : (operator, values) => comparison(own, operator, values.map(literal)),
    nullTest: isNative ? own : text,
  };
}

export async function describeFields(session: Session, fields: FieldDef[]): Promise<DatabaseColumn[]> {
  if (fields.length === 0) return [];
  const rows = fields.map(
    (f, i) => `(${i}, ${f.dataTypeID}::oid, ${f.dataTypeModifier}, ${f.tableID}::oid, ${f.columnID})`,
  );
  const facts = await session.run(`
    SELECT CASE WHEN coalesce(e.typnamespace, t.typnamespace) = 'pg_catalog'::regnamespace THEN coalesce(e.typname, t.typname) ELSE '' END,
      CASE WHEN e.oid IS NOT NULL THEN greatest(a.attndims, 1) END,
      format_type(t.oid, modifier), format_type(t.oid, -1), current_setting('server_encoding')
    FROM (VALUES ${rows}) f (place, type, modifier, relation, number) JOIN pg_type t ON t.oid = f.type
      LEFT JOIN pg_type e ON e.typarray = t.oid
      LEFT JOIN pg_attribute a ON a.attrelid = f.relation AND a.attnum = f.number
    ORDER BY place`);
  return fields.map((field, index) => columnOf(field, facts[index] as string[]));
}
