// Numbers from text. V8 leaves JavaScript to read one, which takes most of the time of parsing a line, so plain
// decimals are read here. Each function gives NaN for anything else, which is then left to the real `Number`.

/** Any integer of this many digits is exact, as is its power of ten, so one division rounds as `Number` does. */
const MAX_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: MAX_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;

/** The value of the four digits in a word's bytes, first digit lowest, or a negative number if one is no digit. */
function fourDigits(digits: number): number {
  const strays = ((digits + 0x76767676) | digits) & 0x80808080;
  const pairs = (Math.imul(digits, 10) + (digits >>> 8)) & 0x00ff00ff;
  return ((Math.imul(pairs, 100) + (pairs >>> 16)) & 0xffff) | ((strays | -strays) & 0x80000000);
}

/** The value of one to eight digits, or a negative number. It reads whole words, and so past the end. */
export function digitsIn(view: DataView, start: number, end: number): number {
  const size = (end - start) | 0;
  if (size === 0 || size > 8) return -1;
  // The shift drops what follows the digits, and puts zeros before them.
  const first = fourDigits((view.getInt32(start, true) ^ 0x30303030) << (-size << 3));
  if (size <= 4) return first;
  const last = fourDigits(view.getInt32(end - 4, true) ^ 0x30303030);
  return (first | last) < 0 ? -1 : (Math.imul(first, 10_000) + last) | 0;
}

/** The same for nine to fifteen digits, as times and ids have. */
function longDigitsIn(view: DataView, start: number, end: number): number {
  if (end - start > MAX_DIGITS) return -1;
  const high = digitsIn(view, start, end - 8);
  const low = digitsIn(view, end - 8, end);
  return (high | low) < 0 ? -1 : high * 1e8 + low;
}

export function decimalIn(view: DataView, start: number, end: number): number {
  if (end - start > MAX_DIGITS) return Number.NaN;
  const isNegative = view.getUint8(start) === MINUS;
  const first = isNegative ? start + 1 : start;
  let digits = 0;
  let at = first;
  let digit = 0;
  for (; at < end && (digit = view.getUint8(at) - ZERO) >>> 0 <= 9; at++) digits = 10 * digits + digit;
  if (at === first) return Number.NaN;
  if (at < end) {
    if (digit !== POINT - ZERO) return Number.NaN;
    const point = at++;
    for (; at < end && (digit = view.getUint8(at) - ZERO) >>> 0 <= 9; at++) digits = 10 * digits + digit;
    if (at < end) return Number.NaN;
    digits /= POWERS_OF_TEN[end - 1 - point];
  }
  return isNegative ? -digits : digits;
}

/** As `decimalIn`, but for no point, and with no -0. */
export function integerIn(view: DataView, start: number, end: number): number {
  const digits = end - start > 8 ? longDigitsIn(view, start, end) : digitsIn(view, start, end);
  if (digits >= 0) return digits;
  for (let at = start; at < end; at++) if (view.getUint8(at) === POINT) return Number.NaN;
  return decimalIn(view, start, end) + 0;
}

const copied = new DataView(new ArrayBuffer(MAX_DIGITS + 1));

export function decimalOf(text: string): number {
  if (text.length > MAX_DIGITS) return Number.NaN;
  for (let i = 0; i < text.length; i++) copied.setUint8(i, Math.min(text.charCodeAt(i), 0xff));
  return decimalIn(copied, 0, text.length);
}
