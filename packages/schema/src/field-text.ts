// Typed values from the text of a CSV field or of a folder's name.

import { HibanaError } from "#base";
import type { DataType } from "./data-type.ts";
import { dateParser, localTimestampParser, type TimeParser, timestampParser } from "./time/parse.ts";

export type DecimalMark = "." | ",";

/** How a field's text stands for a value. The formats are Java's patterns; without one, ISO 8601. */
export interface FieldSyntax {
  nullValue: string;
  dateFormat?: string;
  timestampFormat?: string;
  /** By default, `timestampFormat`. */
  timestampNTZFormat?: string;
  /** If it is given, numbers may have their thousands marked too. */
  decimalMark?: DecimalMark;
  /** More spellings of NaN and the infinities. */
  specialNumbers?: [text: string, value: "NaN" | "Infinity" | "-Infinity"][];
  /** Of timestamps that name no offset. */
  timeZone: string;
  /** For a DataFrame's columns: a timestamp is an `Instant`, with its microseconds, and not a `Date`. */
  isExact?: boolean;
}

/** Gives undefined for a text that is no value of its type. */
export type FieldParser = (text: string) => unknown;

export const PLAIN_SYNTAX: FieldSyntax = { nullValue: "", timeZone: "UTC" };

/** A number holds any decimal of this many digits. */
const EXACT_DIGITS = 15;
const POWERS_OF_TEN = Array.from({ length: EXACT_DIGITS + 1 }, (_, power) => Number(`1e${power}`));

export const WHOLE_NUMBER: RegExp = /^[+-]?\d+$/;
const DECIMAL = /^ *[+-]?(\d+(\.\d*)?|\.\d+)(e[+-]?\d+)? *$/i;
const SPECIAL_NUMBERS = new Map([
  ["NaN", Number.NaN],
  ["Inf", Infinity],
  ["-Inf", -Infinity],
  ["inf", Infinity],
  ["-inf", -Infinity],
  ["Infinity", Infinity],
  ["-Infinity", -Infinity],
]);

/** The usual short number, several times faster than `Number`. Dividing two exact values rounds rightly. */
function shortNumber(text: string, mayHavePoint: boolean): number | undefined {
  const first = text.charCodeAt(0) === 45 ? 1 : 0;
  if (text.length === first || text.length > EXACT_DIGITS) return undefined;
  let digits = 0;
  let decimals = 0;
  for (let i = first; i < text.length; i++) {
    const digit = text.charCodeAt(i) - 48;
    if (digit >= 0 && digit <= 9) digits = digits * 10 + digit;
    else if (digit === -2 && mayHavePoint && decimals === 0 && i < text.length - 1) decimals = text.length - 1 - i;
    else return undefined;
  }
  const size = decimals === 0 ? digits : digits / POWERS_OF_TEN[decimals];
  return first === 0 ? size : mayHavePoint ? -size : 0 - size;
}

/** A long is a number, or a bigint where a number would round it. */
export const narrowed = (value: bigint): number | bigint =>
  value >= Number.MIN_SAFE_INTEGER && value <= Number.MAX_SAFE_INTEGER ? Number(value) : value;

/** A decimal is a number where that keeps its digits; else a bigint if it is whole, or else its text. */
export function decimalValue(unscaled: bigint, scale: number): number | bigint | string {
  const digits = (unscaled < 0n ? -unscaled : unscaled).toString().padStart(scale + 1, "0");
  const [whole, fraction] = [digits.slice(0, digits.length - scale), digits.slice(digits.length - scale)];
  const sign = unscaled < 0n ? "-" : "";
  if (/^0*$/.test(fraction)) return narrowed(BigInt(sign + whole));
  const text = `${sign}${whole}.${fraction}`;
  return digits.replace(/^0+|0+$/g, "").length <= EXACT_DIGITS ? Number(text) : text;
}

/** The digits of a decimal at a scale, rounded half up as Spark does. Undefined if it is no number or too large. */
export function unscaledDecimal(text: string, precision: number, scale: number): bigint | undefined {
  const [, sign, whole, fraction = "", exponent = "0"] =
    /^ *([+-]?)(\d*)(?:\.(\d*))?(?:e([+-]?\d{1,3}))? *$/i.exec(text) ?? [];
  if (!whole && !fraction) return undefined;
  const shift = scale - fraction.length + Number(exponent);
  const [digits, factor] = [BigInt(whole + fraction), 10n ** BigInt(Math.abs(shift))];
  const size = shift >= 0 ? digits * factor : (digits + factor / 2n) / factor;
  return size >= 10n ** BigInt(precision) ? undefined : sign === "-" ? -size : size;
}

