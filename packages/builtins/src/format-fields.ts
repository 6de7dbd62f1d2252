// Java's format strings, such as `%-8s %05.1f`. SQL follows one that is a constant, and `formatString` one from a column.
import { type DataType, fail, isFloating, isIntegral, isNumeric, typeName } from "#schema";
import { byText, type Call, type Maybe, type RowFunction } from "./builtin.ts";

export interface FormatField {
  written: string;
  /** Which argument it writes. */
  index: number;
  /** With the width at their end. */
  flags: string;
  digits?: string;
  letter: string;
}

const FIELD = /%(?:(\d+)\$)?([-+ ,0#]*\d*)(?:\.(\d+))?([a-zA-Z%])|[^%]+|%/g;

/** A string is text that stands for itself. */
export function formatFields(format: string, types: DataType[]): (string | FormatField)[] {
  let next = 0;
  return [...format.matchAll(FIELD)].map(([written, place, flags, digits, letter]) => {
    if (!written.startsWith("%")) return written;
    if (letter === "%" || letter === "n") return letter === "n" ? "\n" : "%";
    if (!letter || !"sdfexXob".includes(letter))
      fail(`format_string does not know ${written}. It knows %s, %d, %f, %e, %x, %o and %b.`);
    const index = place ? Number(place) - 1 : next++;
    const type = types[index] ?? fail(`format_string has no argument for ${written}.`);
    if (!"sb".includes(letter) && !isNumeric(type) && type.kind !== "null")
      fail(`${written} needs a number, not a ${typeName(type).toUpperCase()}.`);
    return { written, index, flags, digits, letter };
  });
}

/** Without its sign, unless it is written as bits. */
function digitsOf({ letter, digits = "6", flags, written }: FormatField, text: string, type: DataType): string {
  const useGrouping = flags.includes(",");
  const [size, places] = [text.replace(/^-/, ""), Number(digits)];
  if (isFloating(type) && /^[NI]/.test(size)) return size;
  if (letter === "e")
    return Number(size)
      .toExponential(places)
      .replace(/(?<=e.)\d$/, "0$&");
  // Given as text, a number is rounded by the digits that it prints as, which is Java's way.
  const options = { useGrouping, minimumFractionDigits: places, maximumFractionDigits: places };
  if (letter === "f") return new Intl.NumberFormat("en-US", options).format(size as unknown as number);
  if (!isIntegral(type)) fail(`${written} needs a whole number, not ${text}.`);
  if (letter === "d") return useGrouping ? BigInt(size).toLocaleString("en-US") : size;
  const bits = BigInt.asUintN(type.kind === "long" ? 64 : 32, BigInt(text)).toString(letter === "o" ? 8 : 16);
  const marked = (flags.includes("#") ? (letter === "o" ? "0" : "0x") : "") + bits;
  return letter === "X" ? marked.toUpperCase() : marked;
}

function fieldText(field: FormatField, text: Maybe<string>, type: DataType): string {
  const { letter, flags, digits } = field;
  const width = Number(/[1-9]\d*$/.exec(flags)?.[0] ?? 0);
  const padded = (shown: string): string => (flags.includes("-") ? shown.padEnd(width) : shown.padStart(width));
  if (letter === "b") return padded(type.kind === "boolean" ? (text ?? "false") : String(text !== null));
  if (letter === "s" || text === null) return padded((text ?? "null").slice(0, digits ? Number(digits) : undefined));
  const sign = "xXo".includes(letter) ? "" : text.startsWith("-") ? "-" : (/[+ ]/.exec(flags)?.[0] ?? "");
  const size = digitsOf(field, text, type);
  return padded(sign + (/^\D*0/.test(flags) ? size.padStart(width - sign.length, "0") : size));
}

/** The arguments come as text, and the settings are their types. */
export function formatString({ settings: types }: Call<DataType[]>): RowFunction {
  const fieldsOf = byText(format => formatFields(format, types));
  return (format: Maybe<string>, ...texts: Maybe<string>[]) =>
    format &&
    fieldsOf(format)
      .map(field => (typeof field === "string" ? field : fieldText(field, texts[field.index], types[field.index])))
      .join("");
}
