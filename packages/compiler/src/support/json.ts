// Checks pieces of JSON among ASCII bytes, without making them. Each function takes the place where a piece begins,
// and gives the place after it, or -1 if it is not valid. A line's end is valid in none of them, so none runs past it.

const [QUOTE, BACKSLASH, MINUS, POINT, ZERO, SPACE, COMMA, COLON] = [...'"\\-.0 ,:'].map(char => char.charCodeAt(0));
const ESCAPES = [...'"\\/bfnrt'].map(char => char.charCodeAt(0));
const WORDS = ["true", "false", "null"];
const MAX_DEPTH = 32;

/** The first quote, backslash or control character from a place on. It looks at four bytes together. */
export function plainEnd(view: DataView, start: number): number {
  for (let at = start; ; at += 4) {
    const word = view.getInt32(at, true);
    const stops =
      (((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101) | (word - 0x20202020)) & 0x80808080;
    if (stops !== 0) return at + ((31 - Math.clz32(stops & -stops)) >> 3);
  }
}

const isHex = (code: number): boolean => (code - ZERO) >>> 0 <= 9 || ((code | 0x20) - 0x61) >>> 0 <= 5;

/** From anywhere in a string's text to the place of its closing quote. */
export function closingQuote(view: DataView, start: number): number {
  for (let at = plainEnd(view, start); ; at = plainEnd(view, at)) {
    if (view.getUint8(at) !== BACKSLASH) return view.getUint8(at) === QUOTE ? at : -1;
    const isCode = view.getUint8(at + 1) === 0x75;
    if (isCode ? ![2, 3, 4, 5].every(i => isHex(view.getUint8(at + i))) : !ESCAPES.includes(view.getUint8(at + 1)))
      return -1;
    at += isCode ? 6 : 2;
  }
}

function digitsEnd(view: DataView, start: number): number {
  let at = start;
  while ((view.getUint8(at) - 0x30) >>> 0 <= 9) at++;
  return at > start ? at : -1;
}

function fractionEnd(view: DataView, start: number): number {
  const at = view.getUint8(start) === POINT ? digitsEnd(view, start + 1) : start;
  if (at < 0 || (view.getUint8(at) | 0x20) !== 0x65) return at;
  return digitsEnd(view, [MINUS, 0x2b].includes(view.getUint8(at + 1)) ? at + 2 : at + 1);
}

export function numberEnd(view: DataView, start: number): number {
  const first = view.getUint8(start) === 0x2d ? start + 1 : start;
  const end = view.getUint8(first) === 0x30 ? first + 1 : digitsEnd(view, first);
  return end >= 0 && (view.getUint8(end) === 0x2e || (view.getUint8(end) | 0x20) === 0x65)
    ? fractionEnd(view, end)
    : end;
}

function afterSpaces(view: DataView, start: number): number {
  let at = start;
  while (view.getUint8(at) === SPACE) at++;
  return at;
}

function itemsEnd(view: DataView, start: number, depth: number): number {
  const opener = view.getUint8(start);
  // In ASCII, each closing bracket is two after its opening one.
  const closer = opener + 2;
  let at = afterSpaces(view, start + 1);
  if (view.getUint8(at) === closer) return at + 1;
  for (;;) {
    if (opener === 0x7b) {
      const quote = view.getUint8(at) === QUOTE ? closingQuote(view, at + 1) : -1;
      if (quote < 0 || view.getUint8(quote + 1) !== COLON) return -1;
      at = afterSpaces(view, quote + 2);
    }
    at = valueEnd(view, at, depth + 1);
    if (at < 0 || view.getUint8(at) !== COMMA) return at >= 0 && view.getUint8(at) === closer ? at + 1 : -1;
    at = afterSpaces(view, at + 1);
  }
}

/** It also gives -1 for some unusual spacing, and for deep nesting. */
export function valueEnd(view: DataView, start: number, depth: number): number {
  const first = view.getUint8(start);
  if (first === QUOTE) return closingQuote(view, start + 1) + 1 || -1;
  if ((first | 0x20) === 0x7b) return depth < MAX_DEPTH ? itemsEnd(view, start, depth) : -1;
  const word = WORDS.find(each => each.charCodeAt(0) === first);
  if (!word) return numberEnd(view, start);
  for (let i = 1; i < word.length; i++) if (view.getUint8(start + i) !== word.charCodeAt(i)) return -1;
  return start + word.length;
}

/** Whether `JSON.stringify` would only put quotes around it. */
export function isUnescapedText(view: DataView, start: number, end: number): boolean {
  for (let at = start; at < end; at++) {
    const code = view.getUint8(at);
    if (code < SPACE || code === QUOTE || code === BACKSLASH) return false;
  }
  return true;
}

export const isUnescapedString = (text: string): boolean => !/[^ !#-[\]-\ud7ff\ue000-\uffff]/.test(text);
