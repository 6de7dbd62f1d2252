// Dates and timestamps from text: by a Java pattern, or else in the spellings of ISO 8601 that Spark takes.
import { escapeRegExp } from "#base";
import { Instant, startOfDay } from "./instant.ts";
import { type FieldPiece, MONTH_NAMES, type PatternPiece, patternPieces, type TimeField } from "./pattern.ts";
import { type TimeZone, timeZoneNamed } from "./zones.ts";

/** Gives undefined if the text is no time. */
export type TimeParser = (text: string) => Instant | undefined;

/** The texts that were found for a time's fields. */
type Parts = Partial<Record<TimeField, string>>;

/** A regular expression that JavaScript and RE2 read alike, and the field of each of its groups. */
export interface TimeExpression {
  source: string;
  groups: Pick<FieldPiece, "field" | "count">[];
}

const ISO: TimeExpression = {
  source: String.raw` *([+-]?\d{4,6})(?:-(\d\d?)(?:-(\d\d?)(?:[T ](\d\d?)(?::(\d\d?)(?::(\d\d?)(?:\.(\d*))?)? ?([A-Za-z+-][\w/:+-]*)?)?)?)?)? *`,
  groups: (["year", "month", "day", "hour0To23", "minute", "second", "fraction", "zoneId"] as const).map(field => ({
    field,
    count: 1,
  })),
};
const ISO_TIME = new RegExp(`^${ISO.source}$`);

function isoParts(text: string): Parts | undefined {
  const match = ISO_TIME.exec(text);
  if (!match) return undefined;
  const [, year, month, day, hour0To23, minute, second, fraction, zoneId] = match;
  return { year, month, day, hour0To23, minute, second, fraction, zoneId };
}

export const SHORT_MONTHS: string[] = MONTH_NAMES.map(name => name.slice(0, 3).toLowerCase());
const OFFSET = String.raw`Z|(?:GMT|UTC)?[+-]\d\d?(?::?\d\d){0,2}|GMT|UTC`;

function fieldExpression({ field, count }: FieldPiece): string {
  switch (field) {
    case "era":
      return "AD|BC|Anno Domini|Before Christ";
    case "year":
      return count === 2 ? "\\d\\d" : count < 4 ? `-?\\d{${count},6}` : `\\d{${count}}|[+-]\\d{${count},6}`;
    case "halfOfDay":
      return "[AP]M";
    case "dayOfYear":
      return `\\d{${count},3}`;
    case "fraction":
      return `\\d{1,${count}}`;
    case "offset":
      return OFFSET;
    case "zoneId":
    case "zoneName":
      return `${OFFSET}|[A-Z][\\w/+-]*`;
    default:
      return count <= 2 ? `\\d{${count},2}` : [...(count === 4 ? MONTH_NAMES : []), ...SHORT_MONTHS].join("|");
  }
}

/** For a whole text, in either case. With no pattern, for ISO 8601. */
export function timeExpression(pattern?: string): TimeExpression {
  if (pattern === undefined) return ISO;
  const groups: FieldPiece[] = [];
  const sourceOf = (piece: PatternPiece): string => {
    if (piece.kind === "literal") return escapeRegExp(piece.text);
    if (piece.kind === "optional") return `(?:${piece.pieces.map(sourceOf).join("")})?`;
    groups.push(piece);
    return `(${fieldExpression(piece)})`;
  };
  return { source: patternPieces(pattern, "parsing").map(sourceOf).join(""), groups };
}

function patternParts(pattern: string): (text: string) => Parts | undefined {
  const { source, groups } = timeExpression(pattern);
  const expression = new RegExp(`^${source}$`, "i");
  return text => {
    const match = expression.exec(text);
    if (!match) return undefined;
    const parts: Parts = {};
    for (let i = 0; i < groups.length; i++) {
      const { field, count } = groups[i];
      let part = match[i + 1];
      if (part === undefined) continue;
      // As in Spark, a year of two digits is one from 2000 on.
      if (field === "year" && count === 2) part = `20${part}`;
      if (field === "month" && count > 2) part = String(SHORT_MONTHS.indexOf(part.slice(0, 3).toLowerCase()) + 1);
      const earlier = parts[field];
      if (earlier !== undefined && earlier !== part && +earlier !== +part) return undefined;
      parts[field] = part;
    }
    return parts;
  };
}

