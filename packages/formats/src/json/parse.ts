import { randomUUID } from "node:crypto";

/** The fewest digits of an integer that a number can round. */
const LONG_DIGITS = 16;

const STRING_OR_NUMBER = /"[^"\\]*(?:\\.[^"\\]*)*"|-?\d[\d.eE+-]*/g;

const isDigit = (code: number): boolean => code >= 48 && code <= 57;

/** Whether the text may hold a long integer. Such a run of digits covers one of every 16 characters. */
function mayHoldLong(text: string): boolean {
  for (let i = LONG_DIGITS - 1; i < text.length; i += LONG_DIGITS) {
    if (!isDigit(text.charCodeAt(i))) continue;
    let start = i;
    while (start > 0 && isDigit(text.charCodeAt(start - 1))) start--;
    while (i + 1 < text.length && isDigit(text.charCodeAt(i + 1))) i++;
    if (i - start + 1 >= LONG_DIGITS && text[start - 1] !== "." && text[start - 1] !== '"') return true;
  }
  return false;
}

let marker: string | undefined;

/** As `JSON.parse`, but an integer that a number would round is a bigint. */
export function parseJson(text: string): unknown {
  const value = JSON.parse(text);
  if (!mayHoldLong(text)) return value;
  // Node 20 does not show a reviver the digits, so they pass through it as strings with a mark that no data has.
  const mark = (marker ??= randomUUID());
  const marked = text.replace(STRING_OR_NUMBER, token =>
    token.length >= LONG_DIGITS && /^-?\d+$/.test(token) && !Number.isSafeInteger(Number(token))
      ? `"${mark}${token}"`
      : token,
  );
  if (marked.length === text.length) return value;
  return JSON.parse(marked, (_, item) =>
    typeof item === "string" && item.startsWith(mark) ? BigInt(item.slice(mark.length)) : item,
  );
}
