// Times in UTC, by arithmetic. V8 leaves JavaScript to make a Date, to parse one and to print one.
// The calendar is counted in cycles of 400 years from 1 March of the year 0, so that a leap day ends its year.
import { digitsIn } from "./numbers.ts";

const DAY_MS = 86_400_000;
const MAX_TIME_MS = 8.64e15;
const CYCLE_DAYS = 146_097;
const DAYS_BEFORE_1970 = 719_468;
const MONTH_DAYS = [31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31];

export const ISO_CHARACTERS: number = "2024-01-31T12:00:00.000Z".length;
const [DASH, TIME_MARK, COLON, POINT, UTC_MARK, ZERO] = [..."-T:.Z0"].map(char => char.charCodeAt(0));

const modulo = (a: number, b: number): number => a - b * Math.floor(a / b);
const daysBeforeYear = (ofCycle: number): number => 365 * ofCycle + (ofCycle >> 2) - ((ofCycle / 100) | 0);
const daysBeforeMonth = (fromMarch: number): number => ((153 * fromMarch + 2) / 5) | 0;

/** The time of `new Date(number)`. */
export const clippedTime = (number: number): number =>
  Math.abs(number) <= MAX_TIME_MS ? Math.trunc(number) + 0 : Number.NaN;

/** The date as one number: 512 times the year, 32 times the month from 0, and the day. */
function packedDate(time: number): number {
  if (Number.isNaN(time)) return time;
  const days = Math.floor(time / DAY_MS) + DAYS_BEFORE_1970;
  const cycle = Math.floor(days / CYCLE_DAYS);
  const ofCycle = (days - cycle * CYCLE_DAYS) | 0;
  const leapDays = ((ofCycle / 1460) | 0) - ((ofCycle / 36_524) | 0) + ((ofCycle / (CYCLE_DAYS - 1)) | 0);
  const year = ((ofCycle - leapDays) / 365) | 0;
  const ofYear = ofCycle - daysBeforeYear(year);
  const fromMarch = ((5 * ofYear + 2) / 153) | 0;
  const day = ofYear - daysBeforeMonth(fromMarch) + 1;
  return 512 * (400 * cycle + year + Number(fromMarch >= 10)) + 32 * ((fromMarch + 2) % 12) + day;
}

/** What `getUTCFullYear` and its like give for a time. */
export const UTC_PARTS: Record<string, (time: number) => number> = {
  FullYear: time => Math.floor(packedDate(time) / 512),
  Month: time => modulo(Math.floor(packedDate(time) / 32), 16),
  Date: time => modulo(packedDate(time), 32),
  Day: time => modulo(Math.floor(time / DAY_MS) + 4, 7),
  Hours: time => modulo(Math.floor(time / 3_600_000), 24),
  Minutes: time => modulo(Math.floor(time / 60_000), 60),
  Seconds: time => modulo(Math.floor(time / 1000), 60),
  Milliseconds: time => modulo(time, 1000),
};

/** The digits after a mark, or a negative number. */
const fieldAfter = (view: DataView, at: number, mark: number, digits: number): number =>
  view.getUint8(at) === mark ? digitsIn(view, at + 1, at + 1 + digits) : -1;

function timeOfDayIn(view: DataView, start: number, end: number): number {
  const hours = fieldAfter(view, start, TIME_MARK, 2);
  const minutes = fieldAfter(view, start + 3, COLON, 2);
  const seconds = fieldAfter(view, start + 6, COLON, 2);
  const milliseconds = end - start > 10 ? fieldAfter(view, start + 9, POINT, 3) : 0;
  const isValid = (hours | minutes | seconds | milliseconds) >= 0 && hours < 24 && minutes < 60 && seconds < 60;
  if (!isValid || view.getUint8(end - 1) !== UTC_MARK) return Number.NaN;
  return ((hours * 60 + minutes) * 60 + seconds) * 1000 + milliseconds;
}

/** Reads `2024-01-31`, which may go on `T12:00:00Z` or `T12:00:00.000Z`. NaN leaves anything else to `Date.parse`. */
export function isoTimeIn(view: DataView, start: number, end: number): number {
  const size = end - start;
  if (size !== 10 && size !== 20 && size !== ISO_CHARACTERS) return Number.NaN;
  const year = digitsIn(view, start, start + 4);
  const month = fieldAfter(view, start + 4, DASH, 2);
  const day = fieldAfter(view, start + 7, DASH, 2);
  if (year < 1 || month < 1 || month > 12 || day < 1 || day > MONTH_DAYS[month - 1]) return Number.NaN;
  const years = month > 2 ? year : year - 1;
  const ofCycle = daysBeforeYear(years % 400) + daysBeforeMonth((month + 9) % 12) + day - 1;
  const days = ((years / 400) | 0) * CYCLE_DAYS + ofCycle - DAYS_BEFORE_1970;
  return days * DAY_MS + (size === 10 ? 0 : timeOfDayIn(view, start + 10, end));
}

const copied = new DataView(new ArrayBuffer(ISO_CHARACTERS + 4));

export function isoTimeOf(text: string): number {
  if (text.length > ISO_CHARACTERS) return Number.NaN;
  for (let i = 0; i < text.length; i++) copied.setUint8(i, Math.min(text.charCodeAt(i), 0xff));
  return isoTimeIn(copied, 0, text.length);
}

function writeField(view: DataView, at: number, digits: number, number: number, mark: number): void {
  for (let i = digits - 1, rest = number; i >= 0; i--, rest = (rest / 10) | 0)
    view.setUint8(at + i, ZERO + (rest % 10));
  view.setUint8(at + digits, mark);
}

/** As `toISOString`. Gives false unless the year has four digits. */
export function writeIsoTime(view: DataView, at: number, time: number): boolean {
  const date = packedDate(time);
  if (!(date >= 0 && date < 512 * 10_000)) return false;
  const ofDay = modulo(time, DAY_MS) | 0;
  writeField(view, at, 4, date >> 9, DASH);
  writeField(view, at + 5, 2, ((date >> 5) & 15) + 1, DASH);
  writeField(view, at + 8, 2, date & 31, TIME_MARK);
  writeField(view, at + 11, 2, (ofDay / 3_600_000) | 0, COLON);
  writeField(view, at + 14, 2, ((ofDay / 60_000) | 0) % 60, COLON);
  writeField(view, at + 17, 2, ((ofDay / 1000) | 0) % 60, POINT);
  writeField(view, at + 20, 3, ofDay % 1000, UTC_MARK);
  return true;
}
