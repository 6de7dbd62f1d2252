// Formats such as 'S$9,990.00', by which to_char writes a number and to_number reads one.

import { decimal, FLOATING_AS_DECIMAL, fail, isDatetime, isIntegral, STRING } from "#schema";
import { builtin } from "../values/builtins.ts";
import { cast } from "../values/casts.ts";
import { toText } from "../values/printing.ts";
import { sql } from "../values/sql.ts";
import { as, constantOf, nullOf, raiseAs, text, typed, unlessNull, type Value, when } from "../values/value.ts";
import { type Definition, dynamic } from "./definition.ts";

const FORMAT =
  /^(?<opening>S|MI)?(?<currency>\$?)(?<whole>(?:[09]+(?:,[09]+)*)?)(?<fraction>(?:\.[09]*)?)(?<closing>S|MI|PR)?$/;

type NumberFormat = Record<"opening" | "currency" | "whole" | "fraction" | "closing", string>;

const digitsIn = (part: string): number => part.replace(/\D/g, "").length;

function formatOf(given: Value): NumberFormat {
  const written = String(constantOf(given, "format"));
  const parts = FORMAT.exec(written.toUpperCase().replaceAll("G", ",").replaceAll("D", "."))?.groups;
  const { opening = "", currency = "", whole = "", fraction = "", closing = "" } = parts ?? {};
  if (digitsIn(whole + fraction) === 0 || (opening && opening === closing)) {
    fail(
      `'${written}' is no format of a number. Write its parts in this order: a sign (S or MI), $, digits (9, or 0 to pad) ` +
        "with commas between groups, a point and more digits, and a sign (S, MI or PR).",
    );
  }
  return { opening, currency, whole, fraction, closing };
}

const BYTE_FORMATS: Record<string, string> = { hex: "hex", base64: "base64", "utf-8": "decode" };

export const toChar: Definition = {
  kind: "scalar",
  signature: "value any, format text",
  shown: "to_char",
  standsFor(value, format) {
    if (isDatetime(value.type)) return ["date_format", [value, format]];
    if (value.type.kind !== "binary") return undefined;
    const written = String(constantOf(format, "format")).toLowerCase();
    if (!Object.hasOwn(BYTE_FORMATS, written)) fail(`Bytes are written as hex, base64 or utf-8, not as '${written}'.`);
    return [BYTE_FORMATS[written], written === "utf-8" ? [value, format] : [value]];
  },
  lower(value, format) {
    if (format.constant === null) return nullOf(STRING);
    const isExact = isIntegral(value.type) || value.type.kind === "decimal";
    const number = isExact ? value : cast(value, FLOATING_AS_DECIMAL[value.type.kind] ?? decimal(38, 18));
    const args = [typed(toText(number), STRING), ...Object.values(formatOf(format)).map(text)];
    return builtin("writeNumber", args, STRING);
  },
};

/** A group that begins with 0 must be full. Leading groups that need not be may be left out. */
function patternOf({ opening, currency, whole, fraction, closing }: NumberFormat): string {
  const sign = (kind: string): string => (kind === "S" ? "[+-]?" : kind === "MI" ? "-?" : "");
  const digits = whole.split(",").reduce((before, group) => {
    const own = `\\d{${group[0] === "0" ? "" : "0,"}${group.length}}`;
    return before ? `(?:${before},)${/\{\d+\}/.test(before) ? "" : "?"}${own}` : own;
  }, "");
  const number = `${sign(opening)}${currency && "\\$"}${digits}${fraction && `(?:\\.\\d{0,${fraction.length - 1}})?`}`;
  return closing === "PR" ? `${number}|<${number}>` : number + sign(closing);
}

export const toNumber = (orNull: boolean): Definition =>
  dynamic("str string, format text", (str, given) => {
    const format = formatOf(given);
    const type = decimal(digitsIn(format.whole + format.fraction), digitsIn(format.fraction));
    const compact = sql`regexp_replace(${str}, '\\s', '', 'g')`;
    const fits = sql`regexp_full_match(${compact}, ${text(patternOf(format))}) AND regexp_matches(${str}, '\\d')`;
    const minus = when(sql`regexp_matches(${str}, '[-<]')`, "'-0'", "'0'");
    const number = as(sql`${minus} || regexp_replace(${str}, '[^0-9.]', '', 'g')`, type);
    const otherwise = orNull
      ? "NULL"
      : raiseAs(
          "INVALID_FORMAT.MISMATCH_INPUT",
        )`'${str}' does not fit the format '${given}'. try_to_number gives null.`;
    return typed(unlessNull([str], when(fits, number, otherwise)), type, orNull || str.nullable);
  });
