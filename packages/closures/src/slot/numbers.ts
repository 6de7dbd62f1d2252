// V8 leaves JavaScript to read a number from text, which takes most of the time of parsing a line of CSV. A function
// that only calls `Number` or `parseFloat` is given these, which read plain decimals and leave the rest to the originals.
import { isInt } from "#records";
import type { FasterGlobals } from "../format.ts";

/** Any integer of this many digits is exact, as is its power of ten, so one division rounds as the original does. */
const MAX_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: MAX_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

/** NaN for anything but digits, with perhaps a minus sign and a point. */
function plainDecimal(text: string): number {
  const end = text.length;
  if (end === 0 || end > MAX_DIGITS) return Number.NaN;
  const start = text.charCodeAt(0) === MINUS ? 1 : 0;
  let digits = 0;
  let point = -1;
  for (let i = start; i < end; i++) {
    const digit = text.charCodeAt(i) - ZERO;
    if (digit >>> 0 <= 9) digits = 10 * digits + digit;
    else if (digit === POINT - ZERO && point < 0 && i > start) point = i;
    else return Number.NaN;
  }
  if (start === end) return Number.NaN;
  const size = point < 0 ? digits : digits / POWERS_OF_TEN[end - 1 - point];
  return start === 0 ? size : -size;
}

/** V8 keeps a small integer unboxed only if it was made as one. */
const unboxed = (number: number): number => (isInt(number) ? number | 0 : number);

export const FASTER_GLOBALS: FasterGlobals = {
  Number(value: unknown): number {
    const number = typeof value === "string" ? plainDecimal(value) : Number.NaN;
    return Number.isNaN(number) ? Number(value) : unboxed(number);
  },
  parseFloat(value: string): number {
    const number = typeof value === "string" ? plainDecimal(value) : Number.NaN;
    return Number.isNaN(number) ? Number.parseFloat(value) : unboxed(number);
  },
};
