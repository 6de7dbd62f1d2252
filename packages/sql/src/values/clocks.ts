// Between instants and readings of a clock. DuckDB asks ICU for each row, even in UTC, and that takes longer than most
// functions do. So a session in UTC goes by the count of microseconds, and other zones ask as seldom as they can.

import { TIMESTAMP, TIMESTAMP_NTZ } from "#schema";
import { type Sql, sql } from "./sql.ts";
import { as, bound, once, type Value, when } from "./value.ts";

const DAY_MICROS = 86_400e6;

/** The optimiser folds this test, so a session in UTC pays nothing for `otherwise`. */
export const byZone = (inUtc: Sql, otherwise: Sql): Sql =>
  when("current_setting('TimeZone') = 'UTC'", inUtc, otherwise);

export const utcClock = (instant: Sql): Sql => sql`make_timestamp(epoch_us(${instant}))`;
export const utcInstant = (local: Sql): Sql => sql`make_timestamptz(epoch_us(${local}))`;

/** A date or a timestamp of either kind, as the session's clock and calendar show it. */
export const localOf = (time: Value): Sql =>
  time.type.kind === "timestamp" ? once(time, at => byZone(utcClock(at), as(at, TIMESTAMP_NTZ))) : time;

/**
 * Where the clocks go back and show a time twice, DuckDB takes the second occasion and Spark the first. The offset of the
 * day before gives the first, unless the clocks have changed since.
 */
function firstOccasion(local: Sql, zone?: Sql): Sql {
  const clock = (micros: Sql): Sql => {
    const instant = sql`make_timestamptz(${micros})`;
    return sql`epoch_us(${zone ? sql`timezone(${zone}, ${instant})` : as(instant, TIMESTAMP_NTZ)})`;
  };
  return bound([sql`epoch_us(${local})`], reading => {
    const dayBefore = sql`(${reading} - ${DAY_MICROS})`;
    const time = sql`make_timestamp(${reading})`;
    const afterChange = zone ? sql`timezone(${zone}, ${time})` : as(time, TIMESTAMP);
    return bound([sql`${reading} - (${clock(dayBefore)} - ${dayBefore})`], guess =>
      when(sql`${clock(guess)} = ${reading}`, sql`make_timestamptz(${guess})`, afterChange),
    );
  });
}

/** The instant of a date or of a time with no zone, in a zone that is by default the session's. */
export const instantOf = (local: Sql, zone?: Sql): Sql =>
  zone ? firstOccasion(local, zone) : once(local, time => byZone(utcInstant(time), firstOccasion(time)));

/** How many whole units of `micros` have passed since the epoch, rounded down. */
export const sinceEpoch = (time: Sql, micros: number): Sql =>
  sql`((epoch_us(${time}) - (epoch_us(${time}) % ${micros} + ${micros}) % ${micros}) // ${micros})`;
