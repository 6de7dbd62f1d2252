// What strings can do, for ranges of Latin-1 bytes.
import { TEXT_PADDING, type TextSource } from "#records";

const sources = new Map<string, TextSource>();

export const isLatin1 = (text: string): boolean => !/[^\0-\xff]/.test(text);

/** The bytes of a literal, which must be Latin-1. */
export function sourceOf(text: string): TextSource {
  if (!sources.has(text)) {
    const bytes = Buffer.alloc(text.length + TEXT_PADDING);
    bytes.write(text, "latin1");
    const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
    sources.set(text, { view, slice: (start, end) => text.slice(start, end) });
  }
  return sources.get(text)!;
}

/** Below, at or above 0 as the first text comes before, equals or follows the second. */
export function compareTexts(a: DataView, start: number, end: number, b: DataView, from: number, to: number): number {
  const shorter = Math.min(end - start, to - from);
  for (let i = 0; i < shorter; i++) {
    const difference = a.getUint8(start + i) - b.getUint8(from + i);
    if (difference !== 0) return difference;
  }
  return end - start - (to - from);
}

/** Where a text of one byte or more first stands within another, counted from that one's start, or -1. */
export function findText(
  view: DataView,
  start: number,
  end: number,
  sought: DataView,
  from: number,
  to: number,
): number {
  const size = to - from;
  const first = sought.getUint8(from);
  for (let at = start; at + size <= end; at++) {
    if (view.getUint8(at) === first && compareTexts(view, at, at + size, sought, from, to) === 0) return at - start;
  }
  return -1;
}

/** What `trim` takes away, among the characters of Latin-1. */
const isSpace = (code: number): boolean => code === 0x20 || (code >= 9 && code <= 13) || code === 0xa0;

export function trimmedStart(view: DataView, start: number, end: number): number {
  let at = start;
  while (at < end && isSpace(view.getUint8(at))) at++;
  return at;
}

export function trimmedEnd(view: DataView, start: number, end: number): number {
  let at = end;
  while (at > start && isSpace(view.getUint8(at - 1))) at--;
  return at;
}
