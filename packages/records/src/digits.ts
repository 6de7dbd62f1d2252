// Whole numbers from 0 to 2³¹ - 1, written as decimal digits without making a string.

const ZERO = 0x30;
const DIGIT_PAIRS = Uint16Array.from({ length: 100 }, (_, n) => Buffer.from(`${n + 100}`).readUInt16BE(1));

export function digitCount(value: number): number {
  if (value < 1e5) return value < 100 ? (value < 10 ? 1 : 2) : value < 1000 ? 3 : value < 1e4 ? 4 : 5;
  return value < 1e7 ? (value < 1e6 ? 6 : 7) : value < 1e8 ? 8 : value < 1e9 ? 9 : 10;
}

/** Writes `count` digits, with zeros in front if need be. */
export function writeDigits(view: DataView, start: number, value: number, count: number): void {
  let rest = value;
  for (let at = start + count - 2; at >= start; at -= 2) {
    const hundreds = (rest / 100) | 0;
    view.setUint16(at, DIGIT_PAIRS[(rest - Math.imul(hundreds, 100)) | 0]);
    rest = hundreds;
  }
  if (count & 1) view.setUint8(start, ZERO + rest);
}

/** The longest that `String` makes any number. */
export const MAX_NUMBER_CHARACTERS = 25;

function writeOtherNumber(view: DataView, start: number, value: number): number {
  const text = `${value}`;
  for (let i = 0; i < text.length; i++) view.setUint8(start + i, text.charCodeAt(i));
  return start + text.length;
}

/** Writes any number as `String` does, and gives its end. */
export function writeNumber(view: DataView, start: number, value: number): number {
  const whole = value | 0;
  if (whole !== value || whole < 0) return writeOtherNumber(view, start, value);
  const count = digitCount(whole);
  writeDigits(view, start, whole, count);
  return start + count;
}
