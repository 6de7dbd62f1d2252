// What the dialects share in writing values: literals for a database, and DuckDB's SQL for the text that one gives.

import {
  type DataType,
  type DecimalType,
  decimal,
  engineType,
  isDatetime,
  isIntegral,
  MAX_PRECISION,
  quoteText,
  typeName,
} from "#schema";
import type { Operator } from "./contract.ts";
import { unreadable } from "./failures.ts";

/** What a decimal is read as if it may have more digits than Spark's can. */
export const WIDE_DECIMAL: DecimalType = decimal(MAX_PRECISION, 18);

const DAY = /(?!0000)\d{4}-\d\d-\d\d/.source;
const TIME = /\d\d:\d\d:\d\d(?:\.\d{1,6})?/.source;

const FORMS: Partial<Record<DataType["kind"], RegExp>> = {
  boolean: /^(?:true|false)$/,
  decimal: /^-?\d*\.?\d+$/,
  date: new RegExp(`^${DAY}$`),
  timestamp: new RegExp(`^${DAY} ${TIME}\\+00$`),
  timestamp_ntz: new RegExp(`^${DAY} ${TIME}$`),
};

/** Whether the text is a value that every database reads alike, and that needs no escapes. */
export const isPlain = (type: DataType, value: string): boolean =>
  (isIntegral(type) ? /^-?\d+$/ : FORMS[type.kind])?.test(value) ?? false;

export const isAscii = (text: string): boolean => Buffer.byteLength(text) === text.length;

export function comparison(operand: string, operator: Operator, literals: (string | undefined)[]): string | undefined {
  if (literals.includes(undefined)) return undefined;
  return `${operand} ${operator} ${operator === "IN" ? `(${literals.join(", ")})` : literals[0]}`;
}

export const raise = (message: string): string => `error(${quoteText(message)})`;

/** DuckDB's SQL for the value that `text` spells. A timestamp with no offset is in the session's zone. */
export function parsed(name: string, text: string, type: DataType, isExact: boolean): string {
  if (type.kind === "string") return text;
  if (type.kind === "binary") return `encode(${text})`;
  const value = `TRY_CAST(${text} AS ${engineType(type)})`;
  const faults = [`${value} IS NULL`];
  if (type.kind === "decimal" && isExact) faults.push(`regexp_matches(${text}, '\\.\\d{${type.scale}}0*[1-9]')`);
  if (isDatetime(type)) faults.push(`isinf(${value})`);
  const misfit = raise(unreadable(name, `a value that does not fit ${typeName(type)}`));
  return `CASE WHEN ${text} IS NOT NULL AND (${faults.join(" OR ")}) THEN ${misfit} ELSE ${value} END`;
}
