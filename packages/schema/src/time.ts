// Dates and timestamps as text.
import { HibanaError } from "#base";

const MS_PER_MINUTE = 60_000;
const MS_PER_DAY = 86_400_000;

/** Gives a time in milliseconds since the epoch, or undefined if the text is not one. */
export type TimeParser = (text: string) => number | undefined;

const ISO_DATE = /^(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)$/;
const ZONE = String.raw`(?<zone>Z|[+-]\d\d(?::?\d\d)?)`;
const ISO_TIMESTAMP = new RegExp(
  String.raw`^(?<year>\d{4})-(?<month>\d\d)-(?<day>\d\d)` +
    String.raw`(?:[T ](?<hour>\d\d?):(?<minute>\d\d)(?::(?<second>\d\d)(?:\.(?<fraction>\d{1,9}))?)? ?${ZONE}?)?$`,
);

const MONTHS = "janfebmaraprmayjunjulaugsepoctnovdec".match(/.../g)!;

const NUMBERED: Record<string, string> = { M: "month", d: "day", H: "hour", h: "clockHour", m: "minute", s: "second" };

function letterPattern(letters: string): string | undefined {
  if (letters === "yyyy") return String.raw`(?<year>\d{4})`;
  if (letters === "MMM" || letters === "MMMM") return `(?<monthName>[A-Za-z]{3})${letters === "MMMM" ? "[a-z]*" : ""}`;
  if (letters === "a") return "(?<half>[AaPp])[Mm]";
  if (letters[0] === "S") return String.raw`(?<fraction>\d{1,${letters.length}})`;
  if (letters[0] === "X" || letters[0] === "Z") return ZONE;
  const group = NUMBERED[letters[0]];
  return group && letters.length <= 2 ? String.raw`(?<${group}>\d{${letters.length},2})` : undefined;
}

export const escapeRegExp = (text: string): string => text.replace(/[\\^$.*+?()[\]{}|/-]/g, "\\$&");

/** Turns one of Java's patterns, such as `dd/MM/yyyy`, into an expression with the same groups as those above. */
function compilePattern(pattern: string): RegExp {
  const refuse = (): never => {
    throw new HibanaError(
      `The pattern "${pattern}" is not supported. Build it from yyyy, M, MM, MMM, d, dd, H, HH, h, hh, a, mm, ss, SSS and XXX, ` +
        "each once, with other letters in single quotes.",
    );
  };
  const source = pattern.replace(/'([^']*)'|([a-z])\2*|./gis, (token, quoted, letter) => {
    if (letter) return letterPattern(token) ?? refuse();
    return token === "[" ? "(?:" : token === "]" ? ")?" : escapeRegExp(quoted ?? token);
  });
  try {
    return new RegExp(`^${source}$`);
  } catch {
    return refuse();
  }
}

/** Gives the function from a time on a zone's clocks to the instant, with Java's choices where the clocks change. */
function zoneResolver(timeZone: string): (local: number) => number {
  if (timeZone === "UTC") return local => local;
  const format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  const offsetAt = (instant: number): number => {
    const [, sign, hours = 0, minutes = 0, seconds = 0] = /GMT(?:([+-])(\d\d):(\d\d)(?::(\d\d))?)?/.exec(
      format.format(instant),
    )!;
    return (sign === "-" ? -1000 : 1000) * (+hours * 3600 + +minutes * 60 + +seconds);
  };
  const aroundDay = new Map<number, [number, number]>();
  return local => {
    const day = Math.floor(local / MS_PER_DAY);
    if (!aroundDay.has(day)) aroundDay.set(day, [offsetAt((day - 1) * MS_PER_DAY), offsetAt((day + 2) * MS_PER_DAY)]);
    const [before, after] = aroundDay.get(day)!;
    const isAfter = before !== after && offsetAt(local - before) !== before && offsetAt(local - after) === after;
    return local - (isAfter ? after : before);
  };
}

function timeParser(expression: RegExp, timeZone: string): TimeParser {
  const toInstant = zoneResolver(timeZone);
  return text => {
    const parts = expression.exec(text)?.groups;
    if (!parts) return undefined;
    const month = parts.monthName ? MONTHS.indexOf(parts.monthName.toLowerCase()) : +(parts.month ?? 1) - 1;
    const hour = parts.clockHour
      ? (+parts.clockHour % 12) + (/p/i.test(parts.half ?? "") ? 12 : 0)
      : +(parts.hour ?? 0);
    const [minute, second] = [+(parts.minute ?? 0), +(parts.second ?? 0)];
    const date = new Date(0);
    date.setUTCFullYear(+(parts.year ?? 1970), month, +(parts.day ?? 1));
    if (date.getUTCMonth() !== month || hour > 23 || minute > 59 || second > 59) return undefined;
    const milliseconds = parts.fraction ? +parts.fraction.padEnd(3, "0").slice(0, 3) : 0;
    const local = date.getTime() + (hour * 60 + minute) * MS_PER_MINUTE + second * 1000 + milliseconds;
    const { zone } = parts;
    if (!zone) return toInstant(local);
    const offsetMinutes = +zone.slice(1, 3) * 60 + (zone.length > 3 ? +zone.slice(-2) : 0);
    return local - (zone[0] === "-" ? -offsetMinutes : offsetMinutes) * MS_PER_MINUTE;
  };
}

export const dateParser = (pattern?: string): TimeParser =>
  timeParser(pattern ? compilePattern(pattern) : ISO_DATE, "UTC");

export const timestampParser = (timeZone: string, pattern?: string): TimeParser =>
  timeParser(pattern ? compilePattern(pattern) : ISO_TIMESTAMP, timeZone);
