// From a reading of the clock to an instant. Where the clocks go back and show a time twice, DuckDB takes the
// second occasion and Spark the first.
import { TIMESTAMP, TIMESTAMP_NTZ } from "#schema";
import { as, once, type Sql, variable, when } from "./value.ts";

const DAY_MICROS = 86_400e6;

/** The optimiser folds this test, so a session in UTC pays nothing for `otherwise`. */
export const byZone = (inUtc: Sql, otherwise: Sql): string =>
  when("current_setting('TimeZone') = 'UTC'", inUtc, otherwise);

/** The first instant at which the clocks of a zone, by default the session's, read as they do at this one. */
export function firstOccasion(instant: Sql, zone?: Sql): string {
  const time = variable(TIMESTAMP);
  const clock = (at: Sql): string => `epoch_us(${zone ? `timezone(${zone}, ${at})` : as(at, TIMESTAMP_NTZ)})`;
  const dayBefore = `(epoch_us(${time}) - ${DAY_MICROS})`;
  const byOldOffset = `make_timestamptz(${clock(time)} - (${clock(`make_timestamptz${dayBefore}`)} - ${dayBefore}))`;
  const first = (given: Sql): string =>
    `invoke(lambda ${time}: ${when(`${clock(byOldOffset)} = ${clock(time)}`, byOldOffset, time)}, ${given})`;
  return zone ? first(instant) : once(instant, given => byZone(given, first(given)));
}

/** The instant of a date or of a time with no zone. */
export const instantOf = (local: Sql, zone?: Sql): string =>
  firstOccasion(zone ? `timezone(${zone}, ${local})` : as(local, TIMESTAMP), zone);
