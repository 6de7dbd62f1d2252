// Tells from a row group's statistics that none of its rows can pass a filter. Where in doubt, a group is kept.
import type { ColumnMetaData } from "hyparquet";
import type { Filter, FilterOperator } from "#plan";
import { type DataType, isIntegral, isNested, MS_PER_DAY } from "#schema";
import type { StoredType } from "./stored-type.ts";

/** One column of one row group. */
export interface Evidence {
  chunk: ColumnMetaData;
  stored: StoredType;
  /** The type in which the filter's values are written. */
  wanted: DataType;
  hidesNaN: boolean;
}

/** Has the footer's parser give strings as their bytes, and dates and times as milliseconds. */
export const BOUND_PARSERS = {
  stringFromBytes: (bytes: Uint8Array): Uint8Array => bytes,
  dateFromDays: (days: number): number => days * MS_PER_DAY,
  timestampFromMilliseconds: (millis: bigint): number => Number(millis),
  timestampFromMicroseconds: (micros: bigint): number => Number(micros / 1000n),
  timestampFromNanoseconds: (nanos: bigint): number => Number(nanos / 1_000_000n),
};

/** Decimals are compared as doubles, whose rounding is far less than this share. */
const DECIMAL_SLACK = 1e-12;

const TIME = /^(\d{4}-\d\d-\d\d)(?: (\d\d:\d\d:\d\d(?:\.\d+)?)([+-]\d\d(?::\d\d)?)?)?$/;

function millisOf(text: string, needsOffset: boolean): number {
  const [, day, time = "00:00:00", offset] = TIME.exec(text) ?? [];
  if (!day || needsOffset !== (offset !== undefined)) return Number.NaN;
  return Date.parse(`${day}T${time}${offset?.padEnd(6, ":00") ?? "Z"}`);
}

/** Within `slack` of each other, two numbers may be in either order. */
const orderOfNumbers = (bound: number, value: number, slack: number): number =>
  slack > 0 && Math.abs(bound - value) <= slack ? Number.NaN : Math.sign(bound - value);

/** The sign of a bound less a filter's value, or NaN if that is not known. */
function orderOf(bound: unknown, text: string, { stored, wanted }: Evidence): number {
  if (bound === undefined || stored.julian || (stored.held && stored.held !== "utc")) return Number.NaN;
  if (isIntegral(stored) && isIntegral(wanted) && /^-?\d+$/.test(text) && typeof bound !== "object") {
    return Math.sign(Number(BigInt(bound as number | bigint) - BigInt(text)));
  }
  if (stored.kind !== wanted.kind) return Number.NaN;
  if (typeof bound !== "number") {
    const isText = stored.kind === "string" && bound instanceof Uint8Array;
    return isText ? Buffer.compare(bound, Buffer.from(text)) : Number.NaN;
  }
  switch (wanted.kind) {
    case "double":
      return orderOfNumbers(bound, Number(text), 0);
    case "date":
      return orderOfNumbers(bound, millisOf(text, false), 0);
    case "timestamp":
    case "timestamp_ntz":
      return orderOfNumbers(bound, millisOf(text, wanted.kind === "timestamp"), 1);
    case "decimal":
      if (stored.kind !== "decimal" || stored.scale > wanted.scale) return Number.NaN;
      return orderOfNumbers(bound, Number(text), Math.abs(bound) * DECIMAL_SLACK);
    default:
      return Number.NaN;
  }
}

function rulesOutValue(operator: FilterOperator, text: string, evidence: Evidence): boolean {
  const { min_value, max_value } = evidence.chunk.statistics ?? {};
  // NaN is above every number.
  const mayHideMax = evidence.hidesNaN && evidence.stored.kind === "double";
  const [min, max] = [min_value, mayHideMax ? undefined : max_value].map(bound => orderOf(bound, text, evidence));
  return {
    "=": min > 0 || max < 0,
    "<>": min === 0 && max === 0,
    "<": min >= 0,
    "<=": min > 0,
    ">": max <= 0,
    ">=": max < 0,
  }[operator];
}

/** `evidenceOf` gives nothing for a column that the file does not have as one chunk. */
export function rulesOut(filter: Filter, evidenceOf: (column: number) => Evidence | undefined): boolean {
  if ("filters" in filter) {
    const test = (inner: Filter): boolean => rulesOut(inner, evidenceOf);
    return filter.kind === "and" ? filter.filters.some(test) : filter.filters.every(test);
  }
  const evidence = evidenceOf(filter.column);
  if (!evidence || isNested(evidence.stored) || evidence.stored.kind === "null") return false;
  const { statistics, num_values, type } = evidence.chunk;
  const isAllNull = statistics?.null_count === num_values;
  if (filter.kind === "null") return filter.isNull ? statistics?.null_count === 0n : isAllNull;
  if (isAllNull) return true;
  // What is stored so, such as a UUID, is read as a text that is not its bytes.
  if (evidence.stored.kind === "string" && type !== "BYTE_ARRAY") return false;
  if (filter.kind === "in") return filter.values.every(value => rulesOutValue("=", value, evidence));
  return rulesOutValue(filter.operator, filter.value, evidence);
}
