import { isUtf8 } from "node:buffer";
import type { HibanaError } from "#base";
import type { LineFormat, TextDecoding } from "#plan";
import { inBatches, type OpenRange, type Reading } from "../reading.ts";
import { ByteLines } from "./byte-lines.ts";
import { CHUNK_BYTES, countLines, LineChunks, linesBefore, nextLineStart } from "./line-chunks.ts";
import { firstInvalidLine, splitLines, splitLinesAt } from "./split-lines.ts";
import { checkStart, checkStartOf, invalidTextError, isPlain, openUtf8 } from "./utf8.ts";

/** Thrown by whatever parses a chunk. The reader finds out which line of the file it was. */
export class BadLine extends Error {
  /** Counts from 0 within the chunk. */
  readonly index: number;
  readonly explain: (place: string) => HibanaError;

  constructor(index: number, explain: (place: string) => HibanaError) {
    super();
    this.index = index;
    this.explain = explain;
  }
}

export interface LineParser {
  /** Gives the records of a chunk's lines, which it has added to `records` if it has a format. */
  parse(lines: string[], records: unknown[]): unknown[];
  /** With one, a compiled loop may read the ordinary lines by itself. */
  format?: LineFormat;
}

function byteLines(chunk: Buffer, parser?: LineParser): ByteLines {
  if (!parser) return new ByteLines(chunk);
  return new ByteLines(chunk, parser.format, (from, to, records) => {
    try {
      parser.parse(splitLines(chunk.subarray(from, to)), records);
    } catch (error) {
      throw error instanceof BadLine
        ? new BadLine(countLines(chunk.subarray(0, from)) + error.index, error.explain)
        : error;
    }
  });
}

function* readBetween(open: OpenRange, decoding: TextDecoding, from: number, to: number, parser?: LineParser): Reading {
  const { input, range, task } = open;
  const start = yield* nextLineStart(input, range, from);
  if (start >= to) return;
  const end = yield* nextLineStart(input, range, to);
  const reader = yield* openUtf8(input, range, decoding, start, end);
  let linesRead = 0;
  try {
    const chunks = new LineChunks(reader, range.path, decoding.lineSep, { dropsEndMark: parser !== undefined });
    let chunk = yield* chunks.next();
    if (start === 0) chunk = chunk.subarray(checkStart(chunk, range.path, decoding));
    for (; chunk.length > 0; chunk = yield* chunks.next()) {
      if (decoding.onInvalid === "error" && !isUtf8(chunk)) {
        const index = countLines(chunk.subarray(0, firstInvalidLine(chunk)), decoding.lineSep);
        throw new BadLine(index, place => invalidTextError(place, "utf-8"));
      }
      task.countBytes(chunk.length);
      if (open.takesByteLines && !decoding.lineSep && (!parser || parser.format)) {
        const batch = byteLines(chunk, parser);
        yield batch as never;
        if (batch.failure) throw batch.failure.error;
        linesRead += batch.count ?? countLines(chunk);
        continue;
      }
      const lines = decoding.lineSep ? splitLinesAt(chunk, decoding.lineSep) : splitLines(chunk);
      const records = parser?.parse(lines, []) ?? lines;
      linesRead += lines.length;
      yield* open.keepOneIn > 1 ? [records] : inBatches(records);
    }
  } catch (error) {
    if (!(error instanceof BadLine)) throw error;
    yield* checkStartOf(input, range, decoding);
    const line = (yield* linesBefore(input, range, start)) + linesRead + error.index + 1;
    throw error.explain(`Line ${line} of ${range.path}`);
  } finally {
    reader.close();
  }
}

/** Reads the lines that begin in a range, or a sample of them. */
export function* readLines(open: OpenRange, decoding: TextDecoding, parser?: LineParser): Reading {
  const { range, input, keepOneIn } = open;
  if (keepOneIn === 1 || !input.localPath || !isPlain(range, decoding) || decoding.lineSep) {
    return yield* readBetween({ ...open, keepOneIn: 1 }, decoding, range.start, range.end, parser);
  }
  // Shorter than a chunk, so that the line that runs over its end still comes in the same batch.
  const pieceBytes = (CHUNK_BYTES * 3) / 4;
  const pieces = Math.ceil((range.end - range.start) / pieceBytes);
  const kept = Math.floor(Math.min(keepOneIn, pieces) / 2);
  for (let piece = 0; piece < pieces; piece++) {
    const from = range.start + piece * pieceBytes;
    if (piece % keepOneIn !== kept) yield [];
    else yield* readBetween(open, decoding, from, Math.min(from + pieceBytes, range.end), parser);
  }
}
