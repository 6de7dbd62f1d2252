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

/** So a time before day zero, in 4713 BC, is read as one before the year 63,000 or so. Any from the year 10001 on may be such. */
const DOUBTFUL_MICROS = [BigInt(Date.UTC(10_001, 0)) * 1000n, JULIAN_DAY_ZERO * DAY_MICROS + UNSIGNED_DAY_ERROR];

export interface Decoding {
  /** Gives the SQL that fails the query with a reason. */
  refuse(why: string): string;
  /** Whether digits past the microsecond may be dropped. */
  cutsTimes?: boolean;
}

function int96Micros(micros: string, { refuse }: Decoding): string {
  const unwrapped = `(${micros}::HUGEINT + ${2n ** 64n + 2n ** 63n - UNSIGNED_DAY_ERROR}) % ${2n ** 64n} - ${2n ** 63n}`;
  const refusal = refuse(
    "has an INT96 time that is before 4713 BC or after the year 10000, and hibana cannot tell which. Have Spark " +
      "write it again with spark.sql.parquet.outputTimestampType set to TIMESTAMP_MICROS",
  );
  return `CASE WHEN ${micros} < ${JULIAN_DAY_ZERO * DAY_MICROS} THEN (${unwrapped})::BIGINT
    WHEN ${micros} BETWEEN ${DOUBTFUL_MICROS.join(" AND ")} THEN ${refusal} ELSE ${micros} END`;
}

function microsOfNanos(nanos: string, { refuse, cutsTimes }: Decoding): string {
  // A cast would round, and so could change the second or the day.
  if (cutsTimes) return `${nanos} // 1000 - (${nanos} % 1000 < 0)::INTEGER`;
  const refusal = refuse(
    "has a time with nanoseconds, which a timestamp would lose. Give a schema that makes it TIMESTAMP or " +
      "TIMESTAMP_NTZ to cut it to microseconds, or BIGINT for its nanoseconds since 1970",
  );
  return `CASE WHEN ${nanos} % 1000 <> 0 THEN ${refusal} ELSE ${nanos} // 1000 END`;
}

/** How many days to take from a day of the Julian calendar, for the day that has the same name in today's. */
function julianLead(days: string): string {
  const year = `floor((4 * (${days} - (${JULIAN_MARCH_OF_YEAR_ZERO})) + 3) / 1461)`;
  return `CASE WHEN ${days} < ${FIRST_GREGORIAN_DAY} THEN (floor(${year} / 100) - floor(${year} / 400) - 2)::INTEGER ELSE 0 END`;
}

function microsOf(sql: string, { held, julian }: StoredType, decoding: Decoding): string {
  if (held === "nanoseconds") return microsOfNanos(`epoch_ns(${sql})`, decoding);
  const micros = held === "int96" ? int96Micros(`epoch_us(${sql})`, decoding) : `epoch_us(${sql})`;
  if (!julian) return micros;
  if (julian === "utc") return `${micros} - ${DAY_MICROS} * ${julianLead(`floor(${micros} / ${DAY_MICROS})`)}`;
  // Before 1900 the shift depends on the zone tables of the writer's JVM.
  const refusal = decoding.refuse(
    "has a time before 1900 in Spark's legacy calendar, whose meaning depends on the writer's time zone. Have Spark " +
      "write it again with spark.sql.parquet.int96RebaseModeInWrite and datetimeRebaseModeInWrite set to CORRECTED",
  );
  return `CASE WHEN ${micros} < ${FIRST_DAY_OF_1900 * DAY_MICROS} THEN ${refusal} ELSE ${micros} END`;
}

/** `type` is not nested. */
export function decoded(sql: string, type: StoredType, decoding: Decoding): string {
  if (!type.held && !type.julian) return sql;
  switch (type.kind) {
    case "date":
      return `(${sql} - ${julianLead(`(${sql} - DATE '1970-01-01')`)})`;
    case "timestamp":
    case "timestamp_ntz":
      return `make_timestamp${type.kind === "timestamp" ? "tz" : ""}(${microsOf(sql, type, decoding)})`;
    case "interval":
      if (type.held === "months") return `to_months(${sql})`;
      return `(to_days((${sql} // ${DAY_MICROS})::INTEGER) + to_microseconds(${sql} % ${DAY_MICROS}))`;
    default:
      return type.held === "variant" ? `${sql}::JSON` : sql;
  }
}
