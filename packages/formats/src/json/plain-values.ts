// JSON as the JavaScript values that an RDD holds.
import { setField } from "#records";
import { JsonArray, type JsonNode, JsonNumber } from "./nodes.ts";

/** The fewest digits of a number that a double can round. */
const LONG_DIGITS = 16;

const isDigit = (code: number): boolean => code >= 48 && code <= 57;
const isDigitOrPoint = (code: number): boolean => isDigit(code) || code === 46;

/** Whether the text may hold a long number. Such a run of characters covers one of every 16. */
function hasLongRun(text: string, belongs: (code: number) => boolean): boolean {
  for (let i = LONG_DIGITS - 1; i < text.length; i += LONG_DIGITS) {
    if (!belongs(text.charCodeAt(i))) continue;
    let start = i;
    while (start > 0 && belongs(text.charCodeAt(start - 1))) start--;
    while (i + 1 < text.length && belongs(text.charCodeAt(i + 1))) i++;
    if (i - start + 1 >= LONG_DIGITS && text[start - 1] !== "." && text[start - 1] !== '"') return true;
  }
  return false;
}

export const mayHoldLongInteger = (text: string): boolean => hasLongRun(text, isDigit);
export const mayHoldLongDecimal = (text: string): boolean => hasLongRun(text, isDigitOrPoint);

/** As `JSON.parse` gives it, but an integer that a number would round is a bigint. */
export function plainValue(node: JsonNode): unknown {
  if (typeof node !== "object" || node === null) return node;
  if (node instanceof JsonNumber) {
    const { value } = node;
    return node.isInteger && !Number.isSafeInteger(value) ? BigInt(node.text) : value;
  }
  if (node instanceof JsonArray) return node.items.map(plainValue);
  const object = {};
  for (let i = 0; i < node.keys.length; i++) setField(object, node.keys[i], plainValue(node.values[i]));
  return object;
}
