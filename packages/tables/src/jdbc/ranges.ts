import { HibanaError } from "#base";
import { isDatetime, isNumeric, LONG, MS_PER_DAY, typeName } from "#schema";
import type { DatabaseColumn, Dialect } from "./contract.ts";

export type Bound = number | bigint | string | Date;

/** A bound only decides how rows are shared out, so a time needs no zone, and seconds are fine enough. */
function stepsOf(bound: Bound, unitMs: number | undefined): bigint | undefined {
  if (unitMs === undefined) return /^-?\d+$/.test(String(bound)) ? BigInt(String(bound)) : undefined;
  const time = /^(\d{4}-\d\d-\d\d)(?:[ T](\d\d:\d\d[\d:.]*)(Z|[+-]\d\d:\d\d)?)?$/.exec(String(bound));
  const ms = bound instanceof Date ? +bound : Date.parse(`${time?.[1]}T${time?.[2] ?? "00:00"}${time?.[3] ?? "Z"}`);
  return Number.isNaN(ms) ? undefined : BigInt(Math.floor(ms / unitMs));
}

/** Conditions that every row meets exactly one of, cut where Spark cuts. There are none for one partition. */
export function rangeConditions(
  dialect: Dialect,
  { name, type }: DatabaseColumn,
  bounds: [lower: Bound, upper: Bound],
  partitions: number,
): string[] {
  if (!isNumeric(type) && !isDatetime(type)) {
    throw new HibanaError(
      `The partitionColumn ${name} is a ${typeName(type)}. Choose a number, a date or a timestamp, or give predicates.`,
    );
  }
  const unitMs = isNumeric(type) ? undefined : type.kind === "date" ? MS_PER_DAY : 1000;
  const [lower, upper] = bounds.map(bound => stepsOf(bound, unitMs));
  if (lower === undefined || upper === undefined || lower > upper) {
    const kind = unitMs ? 'times such as "2027-01-31" or "2027-01-31 08:00:00"' : "whole numbers";
    throw new HibanaError(
      `lowerBound and upperBound of ${name} must be ${kind}, in order, but are ${bounds.join(" and ")}.`,
    );
  }
  const count = upper - lower < partitions ? upper - lower : BigInt(partitions);
  if (count <= 1n) return [];
  const stride = (upper - lower) / count;
  const first = lower + (upper - lower - stride * count + 1n) / 2n;
  const literalOf = (steps: bigint): string => {
    if (!unitMs) return dialect.literal(LONG, String(steps))!;
    const [day, time] = new Date(Number(steps) * unitMs).toISOString().split(/[T.]/);
    const text = type.kind === "date" ? day : `${day} ${time}${type.kind === "timestamp" ? "+00" : ""}`;
    const literal = dialect.literal(type, text);
    if (!literal) throw new HibanaError(`The bounds of ${name} must lie in the years 1 to 9999.`);
    return literal;
  };
  const cuts = Array.from({ length: Number(count) - 1 }, (_, i) => literalOf(first + stride * BigInt(i + 1)));
  const column = dialect.quote(name);
  return [
    `${column} < ${cuts[0]} OR ${column} IS NULL`,
    ...cuts.map((cut, i) => `${column} >= ${cut}${i + 1 < cuts.length ? ` AND ${column} < ${cuts[i + 1]}` : ""}`),
  ];
}
