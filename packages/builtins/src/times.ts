// Date patterns that SQL cannot follow: those from a column, and those that write the name of a zone.
import { fieldParser, Instant, PLAIN_SYNTAX, timeFormatter } from "#schema";
import { byText, type Call, type RowFunction, strict } from "./builtin.ts";

export function instantAt(epochMicros: number | bigint): Instant {
  const extra = ((BigInt(epochMicros) % 1000n) + 1000n) % 1000n;
  return new Instant(Number((BigInt(epochMicros) - extra) / 1000n), Number(extra));
}

/** The setting is a zone in place of the session's. */
export function formatTime({ settings: zone, timeZone }: Call<string | undefined>): RowFunction {
  const formatterOf = byText(pattern => timeFormatter(pattern, zone ?? timeZone));
  return strict((micros: number | bigint, pattern: string) => formatterOf(pattern)(instantAt(micros)));
}

export function parseTime({ returns, timeZone }: Call): RowFunction {
  const parserOf = byText(pattern =>
    fieldParser(returns, { ...PLAIN_SYNTAX, timeZone, dateFormat: pattern, timestampFormat: pattern, isExact: true }),
  );
  return strict((text: string, pattern: string) => parserOf(pattern)(text));
}
