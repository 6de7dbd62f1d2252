// Intervals from text, as a cast reads them.
import { countsMonths, countsTime, INTERVAL_UNITS, type IntervalType, typeName } from "#schema";

type Interval = { months: number; days: number; microseconds: bigint };

const DAY = 86_400_000_000n;

/** What each unit adds to, and how much. */
const UNITS: Record<string, [part: keyof Interval, size: bigint]> = {
  year: ["months", 12n],
  month: ["months", 1n],
  week: ["days", 7n],
  day: ["days", 1n],
  hour: ["microseconds", 3_600_000_000n],
  minute: ["microseconds", 60_000_000n],
  second: ["microseconds", 1_000_000n],
  millisecond: ["microseconds", 1000n],
  microsecond: ["microseconds", 1n],
};

type Amount = [isNegative: boolean, digits: string, unit: string];

/** With `isOneNumber`, as for any type but the calendar's, 24 hours make a day. */
function total(amounts: Amount[], isOneNumber: boolean): Interval | undefined {
  const sums = { months: 0n, days: 0n, microseconds: 0n };
  for (const [isNegative, digits, unit] of amounts) {
    const [whole, fraction = ""] = digits.split(".");
    if (fraction && unit !== "second") return undefined;
    const [part, size] = UNITS[unit];
    sums[part] += (isNegative ? -1n : 1n) * (BigInt(whole) * size + BigInt(fraction.padEnd(6, "0").slice(0, 6)));
  }
  const micros = sums.microseconds + (isOneNumber ? sums.days * DAY : 0n);
  const [months, days] = [Number(sums.months), Number(isOneNumber ? micros / DAY : sums.days)];
  if ((months | 0) !== months || (days | 0) !== days || BigInt.asIntN(64, micros) !== micros) return undefined;
  return { months, days, microseconds: isOneNumber ? micros % DAY : micros };
}

const AMOUNT = new RegExp(
  String.raw`([+-]?)\s*(\d+\.?\d{0,9}|\.\d{1,9})\s+(${Object.keys(UNITS).join("|")})s?(?:\s+|$)`,
  "gy",
);

/** Such as `1 month -2 days`. */
function calendarInterval(given: string): Interval | undefined {
  const text = given
    .trim()
    .toLowerCase()
    .replace(/^interval\s+/, "");
  const found = [...text.matchAll(AMOUNT)];
  if (text === "" || found.map(([amount]) => amount).join("") !== text) return undefined;
  return total(
    found.map(([, sign, digits, unit]) => [sign === "-", digits, unit]),
    false,
  );
}

/** How each unit is written after the one above it. */
const LATER_PARTS: Record<string, string> = {
  month: "-(0*(?:\\d|1[01]))",
  hour: " ([01]?\\d|2[0-3])",
  minute: ":([0-5]?\\d)",
  second: ":([0-5]?\\d(?:\\.\\d{1,9})?)",
};

/** Gives undefined for a text that is no interval of the type. One of days to minutes is `1 02:30`, or a whole literal. */
export function intervalParser(type: IntervalType): (text: string) => Interval | undefined {
  if (countsMonths(type) && countsTime(type)) return calendarInterval;
  const units = INTERVAL_UNITS.slice(INTERVAL_UNITS.indexOf(type.start), INTERVAL_UNITS.indexOf(type.end) + 1);
  const first = type.start === "second" ? "(\\d+(?:\\.\\d{1,9})?)" : "(\\d+)";
  const value = new RegExp(
    `^([+-]?)${first}${units
      .slice(1)
      .map(unit => LATER_PARTS[unit])
      .join("")}$`,
  );
  const literal = new RegExp(
    `^interval\\s+([+-]?)'(.*)'${typeName(type).replace("interval", "").replaceAll(" ", "\\s+")}$`,
    "i",
  );
  return text => {
    const [, outerSign, inside = text.trim()] = literal.exec(text.trim()) ?? [];
    const [, sign, ...parts] = value.exec(inside) ?? [];
    const isNegative = (sign === "-") !== (outerSign === "-");
    return sign === undefined
      ? undefined
      : total(
          parts.map((digits, i) => [isNegative, digits, units[i]]),
          true,
        );
  };
}