/** NaN if it is out of range, which spreads to the time that is made of it. */
function within(part: string | undefined, least: number, most: number): number {
  const value = part === undefined ? least : +part;
  return value >= least && value <= most ? value : Number.NaN;
}

function midnightOf({ era, year: yearText = "1970", month: monthText, day: dayText, dayOfYear }: Parts): number {
  const year = era !== undefined && /^b/i.test(era) ? 1 - +yearText : +yearText;
  const [month, day] = [within(monthText, 1, 12), within(dayText, 1, 31)];
  if (dayOfYear === undefined) {
    const time = startOfDay(year, month, day);
    return day <= 28 || new Date(time).getUTCDate() === day ? time : Number.NaN;
  }
  const date = new Date(startOfDay(year, 1, within(dayOfYear, 1, 366)));
  const agrees = (!monthText || date.getUTCMonth() + 1 === month) && (!dayText || date.getUTCDate() === day);
  return agrees && date.getUTCFullYear() === year ? date.getTime() : Number.NaN;
}

function hourOf({ hour0To23, hour1To24, hour0To11, hour1To12, halfOfDay }: Parts): number {
  const half = halfOfDay !== undefined && /^p/i.test(halfOfDay) ? 12 : 0;
  if (hour0To23 === undefined && hour1To24 === undefined) {
    return half + (hour1To12 === undefined ? within(hour0To11, 0, 11) : within(hour1To12, 1, 12) % 12);
  }
  const hour = hour1To24 === undefined ? within(hour0To23, 0, 23) : within(hour1To24, 1, 24) % 24;
  return halfOfDay === undefined || hour - (hour % 12) === half ? hour : Number.NaN;
}

/** `resolve` is given the time on the clock, and the zone if the text names one. */
function timeParser(
  pattern: string | undefined,
  resolve: (local: number, zone: TimeZone | undefined, midnight: number) => number,
): TimeParser {
  const partsOf = pattern === undefined ? isoParts : patternParts(pattern);
  return text => {
    const parts = partsOf(text);
    if (!parts) return undefined;
    const micros = parts.fraction ? +parts.fraction.padEnd(6, "0").slice(0, 6) : 0;
    const seconds = (hourOf(parts) * 60 + within(parts.minute, 0, 59)) * 60 + within(parts.second, 0, 59);
    const midnight = midnightOf(parts);
    const local = midnight + seconds * 1000 + Math.floor(micros / 1000);
    const zoneName = parts.offset ?? parts.zoneId ?? parts.zoneName;
    const zone = zoneName === undefined ? undefined : timeZoneNamed(zoneName);
    if (Number.isNaN(local) || (zoneName !== undefined && !zone)) return undefined;
    const time = resolve(local, zone, midnight);
    return Number.isNaN(time) ? undefined : new Instant(time, micros % 1000);
  };
}

/** Gives midnight UTC of the day that is written, as `epochMs`. */
export const dateParser = (pattern?: string): TimeParser => timeParser(pattern, (_local, _zone, midnight) => midnight);

/** `timeZone` is for a text that names none. */
export function timestampParser(timeZone: string, pattern?: string): TimeParser {
  const usual = timeZoneNamed(timeZone)!;
  return timeParser(pattern, (local, zone = usual) => zone.instantOf(local));
}

/** For a timestamp with no zone, which is held as if in UTC. Another offset would be lost, so it does not fit. */
export const localTimestampParser = (pattern?: string): TimeParser =>
  timeParser(pattern, (local, zone) => (!zone || zone.instantOf(local) === local ? local : Number.NaN));
