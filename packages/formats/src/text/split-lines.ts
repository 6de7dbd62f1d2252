import { isAscii, isUtf8 } from "node:buffer";
import { unchecked } from "#base";
import { CR, LF } from "./line-chunks.ts";

const NOT_ASCII = /[\x80-\xff]/g;

function nextNotAscii(text: string, from: number): number {
  NOT_ASCII.lastIndex = from;
  return NOT_ASCII.test(text) ? NOT_ASCII.lastIndex - 1 : text.length;
}

function indexOrEnd(text: string, search: string, from: number): number {
  const index = text.indexOf(search, from);
  return index < 0 ? text.length : index;
}

/**
 * The lines of some UTF-8. The bytes are read as Latin-1 in one call and cut up, and only the lines that are not
 * ASCII are decoded, so that every line that can be is a one-byte string.
 */
export function splitLines(bytes: Buffer): string[] {
  const slicing = unchecked(bytes);
  const text = slicing.latin1Slice(0, bytes.length);
  const lines: string[] = [];
  let notAscii = isAscii(bytes) ? text.length : nextNotAscii(text, 0);
  let cr = indexOrEnd(text, "\r", 0);
  let lf = -1;
  for (let start = 0; start < text.length; ) {
    if (lf < start) lf = indexOrEnd(text, "\n", start);
    if (cr < start) cr = indexOrEnd(text, "\r", start);
    const end = Math.min(cr, lf);
    if (notAscii >= end) {
      lines.push(text.slice(start, end));
    } else {
      lines.push(slicing.utf8Slice(start, end));
      notAscii = nextNotAscii(text, end);
    }
    start = cr + 1 === lf ? lf + 1 : end + 1;
  }
  return lines;
}

export function splitLinesAt(bytes: Buffer, lineSep: string): string[] {
  const lines = bytes.toString().split(lineSep);
  if (lines.at(-1) === "") lines.pop();
  return lines;
}

/** Where the first line that is not UTF-8 begins. */
export function firstInvalidLine(bytes: Buffer): number {
  let start = 0;
  for (let i = 0; i < bytes.length; i++) {
    if (bytes[i] !== LF && bytes[i] !== CR) continue;
    if (!isUtf8(bytes.subarray(start, i))) break;
    start = i + 1;
  }
  return start;
}
