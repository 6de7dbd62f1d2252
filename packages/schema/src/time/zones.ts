import { MS_PER_DAY } from "./instant.ts";

/** All in milliseconds. A local time is counted from the epoch as if its clocks were in UTC. */
export interface TimeZone {
  offsetAt(instant: number): number;
  /** With Java's choices where the clocks change: the earlier of two, and past a gap. */
  instantOf(local: number): number;
}

/** Its groups are the sign, the hours, the minutes and the seconds. */
export const OFFSET_EXPRESSION: string = String.raw`(?:UTC?|GMT)?(?:([+-])(\d\d?)(?::?(\d\d|\b\d)(?::?(\d\d))?)?)?`;
const OFFSET = new RegExp(`^${OFFSET_EXPRESSION}$`, "i");

/** The usual names that are not also the name of a zone. */
const NAMED_OFFSETS = new Map(
  Object.entries({
    Z: "+0",
    EDT: "-4",
    CDT: "-5",
    MDT: "-6",
    PDT: "-7",
    WEST: "+1",
    CEST: "+2",
    EEST: "+3",
    AEST: "+10",
    AEDT: "+11",
  }),
);

/** Java and ICU take it for Bangladesh, and most who write it mean Britain. */
const AMBIGUOUS_NAME = "BST";

const MAX_OFFSET_MS = 18 * 3_600_000;
const MAX_DATE_MS = 8.64e15;

function offsetOf(text: string): number | undefined {
  const match = OFFSET.exec(text);
  if (!match) return undefined;
  const [, sign, hours = 0, minutes = 0, seconds = 0] = match;
  const size = 1000 * (+hours * 3600 + +minutes * 60 + +seconds);
  return +minutes > 59 || +seconds > 59 || size > MAX_OFFSET_MS ? undefined : sign === "-" ? -size : size;
}

function regionZone(timeZone: string): TimeZone | undefined {
  let format: Intl.DateTimeFormat;
  try {
    format = new Intl.DateTimeFormat("en-US", { timeZone, timeZoneName: "longOffset" });
  } catch {
    return undefined;
  }
  const lookUp = (instant: number): number =>
    offsetOf(/GMT.*/.exec(format.format(Math.max(-MAX_DATE_MS, Math.min(MAX_DATE_MS, instant))))![0])!;
  // Asking Intl is slow, and on most days the offset before is the offset after.
  const days = new Map<number, [number, number]>();
  const offsetsAround = (time: number): [before: number, after: number] => {
    const day = Math.floor(time / MS_PER_DAY);
    if (!days.has(day)) days.set(day, [lookUp((day - 1) * MS_PER_DAY), lookUp((day + 2) * MS_PER_DAY)]);
    return days.get(day)!;
  };
  return {
    offsetAt(instant) {
      const [before, after] = offsetsAround(instant);
      return before === after ? before : lookUp(instant);
    },
    instantOf(local) {
      const [before, after] = offsetsAround(local);
      const isAfter = before !== after && lookUp(local - before) !== before && lookUp(local - after) === after;
      return local - (isAfter ? after : before);
    },
  };
}

const zones = new Map<string, TimeZone>();

/** By a name such as `Europe/Paris`, `UTC`, `PST`, `+05:30` or `GMT-8`. Undefined if it names none. */
export function timeZoneNamed(name: string): TimeZone | undefined {
  let zone = zones.get(name);
  if (zone || name === "" || name.toUpperCase() === AMBIGUOUS_NAME) return zone;
  const offset = offsetOf(NAMED_OFFSETS.get(name.toUpperCase()) ?? name);
  zone = offset === undefined ? regionZone(name) : { offsetAt: () => offset, instantOf: local => local - offset };
  if (zone) zones.set(name, zone);
  return zone;
}
