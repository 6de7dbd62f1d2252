// Finds where a row starts from the middle of a file, though a quoted field may hold line ends.
//
// At the start of an earlier line, the file is either between rows or within quotes. Both guesses are followed up to
// the line in question, and they nearly always come to agree. If they do not, the search starts further back.

import { HibanaError } from "#base";
import type { CsvDialect, CsvSource } from "#plan";
import { type OpenRange, readBytes, type Waiting } from "../reading.ts";
import { nextLineStart } from "../text/line-chunks.ts";
import { CsvTokenizer, MAX_MULTILINE_ROW_BYTES } from "./tokenizer.ts";

const FIRST_WINDOW_BYTES = 2 ** 14;
const MAX_WINDOW_BYTES = 2 ** 28;
const WINDOW_GROWTH = 16;

/** Every mark of the dialect is ASCII, so reading bytes as Latin-1 finds the same rows, at their byte offsets. */
function* latin1({ input }: OpenRange, start: number, end: number): Waiting<string> {
  return (yield* readBytes(input, start, end)).toString("latin1");
}

/** Some whole lines from `start` on. */
function* linesFrom(open: OpenRange, start: number, bytes: number): Waiting<string> {
  return yield* latin1(open, start, yield* nextLineStart(open.input, open.range, start + bytes));
}

/** Where the row begins that is still open at the end of the text, or -1. */
function openRowAt(text: string, dialect: CsvDialect): number {
  const tokenizer = new CsvTokenizer(dialect).reset(text);
  for (let quote: number; (quote = text.indexOf(dialect.quote, tokenizer.position)) >= 0; ) {
    tokenizer.position = Math.max(tokenizer.position, text.lastIndexOf("\n", quote) + 1);
    if (!tokenizer.next()) return tokenizer.isInQuotes ? tokenizer.position : -1;
  }
  return -1;
}

/** Where the rows of data begin: after the byte order mark, the skipped lines and the header. */
export function* dataStart(open: OpenRange, source: CsvSource): Waiting<number> {
  for (let size = FIRST_WINDOW_BYTES; ; size *= WINDOW_GROWTH) {
    const tokenizer = new CsvTokenizer(source.dialect).reset(yield* linesFrom(open, 0, size));
    if (tokenizer.text.startsWith("\xef\xbb\xbf")) tokenizer.position = 3;
    for (let i = 0; i < source.skipRows && tokenizer.position < tokenizer.text.length; i++) tokenizer.skipLine();
    for (let i = 0; i < (source.extraHeaderRows ?? 0); i++) tokenizer.next();
    if (source.hasHeader ? tokenizer.next() : tokenizer.position < tokenizer.text.length) return tokenizer.position;
    if (size >= Math.min(open.range.size, MAX_WINDOW_BYTES)) return open.range.size;
  }
}

function* startsInQuotes(open: OpenRange, dialect: CsvDialect, origin: number, line: number): Waiting<boolean> {
  for (let size = FIRST_WINDOW_BYTES; size <= MAX_WINDOW_BYTES; size *= WINDOW_GROWTH) {
    const from = Math.max(origin, yield* nextLineStart(open.input, open.range, Math.max(0, line - size)));
    const bytes = yield* readBytes(open.input, from, line);
    // A row that has been open for this long is an error, which the range before reports.
    const isPastLimit = size >= MAX_MULTILINE_ROW_BYTES;
    if (!bytes.includes(dialect.quote)) {
      if (from === origin || isPastLimit) return false;
      continue;
    }
    const text = bytes.toString("latin1");
    const ifBetweenRows = openRowAt(text, dialect) >= 0;
    if (from === origin) return ifBetweenRows;
    const ifInQuotes = openRowAt(dialect.quote + text, dialect);
    const agree = ifBetweenRows ? ifInQuotes >= 0 : ifInQuotes < 0;
    if (agree || (ifInQuotes === 0 && isPastLimit)) return ifBetweenRows;
  }
  throw new HibanaError(
    `The quotes in ${open.range.path} do not show where its rows begin. Read it with { multiLine: true }.`,
  );
}

/** Where the first row at or after `position` begins. `origin` is where the data does. */
export function* nextRowStart(open: OpenRange, dialect: CsvDialect, origin: number, position: number): Waiting<number> {
  if (position <= origin) return origin;
  const line = yield* nextLineStart(open.input, open.range, position);
  if (line === open.range.size || !dialect.quote || !(yield* startsInQuotes(open, dialect, origin, line))) return line;
  for (let size = FIRST_WINDOW_BYTES; ; size *= WINDOW_GROWTH) {
    const tokenizer = new CsvTokenizer(dialect).reset(dialect.quote + (yield* linesFrom(open, line, size)));
    if (tokenizer.next()) return line + tokenizer.position - 1;
    if (line + size >= open.range.size || size >= MAX_MULTILINE_ROW_BYTES) return open.range.size;
  }
}