/** Whether a text is a whole number that a double would change. The shortest digits of a double, padded with zeros, are not. */
export function isRoundedWhole(text: string): boolean {
  if (text.length <= EXACT_DIGITS || !WHOLE_NUMBER.test(text)) return false;
  const [number, whole] = [Number(text), BigInt(text)];
  if (!Number.isFinite(number)) return true;
  const digitsOf = (spelt: string): string => spelt.replace(/e.*|\D/g, "").replace(/0+$/, "");
  return BigInt(number) !== whole && digitsOf(number.toExponential()) !== digitsOf(String(whole));
}

function integerParser(bits: number): FieldParser {
  const limit = 2 ** (bits - 1);
  return text => {
    const value = shortNumber(text, false) ?? (WHOLE_NUMBER.test(text) ? narrowed(BigInt(text)) : undefined);
    return value !== undefined && value >= -limit && value < limit ? value : undefined;
  };
}

const parseDouble = (text: string): number | undefined =>
  shortNumber(text, true) ?? (DECIMAL.test(text) ? Number(text) : SPECIAL_NUMBERS.get(text));

const localNumber = (mark: string, groupMark: string): RegExp =>
  new RegExp(
    String.raw`^ *([+−-]?)([1-9]\d{0,2}(?:[${groupMark}'’ \u00a0\u202f]\d{3})+|\d+)(?:[${mark}](\d+))?(e[+-]?\d+)? *$`,
    "i",
  );

/** Lets a parser of plain numbers read `1,234.5` or `1.234,5`. Marks for thousands must stand where they belong. */
function withMark(decimalMark: DecimalMark | undefined, parse: FieldParser): FieldParser {
  if (!decimalMark) return parse;
  const local = localNumber(decimalMark, decimalMark === "." ? "," : ".");
  return text => {
    const plain = decimalMark === "," && text.includes(".") ? undefined : parse(text);
    const match = plain === undefined && local.exec(text);
    if (!match) return plain;
    const [, sign, whole, fraction, exponent = ""] = match;
    return parse(`${sign.replace("−", "-")}${whole.replace(/\D/g, "")}${fraction ? `.${fraction}` : ""}${exponent}`);
  };
}

function doubleParser({ decimalMark, specialNumbers = [] }: FieldSyntax): FieldParser {
  const parse = withMark(decimalMark, parseDouble);
  const special = new Map(specialNumbers.map(([text, value]) => [text, Number(value)]));
  return special.size === 0 ? parse : text => special.get(text) ?? parse(text);
}

function parseBoolean(text: string): boolean | undefined {
  const lower = text === "true" || text === "false" ? text : text.toLowerCase();
  return lower === "true" ? true : lower === "false" ? false : undefined;
}

function asDate(parse: TimeParser): FieldParser {
  return text => {
    const time = parse(text);
    return time === undefined ? undefined : new Date(time.epochMs);
  };
}

export const INTEGER_BITS = { byte: 8, short: 16, integer: 32, long: 64 } as const;

/** Whole numbers and decimals keep every digit: they are bigints or text where a number would round them. */
export function fieldParser(type: DataType, syntax: FieldSyntax): FieldParser {
  switch (type.kind) {
    case "null":
      return () => undefined;
    case "string":
      return text => text;
    case "boolean":
      return parseBoolean;
    case "byte":
    case "short":
    case "integer":
    case "long":
      return withMark(syntax.decimalMark, integerParser(INTEGER_BITS[type.kind]));
    case "double":
      return doubleParser(syntax);
    case "float": {
      const parse = doubleParser(syntax);
      return text => {
        const value = parse(text);
        return value === undefined ? undefined : Math.fround(value as number);
      };
    }
    case "decimal":
      return withMark(syntax.decimalMark ?? ".", text => {
        const unscaled = unscaledDecimal(text, type.precision, type.scale);
        return unscaled === undefined ? undefined : decimalValue(unscaled, type.scale);
      });
    case "date":
      return asDate(dateParser(syntax.dateFormat));
    case "timestamp":
    case "timestamp_ntz": {
      const { timeZone, timestampFormat: pattern, timestampNTZFormat = pattern } = syntax;
      const parse =
        type.kind === "timestamp" ? timestampParser(timeZone, pattern) : localTimestampParser(timestampNTZFormat);
      return syntax.isExact ? parse : asDate(parse);
    }
    case "variant":
      throw new HibanaError("A variant cannot be read from a file. Read the column as STRING, and use parse_json.");
    case "binary":
    case "interval":
    case "array":
    case "map":
    case "struct":
      throw new HibanaError(`CSV has no ${type.kind} columns. Read the column as STRING, and convert it in a map.`);
  }
}

/** A double as Java prints it. */
export function doubleText(value: number): string {
  if (!Number.isFinite(value)) return String(value);
  if (value === 0) return Object.is(value, -0) ? "-0.0" : "0.0";
  const isPlain = Math.abs(value) >= 1e-3 && Math.abs(value) < 1e7;
  const [digits, exponent] = (isPlain ? String(value) : value.toExponential()).split("e");
  return `${digits.includes(".") ? digits : `${digits}.0`}${exponent ? `E${Number(exponent)}` : ""}`;
}
