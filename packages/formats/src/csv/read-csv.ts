import { isAscii, isUtf8, transcode } from "node:buffer";
import { HibanaError } from "#base";
import type { CsvSource } from "#plan";
import { rowFromValues } from "#records";
import { type DataType, fieldParser, TypeGuess, typeName } from "#schema";
import { inBatches, type OpenRange, type Reading, type Waiting } from "../reading.ts";
import { BAD_ROW_CURE, countBadRow } from "../table/bad-rows.ts";
import { folderFieldAdder } from "../table/folder-columns.ts";
import { countLines, LineChunks, linesBefore } from "../text/line-chunks.ts";
import { firstInvalidLine } from "../text/split-lines.ts";
import { checkStart, checkStartOf, invalidTextError, openUtf8 } from "../text/utf8.ts";
import { dataStart, nextRowStart } from "./row-boundaries.ts";
import { CsvTokenizer, MAX_MULTILINE_ROW_BYTES } from "./tokenizer.ts";

/** Says what is wrong with the tokenizer's latest row. */
class BadRow extends Error {}

const QUOTE_CURE = String.raw`Check how the file is quoted: { escape: "\\" } reads \" as a quote, and { quote: "" } gives quotes no meaning.`;

const lineEndsIn = (text: string): number => countLines(Buffer.from(text));

const decode = (bytes: Buffer): string =>
  isAscii(bytes)
    ? bytes.toString("latin1")
    : isUtf8(bytes)
      ? transcode(bytes, "utf8", "utf16le").toString("utf16le")
      : bytes.toString();

/** A row with another number of fields than the table has columns, or with stray text. */
function shapeProblem(tokenizer: CsvTokenizer, { columns, allowsRagged, hasHeader }: CsvSource): string | undefined {
  const { count, fields } = tokenizer;
  if (tokenizer.hasStrayText) return `has text after a closing quote. ${QUOTE_CURE}`;
  if (allowsRagged && fields.slice(columns.length, count).every(field => field === "")) return undefined;
  const cure = fields.slice(0, count).some(field => /^ +"/.test(field))
    ? "A space stands before a quote: read it with { ignoreLeadingWhiteSpace: true }."
    : "Check sep, and if a title stands above the table, pass over its lines with skipRows.";
  return `has ${count} ${count === 1 ? "field" : "fields"}, but ${hasHeader ? "the header" : "the table"} has ${columns.length}. ${cure}`;
}

/** Gives a function that makes a record of the tokenizer's latest row, or nothing if the row is dropped. */
function rowReader(
  { task }: OpenRange,
  source: CsvSource,
  tokenizer: CsvTokenizer,
  guesses?: TypeGuess[],
): () => unknown {
  const { columns, syntax, badRows } = source;
  const { fields } = tokenizer;
  const parsers = columns.map(({ type }) => (type.kind === "string" ? undefined : fieldParser(type, syntax)));
  const makeRow = rowFromValues(columns.map(column => column.name));
  const values: unknown[] = columns.map(() => null);
  const typeProblem = (name: string, type: DataType, text: string): string =>
    `has ${JSON.stringify(text.slice(0, 100))} in the column ${name}, which is no ${typeName(type)}. ` +
    (text.toLowerCase() === name.toLowerCase()
      ? "If that line names the columns, set { header: true }."
      : "Check the schema.");

  return () => {
    const { count } = tokenizer;
    let problem = count !== columns.length || tokenizer.hasStrayText ? shapeProblem(tokenizer, source) : undefined;
    for (let i = 0; i < columns.length; i++) {
      const text = i < count ? fields[i] : "";
      const parse = parsers[i];
      const value = text.length === 0 || text === syntax.nullValue ? null : parse ? parse(text) : text;
      if (value === undefined) problem ??= typeProblem(columns[i].name, columns[i].type, text);
      values[i] = value ?? null;
    }
    if (problem !== undefined) {
      if (badRows.mode === "FAILFAST") throw new BadRow(`${problem} ${BAD_ROW_CURE}`);
      if (!guesses) countBadRow(task, badRows);
      if (badRows.mode === "DROPMALFORMED") return undefined;
    }
    if (!guesses) return makeRow(values);
    for (let i = 0; i < guesses.length; i++) if (values[i] !== null) guesses[i].see(values[i] as string);
    return undefined;
  };
}

function checkHeader(tokenizer: CsvTokenizer, { headerNames }: CsvSource): void {
  const names = tokenizer.fields.slice(0, tokenizer.count);
  if (!headerNames || JSON.stringify(names).toLowerCase() === JSON.stringify(headerNames).toLowerCase()) return;
  throw new BadRow(
    `has the header (${names.join(", ")}), but the first file has (${headerNames.join(", ")}). ` +
      "Read the files separately, or take columns by position with { enforceSchema: true }.",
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
    const chunks = new LineChunks(reader, open.range.path);
    let line = (yield* linesBefore(open.input, open.range, start)) + 1;
    for (let left = offset; left > 0; ) {
      const chunk = (yield* chunks.next()).subarray(0, left);
      line += countLines(chunk);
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
  const guesses = source.infersTypes ? source.columns.map(() => new TypeGuess(source.syntax)) : undefined;
  const readRow = rowReader(open, source, tokenizer, guesses);
  const addFolderFields = folderFieldAdder(source.folderColumns, range);
  let linesToSkip = start === 0 ? source.skipRows : 0;
  let needsHeader = start === 0 && source.hasHeader;
  let bytesRead = 0;
  // The text of a row whose quotes are still open.
  let unfinished = "";
  let unfinishedBytes = 0;

  function readRows(text: string): unknown[] {
    tokenizer.reset(text);
    for (; linesToSkip > 0 && tokenizer.position < text.length; linesToSkip--) tokenizer.skipLine();
    if (needsHeader && tokenizer.next()) {
      needsHeader = false;
      checkHeader(tokenizer, source);
    }
    const rows: unknown[] = [];
    while (tokenizer.next()) {
      const row = readRow();
      if (row !== undefined) rows.push(row);
    }
    return rows;
  }

  const reader = yield* openUtf8(input, range, source.decoding, start, end);
  try {
    const chunks = new LineChunks(reader, range.path);
    for (let chunk = yield* chunks.next(); chunk.length > 0; chunk = yield* chunks.next()) {
      if (source.decoding.onInvalid === "error" && !isUtf8(chunk)) {
        if (start + bytesRead === 0) checkStart(chunk, range.path, source.decoding);
        yield* checkStartOf(input, range, source.decoding);
        const line = yield* lineNumber(open, source, start, bytesRead + firstInvalidLine(chunk));
        throw invalidTextError(`Line ${line} of ${range.path}`, "utf-8");
      }
      const text = decode(chunk.subarray(start + bytesRead === 0 ? checkStart(chunk, range.path, source.decoding) : 0));
      bytesRead += chunk.length;
      task.countBytes(chunk.length);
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
    const line =
      (yield* lineNumber(open, source, start, bytesRead)) - lineEndsIn(tokenizer.text.slice(tokenizer.rowStart));
    throw new HibanaError(`Line ${line} of ${range.path} ${error.message}`);
  } finally {
    reader.close();
  }
  if (guesses) yield [guesses.map(guess => guess.type)];
}
