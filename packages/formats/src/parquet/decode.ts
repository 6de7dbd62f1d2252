// SQL that turns what DuckDB reads from a file into the values that the file's writer meant.

import type { StoredType } from "./stored-type.ts";

const DAY_MICROS = 86_400_000_000n;

/** Days since 1970. */
const JULIAN_DAY_ZERO = -2_440_588n;
const JULIAN_MARCH_OF_YEAR_ZERO = -719_470;
const FIRST_GREGORIAN_DAY = -141_427;
const FIRST_DAY_OF_1900 = -25_567n;

/**
 * Spark's INT96 has a negative day for a time after the year 287,000, where its sum overflows. DuckDB takes the day
 * as unsigned, which puts such a time before day zero by this much.
 */
const UNSIGNED_DAY_ERROR = BigInt.asIntN(64, 2n ** 32n * DAY_MICROS);

function int96Micros(micros: string): string {
  const unwrapped = `(${micros}::HUGEINT + ${2n ** 64n + 2n ** 63n - UNSIGNED_DAY_ERROR}) % ${2n ** 64n} - ${2n ** 63n}`;
  return `CASE WHEN ${micros} < ${JULIAN_DAY_ZERO * DAY_MICROS} THEN (${unwrapped})::BIGINT ELSE ${micros} END`;
}

/** How many days to take from a day of the Julian calendar, for the day that has the same name in today's. */
function julianLead(days: string): string {
  const year = `floor((4 * (${days} - (${JULIAN_MARCH_OF_YEAR_ZERO})) + 3) / 1461)`;
  return `CASE WHEN ${days} < ${FIRST_GREGORIAN_DAY} THEN (floor(${year} / 100) - floor(${year} / 400) - 2)::INTEGER ELSE 0 END`;
}

function microsOf(sql: string, { held, julian }: StoredType, refuse: (why: string) => string): string {
  // A cast would round, and so could change the second or the day.
  if (held === "nanoseconds") return `epoch_ns(${sql}) // 1000 - (epoch_ns(${sql}) % 1000 < 0)::INTEGER`;
  const micros = held === "int96" ? int96Micros(`epoch_us(${sql})`) : `epoch_us(${sql})`;
  if (!julian) return micros;
  if (julian === "utc") return `${micros} - ${DAY_MICROS} * ${julianLead(`floor(${micros} / ${DAY_MICROS})`)}`;
  // Before 1900 the shift depends on the zone tables of the writer's JVM.
  const refusal = refuse(
    "has a time before 1900 in Spark's legacy calendar, whose meaning depends on the writer's time zone. Have Spark " +
      "write it again with spark.sql.parquet.int96RebaseModeInWrite and datetimeRebaseModeInWrite set to CORRECTED",
  );
  return `CASE WHEN ${micros} < ${FIRST_DAY_OF_1900 * DAY_MICROS} THEN ${refusal} ELSE ${micros} END`;
}

/** `type` is not nested. `refuse` gives the SQL that fails the query with a reason. */
export function decoded(sql: string, type: StoredType, refuse: (why: string) => string): string {
  if (!type.held && !type.julian) return sql;
  switch (type.kind) {
    case "date":
      return `(${sql} - ${julianLead(`(${sql} - DATE '1970-01-01')`)})`;
    case "timestamp":
    case "timestamp_ntz":
      return `make_timestamp${type.kind === "timestamp" ? "tz" : ""}(${microsOf(sql, type, refuse)})`;
    case "interval":
      if (type.held === "months") return `to_months(${sql})`;
      return `(to_days((${sql} // ${DAY_MICROS})::INTEGER) + to_microseconds(${sql} % ${DAY_MICROS}))`;
    default:
      return type.held === "variant" ? `${sql}::JSON` : sql;
  }
}
