// Values are given their target's types before they leave a task, since a database would round them without a word.

import { HibanaError } from "#base";
import {
  arrayOf,
  type DataType,
  engineType,
  type Field,
  isDatetime,
  isFloating,
  isIntegral,
  isNumeric,
  quoteText,
  STRING,
  sameType,
  typeName,
} from "#schema";
import type { TargetColumn } from "./contract.ts";

interface Fitted {
  type: DataType;
  sql: string;
}

/** Checks SQL for a converted value by a condition that says that something was lost. */
type Guard = (isLost: string, converted: string) => string;

const cast = (sql: string, type: DataType): string => `TRY_CAST(${sql} AS ${engineType(type)})`;

/** DuckDB leaves out the zero before the point of some decimals. */
const textOf = (sql: string): string => `regexp_replace(${cast(sql, STRING)}, '^(-?)[.]', '\\10.')`;

const scaleOf = (type: DataType): number => (type.kind === "decimal" ? type.scale : isIntegral(type) ? 0 : Infinity);

const innermost = (type: DataType): DataType => (type.kind === "array" ? innermost(type.element) : type);

/** Between floats and decimals, the shortest digits that spell a float are what it means. */
function castNumber(sql: string, from: DataType, to: DataType): string {
  const isByText = [from, to].some(isFloating) && [from, to].some(({ kind }) => kind === "decimal");
  return cast(isByText ? cast(sql, STRING) : sql, to);
}

function fitTime(sql: string, from: DataType, to: DataType, digits: number, guard: Guard): string {
  const converted = sameType(from, to) ? sql : `CAST(${sql} AS ${engineType(to)})`;
  if (from.kind === "date") return converted;
  if (to.kind === "date") return guard(`${cast(converted, from)} <> ${sql}`, converted);
  return digits < 6 ? guard(`epoch_us(${sql}) % ${10 ** (6 - digits)} <> 0`, converted) : converted;
}

function fit(sql: string, from: DataType, to: DataType, target: TargetColumn, guard: Guard): Fitted | undefined {
  const as = (converted: string): Fitted => ({ type: to, sql: converted });
  if (from.kind === "null") return as(`CAST(NULL AS ${engineType(to)})`);
  if (from.kind === "array" && to.kind === "array") {
    // A column of PostgreSQL's takes arrays of any depth.
    const item = fit("item", from.element, from.element.kind === "array" ? to : innermost(to), target, guard);
    return item && { type: arrayOf(item.type), sql: `list_transform(${sql}, lambda item: ${item.sql})` };
  }
  if (isDatetime(from) && isDatetime(to)) return as(fitTime(sql, from, to, target.fractionDigits ?? 6, guard));
  if (
    target.wideScale !== undefined &&
    (isNumeric(from) || from.kind === "string") &&
    scaleOf(from) <= target.wideScale
  ) {
    return isFloating(from) ? { type: STRING, sql: cast(sql, STRING) } : { type: from, sql };
  }
  if (isFloating(to) && isNumeric(from) && target.fractionDigits !== undefined) {
    return as(guard(`round(${sql}, ${target.fractionDigits}) <> ${sql}`, castNumber(sql, from, to)));
  }
  if (sameType(from, to) || (from.kind === "string" && to.kind === "string")) return as(sql);
  if ([from, to].every(type => isNumeric(type) || type.kind === "boolean")) {
    const converted = castNumber(sql, from, to);
    return as(guard(`${castNumber(converted, to, from)} IS DISTINCT FROM ${sql}`, converted));
  }
  const hasOneText = isIntegral(from) || ["decimal", "date", "boolean"].includes(from.kind);
  return to.kind === "string" && hasOneText ? as(textOf(sql)) : undefined;
}

/** DuckDB's SQL for a field's value as its target is to get it. It fails for a value that the target would change. */
export function fitted(sql: string, { name, type }: Field, target: TargetColumn): Fitted {
  const guard: Guard = (isLost, converted) => {
    const start = quoteText(`The table's column ${target.name} is ${target.declared}, which cannot hold `);
    const cure = quoteText(" exactly. Round, truncate or cast the column first, or widen the table's.");
    return `CASE WHEN ${isLost} THEN error(${start} || ${textOf(sql)} || ${cure}) ELSE ${converted} END`;
  };
  const result = fit(sql, type, target.type, target, guard);
  if (result) return result;
  throw new HibanaError(
    `The column ${name} is ${typeName(type)}, but the table's is ${target.declared}. ` +
      `Cast it to ${typeName(target.type)} first, or change the table.`,
  );
}
