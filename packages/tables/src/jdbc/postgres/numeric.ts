// A binary numeric is four 16-bit numbers (how many groups, the power of the first, the sign, the scale) and then its
// groups of four digits. DuckDB holds a decimal as an integer: its digits without the point.

import { WORD } from "#duckdb";
import type { DecimalType } from "#schema";

const BASE = 10_000;
const NEGATIVE = 0x4000;
const HEADER_BYTES = 8;
const POWERS = Array.from({ length: 48 }, (_, power) => Number(`1e${power}`));

function readWide(view: DataView, at: number, shift: number): bigint {
  let digits = 0n;
  const end = at + HEADER_BYTES + 2 * view.getInt16(at);
  for (let group = at + HEADER_BYTES; group < end; group += 2) digits = digits * 10_000n + BigInt(view.getInt16(group));
  return shift >= 0 ? digits * 10n ** BigInt(shift) : digits / 10n ** BigInt(-shift);
}

/** Stores the numeric at `at` in `size` bytes. Gives false for NaN, infinity or a larger scale. */
export function readNumeric(
  view: DataView,
  at: number,
  scale: number,
  out: DataView,
  to: number,
  size: number,
): boolean {
  const groups = view.getInt16(at);
  const sign = view.getUint16(at + 4);
  if (sign > NEGATIVE || view.getInt16(at + 6) > scale) return false;
  const shift = 4 * (view.getInt16(at + 2) - groups + 1) + scale;
  let digits = 0;
  for (let group = 0; group < groups; group++) digits = digits * BASE + view.getInt16(at + HEADER_BYTES + 2 * group);
  const whole = shift >= 0 ? digits * POWERS[shift] : digits / POWERS[-shift];
  if (digits <= Number.MAX_SAFE_INTEGER && whole <= Number.MAX_SAFE_INTEGER) {
    const value = sign ? -whole : whole;
    if (size === 2) out.setInt16(to, value, true);
    else out.setInt32(to, value, true);
    if (size > 4) out.setInt32(to + 4, Math.floor(value / WORD), true);
    if (size > 8 && value < 0) out.setBigInt64(to + 8, -1n);
  } else {
    const value = sign ? -readWide(view, at, shift) : readWide(view, at, shift);
    out.setBigInt64(to, value, true);
    if (size > 8) out.setBigInt64(to + 8, value >> 64n, true);
  }
  return true;
}

/** Writes every value of a column with the same number of groups. The server drops the zeros at either end. */
export class NumericWriter {
  readonly bytes: number;
  readonly #scale: number;
  readonly #groups: number;
  readonly #weight: number;
  /** What fills the last group, where the scale is no multiple of four. */
  readonly #padding: number;

  constructor({ precision, scale }: DecimalType) {
    const fractionGroups = Math.ceil(scale / 4);
    this.#scale = scale;
    this.#weight = Math.ceil((precision - scale) / 4) - 1;
    this.#groups = this.#weight + 1 + fractionGroups;
    this.#padding = POWERS[4 * fractionGroups - scale];
    this.bytes = HEADER_BYTES + 2 * this.#groups;
  }

  write(data: DataView, from: number, size: number, out: DataView, at: number): void {
    let value = size === 2 ? data.getInt16(from, true) : data.getInt32(from, true);
    if (size > 4) value = data.getInt32(from + 4, true) * WORD + (value >>> 0);
    const high = size > 8 ? data.getInt32(from + 12, true) : value < 0 ? -1 : 0;
    const fitsLong = size <= 8 || (high === (value < 0 ? -1 : 0) && data.getInt32(from + 8, true) === high);
    out.setInt16(at, this.#groups);
    out.setInt16(at + 2, this.#weight);
    out.setInt16(at + 4, high < 0 ? NEGATIVE : 0);
    out.setInt16(at + 6, this.#scale);
    const [first, last] = [at + HEADER_BYTES, at + this.bytes - 2];
    let rest = Math.abs(value) * this.#padding;
    if (fitsLong && rest <= Number.MAX_SAFE_INTEGER) {
      for (let group = last; group >= first; group -= 2) {
        const higher = Math.floor(rest / BASE);
        out.setInt16(group, rest - higher * BASE);
        rest = higher;
      }
      return;
    }
    const exact =
      size > 8
        ? (data.getBigInt64(from + 8, true) << 64n) + data.getBigUint64(from, true)
        : data.getBigInt64(from, true);
    let wide = (exact < 0n ? -exact : exact) * BigInt(this.#padding);
    for (let group = last; group >= first; group -= 2, wide /= 10_000n) out.setInt16(group, Number(wide % 10_000n));
  }
}
