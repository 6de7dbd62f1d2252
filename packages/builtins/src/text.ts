// Functions of strings.
import { HibanaError } from "#base";
import { byText, type Call, type Maybe, type RowFunction, strict } from "./builtin.ts";

export function changeBase(digits: Maybe<string>, from: Maybe<number>, to: Maybe<number>): Maybe<string> {
  if (digits === null || from === null || to === null) return null;
  const text = digits.trim();
  if (text === "" || [from, Math.abs(to)].some(base => base < 2 || base > 36)) return null;
  let value = 0n;
  for (const character of text.replace(/^-/, "")) {
    const digit = Number.parseInt(character, from);
    if (Number.isNaN(digit)) break;
    value = value * BigInt(from) + BigInt(digit);
  }
  if (value >= 2n ** 64n) throw new HibanaError(`conv cannot hold ${digits} in 64 bits.`);
  const signed = text.startsWith("-") ? -value : value;
  return (to < 0 ? BigInt.asIntN(64, signed) : BigInt.asUintN(64, signed)).toString(Math.abs(to)).toUpperCase();
}

export function soundex(text: Maybe<string>): Maybe<string> {
  if (text === null || !/^[a-z]/i.test(text)) return text;
  const codeOf = (letter: string): string => "01230127022455012623017202"[letter.charCodeAt(0) - 65] ?? "0";
  const [first, ...rest] = text.replace(/[a-z]/g, letter => letter.toUpperCase());
  let [result, last] = [first, codeOf(first)];
  // H and W, coded 7, do not part two letters of the same sound.
  for (const code of rest.map(codeOf).filter(code => code !== "7")) {
    if (code !== "0" && code !== last) result += code;
    last = code;
  }
  return result.padEnd(4, "0").slice(0, 4);
}

/** `marks` stand for capitals, small letters, digits and the rest. A null keeps those characters. */
export function maskCharacters(text: Maybe<string>, ...marks: Maybe<string>[]): Maybe<string> {
  // As in Java, an emoji is two characters.
  const masked = (character: string, ...kinds: unknown[]): string =>
    marks[character.length > 1 ? 3 : kinds.findIndex(Boolean)]?.repeat(character.length) ?? character;
  return text?.replace(/(\p{Lu})|(\p{Ll})|(\p{Nd})|(.)/gsu, masked) ?? null;
}

/** For to_char. A number that does not fit is written as #. */
export function writeNumber(
  number: string | null,
  opening: string,
  currency: string,
  whole: string,
  fraction: string,
  closing: string,
): string | null {
  if (number === null) return null;
  const [, minus, before, after = ""] = /^(-?)0*(\d*)(?:\.(\d*?)0*)?$/.exec(number)!;
  const [width, places] = [whole.replaceAll(",", "").length, Math.max(fraction.length - 1, 0)];
  const fits = before.length <= width && after.length <= places;
  const digits = [...(fits ? before.padStart(width) : "#".repeat(width))];
  const sign = (kind: string): string => (kind === "S" ? minus || "+" : kind === "MI" ? minus || " " : "");

  let result = sign(opening) + (closing === "PR" && minus ? "<" : "") + currency;
  for (const [index, group] of whole.split(",").entries()) {
    if (index > 0) result += /\d$/.test(result) ? "," : " ";
    const own = digits.splice(0, group.length).join("");
    result += group[0] === "0" ? own.replaceAll(" ", "0") : own;
  }
  result = result.replace(/^([-+<]+)( +)/, "$2$1");
  if (fraction) result = `${result.replace(/ $/, "0")}.${fits ? after.padEnd(places, "0") : "#".repeat(places)}`;
  result = result.replace(/\.$/, " ");
  return result + (closing === "PR" ? (minus ? ">" : "  ") : sign(closing));
}

/** The words of each sentence. */
export function sentences(text: Maybe<string>, language: Maybe<string>, country: Maybe<string>): Maybe<string[][]> {
  if (text === null) return null;
  const locale = /^[a-z]{2,3}$/i.test(language ?? "") ? [language, country].filter(Boolean).join("-") : "en-US";
  const [bySentence, byWord] = (["sentence", "word"] as const).map(
    granularity => new Intl.Segmenter(locale, { granularity }),
  );
  // Unicode parts words at a hyphen, and Java does not.
  const wordsOf = (sentence: string): string[] =>
    [...byWord.segment(sentence.replace(/(?<=\p{L})-(?=\p{L})/gu, "_"))]
      .filter(({ segment }) => /^[\p{L}\p{Nd}]/u.test(segment))
      .map(({ index, segment }) => sentence.slice(index, index + segment.length));
  return Array.from(bySentence.segment(text.replace(/[\r\n]/g, " ")), ({ segment }) => wordsOf(segment));
}

const DECIMAL_PATTERN = /^([^#0,.;']*)([#,]*[0,]*)(?:\.(0*)(#*))?([^#0,.;']*)$/;

/** Java's `DecimalFormat`, with a prefix, groups, places and a suffix. After `;` come those two for a negative number. */
function numberFormatter(pattern: string): (digits: string, isBinary: boolean) => string {
  const [usual, negative] = (pattern || "#,##0").split(/;(.*)/s);
  const [, prefix, whole, least = "", optional = "", suffix] = DECIMAL_PATTERN.exec(usual) ?? [];
  const [, minusPrefix, , , , minusSuffix] =
    DECIMAL_PATTERN.exec(negative && negative !== usual ? negative : `-${usual}`) ?? [];
  if (prefix === undefined || minusPrefix === undefined || /^E/.test(suffix) || whole + least + optional === "")
    throw new HibanaError(
      `format_number does not know the pattern '${pattern}'. Write one such as '$#,##0.00' or '0.#%'.`,
    );
  const isPercent = (prefix + suffix).includes("%");
  const most = least.length + optional.length;
  const options = {
    useGrouping: false,
    minimumFractionDigits: least.length,
    maximumFractionDigits: most,
    roundingMode: "halfEven",
  };
  const format = new Intl.NumberFormat("en-US", {
    ...options,
    style: isPercent ? "percent" : "decimal",
  } as Intl.NumberFormatOptions);
  const zeros = whole.replace(/[#,]/g, "").length;
  const groups = whole.includes(",") && new RegExp(`\\B(?=(\\d{${whole.split(",").at(-1)!.length}})+$)`, "g");
  return (digits, isBinary) => {
    // What looks like a tie is settled by the double's exact value.
    const isTie = isBinary && new RegExp(`\\.\\d{${most}}5$`).test(digits);
    const written = format.format((isTie ? Number(digits).toFixed(100) : digits) as unknown as number).replace("%", "");
    const [, sign, before, after] = /^(-?)([^.]*)(.*)$/.exec(written)!;
    const padded = before === "0" && zeros === 0 && least ? "" : before.padStart(zeros, "0");
    const number = (groups ? padded.replace(groups, ",") : padded) + after;
    return before === "NaN" ? before : sign ? minusPrefix + number + minusSuffix : prefix + number + suffix;
  };
}

/** The setting is whether the digits are a double's. */
export function formatNumber({ settings: isBinary }: Call<boolean>): RowFunction {
  const formatterOf = byText(numberFormatter);
  return strict((digits: string, pattern: string) => formatterOf(pattern)(digits, isBinary));
}
