// From a reading of the clock to an instant. Where the clocks go back and show a time twice, DuckDB takes the
// second occasion and Spark the first.

import { TIMESTAMP, TIMESTAMP_NTZ } from "#schema";
import { type Sql, sql } from "./sql.ts";
import { as, once, variable, when } from "./value.ts";

const DAY_MICROS = 86_400e6;

/** The optimiser folds this test, so a session in UTC pays nothing for `otherwise`. */
export const byZone = (inUtc: Sql, otherwise: Sql): Sql =>
  when("current_setting('TimeZone') = 'UTC'", inUtc, otherwise);

/** The first instant at which the clocks of a zone, by default the session's, read as they do at this one. */
function firstOccasion(instant: Sql, zone?: Sql): Sql {
  const time = variable(TIMESTAMP);
  const clock = (at: Sql): Sql => sql`epoch_us(${zone ? sql`timezone(${zone}, ${at})` : as(at, TIMESTAMP_NTZ)})`;
  const dayBefore = sql`(epoch_us(${time}) - ${DAY_MICROS})`;
  const byOldOffset = sql`make_timestamptz(${clock(time)} - (${clock(sql`make_timestamptz${dayBefore}`)} - ${dayBefore}))`;
  const first = (given: Sql): Sql =>
    sql`invoke(lambda ${time}: ${when(sql`${clock(byOldOffset)} = ${clock(time)}`, byOldOffset, time)}, ${given})`;
  return zone ? first(instant) : once(instant, given => byZone(given, first(given)));
}

/** The instant of a date or of a time with no zone. */
export const instantOf = (local: Sql, zone?: Sql): Sql =>
  firstOccasion(zone ? sql`timezone(${zone}, ${local})` : as(local, TIMESTAMP), zone);
