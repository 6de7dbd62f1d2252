// Dates and timestamps as text, by a Java pattern.
import { type Instant, MS_PER_DAY, startOfDay } from "./instant.ts";
import { type FieldPiece, MONTH_NAMES, patternPieces, withOptionals } from "./pattern.ts";
import { timeZoneNamed } from "./zones.ts";

export type TimeFormatter = (time: Instant) => string;

/** `clock` has the local time in its UTC fields. */
type FieldFormatter = (clock: Date, time: Instant) => string;

const WEEKDAYS = ["Sunday", "Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday"];
const QUARTERS = ["1st quarter", "2nd quarter", "3rd quarter", "4th quarter"];

/** Each knows the short names of only its own part of the world. */
const ZONE_NAMERS = ["en-US", "en-GB", "en-AU", "en-IN", "en-ZA", "en-SG", "ja"];
const SEASONS_OF_1970 = [0, Date.UTC(1970, 6, 1)];

const padded = (value: number, width: number): string => String(value).padStart(width, "0");

function offsetText(offsetMs: number, { letter, count }: FieldPiece): string {
  const size = Math.abs(offsetMs) / 1000;
  const sign = offsetMs < 0 ? "-" : "+";
  const [hours, minutes, seconds] = [size / 3600, (size / 60) % 60, size % 60].map(part => padded(Math.floor(part), 2));
  const anySeconds = seconds === "00" ? [] : [seconds];
  if (letter === "O" || (letter === "Z" && count === 4)) {
    const parts = count === 4 ? [hours, minutes] : size % 3600 === 0 ? [+hours] : [+hours, minutes];
    return size === 0 ? "GMT" : `GMT${sign}${[...parts, ...anySeconds].join(":")}`;
  }
  if (size === 0 && (letter === "X" || (letter === "Z" && count === 5))) return "Z";
  if (letter === "Z" && count < 4) return sign + hours + minutes;
  if (count === 1) return sign + hours + (minutes === "00" ? "" : minutes);
  return sign + [hours, minutes, ...(count > 3 ? anySeconds : [])].join(count % 2 === 1 ? ":" : "");
}

function yearText(year: number, count: number): string {
  if (count === 2) return padded(Math.abs(year) % 100, 2);
  const digits = padded(Math.abs(year), count);
  return (year < 0 ? "-" : count >= 4 && digits.length > count ? "+" : "") + digits;
}

function fieldFormatter(piece: FieldPiece, timeZone: string, hasEra: boolean): FieldFormatter {
  const { count } = piece;
  const number =
    (of: (clock: Date) => number): FieldFormatter =>
    clock =>
      padded(of(clock), count);
  const word = (name: string): string => (count === 4 ? name : name.slice(0, 3));
  const quarter = (clock: Date): number => Math.floor(clock.getUTCMonth() / 3) + 1;
  switch (piece.field) {
    case "era":
      return clock => (count === 4 ? ["Before Christ", "Anno Domini"] : ["BC", "AD"])[+(clock.getUTCFullYear() > 0)];
    case "year":
      return clock => {
        const year = clock.getUTCFullYear();
        return yearText(hasEra && year < 1 ? 1 - year : year, count);
      };
    case "quarter":
      return count <= 2
        ? number(quarter)
        : clock => (count === 3 ? `Q${quarter(clock)}` : QUARTERS[quarter(clock) - 1]);
    case "month":
      return count <= 2 ? number(clock => clock.getUTCMonth() + 1) : clock => word(MONTH_NAMES[clock.getUTCMonth()]);
    case "dayOfYear":
      return number(clock => Math.floor((+clock - startOfDay(clock.getUTCFullYear(), 1, 1)) / MS_PER_DAY) + 1);
    case "day":
      return number(clock => clock.getUTCDate());
    case "weekday":
      return clock => word(WEEKDAYS[clock.getUTCDay()]);
    case "weekdayOfMonth":
      return number(clock => ((clock.getUTCDate() - 1) % 7) + 1);
    case "halfOfDay":
      return clock => (clock.getUTCHours() < 12 ? "AM" : "PM");
    case "hour0To23":
      return number(clock => clock.getUTCHours());
    case "hour1To24":
      return number(clock => clock.getUTCHours() || 24);
    case "hour0To11":
      return number(clock => clock.getUTCHours() % 12);
    case "hour1To12":
      return number(clock => clock.getUTCHours() % 12 || 12);
    case "minute":
      return number(clock => clock.getUTCMinutes());
    case "second":
      return number(clock => clock.getUTCSeconds());
    case "fraction":
      return (clock, time) => `${padded(clock.getUTCMilliseconds() * 1000 + time.extraMicros, 6)}000`.slice(0, count);
    case "zoneId":
      return () => timeZone;
    case "zoneName": {
      if (/^[+-]|^(GMT|UTC)[+-]/.test(timeZone)) return () => timeZone;
      const zone = timeZoneNamed(timeZone)!;
      const names = ZONE_NAMERS.map(
        locale => new Intl.DateTimeFormat(locale, { timeZone, timeZoneName: count === 4 ? "long" : "short" }),
      );
      return (_, { epochMs }) => {
        // Node has no names from before 1970, so such a time takes that of the season with its offset.
        const alike = (season: number): boolean => zone.offsetAt(season) === zone.offsetAt(epochMs);
        const named = epochMs >= 0 ? epochMs : (SEASONS_OF_1970.find(alike) ?? 0);
        const found = names.map(format => format.formatToParts(named).at(-1)!.value);
        return found.find(name => !/^GMT./.test(name)) ?? found[0];
      };
    }
    case "offset":
      return (clock, time) => offsetText(+clock - time.epochMs, piece);
  }
}

/** A date, and a timestamp with no zone, are formatted in UTC. */
export function timeFormatter(pattern: string, timeZone: string): TimeFormatter {
  const zone = timeZoneNamed(timeZone)!;
  const pieces = withOptionals(patternPieces(pattern, "formatting"));
  const hasEra = pieces.some(piece => piece.kind === "field" && piece.field === "era");
  const formatters = pieces.map(piece =>
    piece.kind === "literal" ? () => piece.text : fieldFormatter(piece, timeZone, hasEra),
  );
  return time => {
    const clock = new Date(time.epochMs + zone.offsetAt(time.epochMs));
    let text = "";
    for (const format of formatters) text += format(clock, time);
    return text;
  };
}
