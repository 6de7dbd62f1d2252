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
import { ColumnGuess, type RangeEvidence } from "./infer.ts";
import { lineFormats } from "./line-format.ts";
import { BadRow, QUOTE_CURE, rowReader } from "./read-row.ts";
import { dataStart, nextRowStart } from "./row-boundaries.ts";
import { otherSeparator } from "./sniff.ts";
import { CsvTokenizer, MAX_MULTILINE_ROW_BYTES } from "./tokenizer.ts";

const decode = (bytes: Buffer): string =>
  isAscii(bytes)
    ? bytes.toString("latin1")
    : isUtf8(bytes)
      ? transcode(bytes, "utf8", "utf16le").toString("utf16le")
      : bytes.toString();

function checkHeader(tokenizer: CsvTokenizer, { headerNames }: CsvSource): void {
  const names = tokenizer.row;
  if (!headerNames || JSON.stringify(names).toLowerCase() === JSON.stringify(headerNames).toLowerCase()) return;
  throw new BadRow(
    `has the header (${names.join(", ")}), but the first file has (${headerNames.join(", ")}). ` +
      "Read the files separately, or take columns by position with { enforceSchema: true }.",
  );
}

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

function isFilled({ fields, count }: CsvTokenizer): boolean {
  for (let i = 0; i < count; i++) if (fields[i].length > 0) return true;
  return false;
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

export function* readCsv(open: OpenRange, source: CsvSource): Reading {
  const { input, range, task } = open;
  const [start, end] = yield* rowsInRange(open, source);
  const tokenizer = new CsvTokenizer(source.dialect);
  const guesses = source.infersTypes ? source.columns.map(() => new ColumnGuess(source.syntax)) : undefined;
  const readRow = rowReader(task, source, tokenizer, guesses);
  const addFolderFields = folderFieldAdder(source.folderColumns, range, source.syntax.isExact);
  let linesToSkip = start === 0 ? source.skipRows : 0;
  let needsHeader = start === 0 && source.hasHeader;
  let headerRowsToSkip = needsHeader ? (source.extraHeaderRows ?? 0) : 0;
  let lastRow = "";
  let emptyRows = 0;
  let bytesRead = 0;
  const formatOf = open.takesByteLines ? lineFormats(source) : undefined;
  // The text of a row whose quotes are still open.
  let unfinished = "";
  let unfinishedBytes = 0;

  function readRows(text: string, rows: unknown[] = []): unknown[] {
    tokenizer.reset(text);
    for (; linesToSkip > 0 && tokenizer.position < text.length; linesToSkip--) tokenizer.skipLine();
    if (needsHeader && tokenizer.next()) {
      needsHeader = false;
      checkHeader(tokenizer, source);
    }
    while (headerRowsToSkip > 0 && tokenizer.next()) headerRowsToSkip--;
    let lastStart = -1;
    while (tokenizer.next()) {
      if (isFilled(tokenizer)) lastStart = tokenizer.rowStart;
      else if (tokenizer.count > 1) emptyRows++;
      const row = readRow();
      if (row !== undefined) rows.push(row);
    }
    if (lastStart >= 0) lastRow = text.slice(lastStart);
    return rows;
  }

  /** The chunk for a compiled loop to read in place, if it can. */
  function byteLines(chunk: Buffer): ByteLines | undefined {
    const isAmongRows = start + bytesRead > 0 && linesToSkip + headerRowsToSkip === 0 && !needsHeader && !unfinished;
    const format = isAmongRows ? formatOf?.(chunk) : undefined;
    if (!format) return undefined;
    const lastLine = decode(chunk.subarray(chunk.lastIndexOf(LF, -2) + 1));
    if (lastLine.slice(0, -2).includes("\r") || !tokenizer.reset(lastLine).next() || !isFilled(tokenizer))
      return undefined;
    const before = bytesRead;
    lastRow = lastLine;
    return new ByteLines(chunk, format, (from, to, rows) => {
      // A bad row's line is counted back from here.
      bytesRead = before + to;
      readRows(decode(chunk.subarray(from, to)), rows);
      [bytesRead, lastRow] = [before + chunk.length, lastLine];
    });
  }

  const reader = yield* openUtf8(input, range, source.decoding, start, end);
  try {
    const lines = new LineChunks(reader, range.path, source.dialect.lineSep, { dropsEndMark: true });
    const chunks = source.skipFooter ? withoutFooter(lines, source.skipFooter, source.dialect.lineSep) : lines;
    for (let chunk = yield* chunks.next(); chunk.length > 0; chunk = yield* chunks.next()) {
      if (source.decoding.onInvalid === "error" && !isUtf8(chunk)) {
        if (start + bytesRead === 0) checkStart(chunk, range.path, source.decoding);
        yield* checkStartOf(input, range, source.decoding);
        const line = yield* lineNumber(open, source, start, bytesRead + firstInvalidLine(chunk));
        throw invalidTextError(`Line ${line} of ${range.path}`, "utf-8");
      }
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
      if (unfinished !== "" && !text.includes(source.dialect.quote)) {
        tokenizer.text += text;
        unfinished += text;
        unfinishedBytes += chunk.length;
      } else {
        yield* inBatches(addFolderFields(readRows(unfinished + text)));
        unfinished = tokenizer.text.slice(tokenizer.position);
        unfinishedBytes = Buffer.byteLength(unfinished);
      }
      if (unfinishedBytes > (source.multiLine ? 2 ** 28 : MAX_MULTILINE_ROW_BYTES)) {
        throw new BadRow(
          `opens a quote that is not closed for megabytes. If the field is that long, use { multiLine: true }. ${QUOTE_CURE}`,
        );
      }
    }
    if (unfinished !== "") throw new BadRow(`opens a quote that is never closed. ${QUOTE_CURE}`);
  } catch (error) {
    if (!(error instanceof BadRow)) throw error;
    // Counted back from the end of what has been read.
    const linesSince = countLines(Buffer.from(tokenizer.text.slice(tokenizer.rowStart)), source.dialect.lineSep);
    const line = (yield* lineNumber(open, source, start, bytesRead)) - linesSince;
    throw new HibanaError(`Line ${line} of ${range.path} ${error.message}`);
  } finally {
    reader.close();
  }
  if (end === range.size && tokenizer.reset(lastRow).next()) refuseFooter(tokenizer.row, range.path, source);
  if (guesses) yield [{ columns: guesses.map(guess => guess.evidence), emptyRows } satisfies RangeEvidence];
}
