// A range has the rows that begin in it (row-boundaries.ts). Their bytes come in chunks of whole lines. A chunk of simple
// rows may go to a compiled loop as it is, and any other is decoded and cut into records (range-rows.ts). Nothing counts
// lines on the way, so the line of a bad row is found by reading the file again.

import { isAscii, isUtf8, transcode } from "node:buffer";
import { HibanaError } from "#base";
import type { CsvSource } from "#plan";
import { inBatches, type OpenRange, type Reading, type Waiting } from "../reading.ts";
import { isCsvPart } from "../staged-part.ts";
import { folderFieldAdder } from "../table/folder-columns.ts";
import { ByteLines } from "../text/byte-lines.ts";
import { countLines, LF, LineChunks, linesBefore } from "../text/line-chunks.ts";
import { firstInvalidLine } from "../text/split-lines.ts";
import { checkStart, checkStartOf, invalidTextError, openUtf8 } from "../text/utf8.ts";
import { FOOTER_CURE, footerLabel, withoutFooter } from "./footer.ts";
import { lineFormats } from "./line-format.ts";
import { RangeRows } from "./range-rows.ts";
import { BadRow } from "./read-row.ts";
import { dataStart, nextRowStart } from "./row-boundaries.ts";
import { otherSeparator } from "./sniff.ts";

const decode = (bytes: Buffer): string =>
  isAscii(bytes)
    ? bytes.toString("latin1")
    : isUtf8(bytes)
      ? transcode(bytes, "utf8", "utf16le").toString("utf16le")
      : bytes.toString();

function checkSeparator(start: string, path: string, source: CsvSource): void {
  const { separatorFrom, dialect, skipRows, columns, corruptColumn } = source;
  const width = columns.length - (corruptColumn === undefined ? 0 : 1);
  // In a part that Spark has written, a lone field may hold any other separator without quotes.
  if (separatorFrom === undefined || separatorFrom === path || (width === 1 && isCsvPart(path))) return;
  const found = otherSeparator(start, dialect, skipRows, width);
  if (!found) return;
  const [own, other] = [dialect.separator, found].map(separator => JSON.stringify(separator));
  throw new HibanaError(
    `The fields of ${path} seem to be separated by ${other}, but ${separatorFrom} is read with ${own}. ` +
      `Read the files separately, or if all have that separator, say so with { sep: ${own} }.`,
  );
}

function refuseFooter(row: string[], path: string, { footerCheck, syntax }: CsvSource): void {
  const label = footerCheck && footerLabel(row, footerCheck, syntax.nullValue);
  if (!label || isCsvPart(path)) return;
  throw new HibanaError(
    `The last row of ${path} looks like a total or a footer, not data: it has ${JSON.stringify(label.slice(0, 100))}. ${FOOTER_CURE}`,
  );
}

function* rowsInRange(open: OpenRange, source: CsvSource): Waiting<[number, number]> {
  const { start, end, size } = open.range;
  if (start === 0 && end === size) return [0, size];
  const origin = yield* dataStart(open, source);
  return [
    start === 0 ? 0 : yield* nextRowStart(open, source.dialect, origin, start),
    yield* nextRowStart(open, source.dialect, origin, end),
  ];
}

/** The number of the line that begins `offset` bytes into the text of a range. Slow: it is for an error's message. */
function* lineNumber(open: OpenRange, source: CsvSource, start: number, offset: number): Waiting<number> {
  const reader = yield* openUtf8(open.input, open.range, source.decoding, start, open.range.size);
  try {
    const chunks = new LineChunks(reader, open.range.path, source.dialect.lineSep);
    let line = (yield* linesBefore(open.input, open.range, start)) + 1;
    for (let left = offset; left > 0; ) {
      const chunk = (yield* chunks.next()).subarray(0, left);
      line += countLines(chunk, source.dialect.lineSep);
      left -= chunk.length || left;
    }
    return line;
  } finally {
    reader.close();
  }
}

/** For a chunk that is not UTF-8, and begins `offset` bytes into the text of a range. */
function* refuseBytes(
  open: OpenRange,
  source: CsvSource,
  start: number,
  offset: number,
  chunk: Buffer,
): Waiting<never> {
  const { input, range } = open;
  if (start + offset === 0) checkStart(chunk, range.path, source.decoding);
  yield* checkStartOf(input, range, source.decoding);
  const line = yield* lineNumber(open, source, start, offset + firstInvalidLine(chunk));
  throw invalidTextError(`Line ${line} of ${range.path}`, "utf-8");
}

export function* readCsv(open: OpenRange, source: CsvSource): Reading {
  const { input, range, task } = open;
  const { lineSep } = source.dialect;
  const [start, end] = yield* rowsInRange(open, source);
  const rows = new RangeRows(task, source, start === 0);
  const addFolderFields = folderFieldAdder(source.folderColumns, range, source.syntax.isExact);
  const formatOf = open.takesByteLines ? lineFormats(source) : undefined;
  let bytesRead = 0;

  /** The chunk for a compiled loop to read in place, if it can. */
  function byteLines(chunk: Buffer): ByteLines | undefined {
    const format = start + bytesRead > 0 && rows.isBetweenRows ? formatOf?.(chunk) : undefined;
    if (!format) return undefined;
    const lastLine = decode(chunk.subarray(chunk.lastIndexOf(LF, -2) + 1));
    if (lastLine.slice(0, -2).includes("\r") || !rows.filledRowOf(lastLine)) return undefined;
    const before = bytesRead;
    rows.lastText = lastLine;
    return new ByteLines(chunk, format, (from, to, records) => {
      // A bad row's line is counted back from here.
      bytesRead = before + to;
      rows.readText(decode(chunk.subarray(from, to)), records);
      [bytesRead, rows.lastText] = [before + chunk.length, lastLine];
    });
  }

  const reader = yield* openUtf8(input, range, source.decoding, start, end);
  try {
    const lines = new LineChunks(reader, range.path, lineSep, { dropsEndMark: true });
    const chunks = source.skipFooter ? withoutFooter(lines, source.skipFooter, lineSep) : lines;
    for (let chunk = yield* chunks.next(); chunk.length > 0; chunk = yield* chunks.next()) {
      if (source.decoding.onInvalid === "error" && !isUtf8(chunk))
        yield* refuseBytes(open, source, start, bytesRead, chunk);
      const batch = byteLines(chunk);
      const isStart = start + bytesRead === 0;
      const first = isStart ? checkStart(chunk, range.path, source.decoding) : 0;
      bytesRead += chunk.length;
      task.countBytes(chunk.length);
      if (batch) {
        yield batch as never;
        if (batch.failure) throw batch.failure.error;
        continue;
      }
      const text = decode(chunk.subarray(first));
      if (isStart) checkSeparator(text, range.path, source);
      yield* inBatches(addFolderFields(rows.readChunk(text, chunk.length)));
      rows.refuseEndlessQuote();
    }
    rows.refuseOpenQuote();
  } catch (error) {
    if (!(error instanceof BadRow)) throw error;
    const line =
      (yield* lineNumber(open, source, start, bytesRead)) - countLines(Buffer.from(rows.textSinceRow), lineSep);
    throw new HibanaError(`Line ${line} of ${range.path} ${error.message}`);
  } finally {
    reader.close();
  }
  if (end === range.size) refuseFooter(rows.filledRowOf(rows.lastText) ?? [], range.path, source);
  const { evidence } = rows;
  if (evidence) yield [evidence];
}
