import { constants, isUtf8 } from "node:buffer";
import { HibanaError } from "#base";
import type { TextDecoding } from "#plan";
import { fill, type OpenRange, type Reading, readBytes, type Waiting } from "./reading.ts";
import { countLines } from "./text/line-chunks.ts";
import { firstInvalidLine } from "./text/split-lines.ts";
import { checkStart, invalidTextError, openUtf8 } from "./text/utf8.ts";

const MAX_BINARY_BYTES = 2 ** 31 - 1;

export function* wholeText({ input, range, task }: OpenRange, decoding: TextDecoding): Waiting<string> {
  const reader = yield* openUtf8(input, range, decoding, 0, range.size);
  let bytes = Buffer.alloc(0);
  try {
    // The size of a compressed file says little about that of its text.
    let filled = 0;
    for (let size = range.size + 1; filled === bytes.length; size *= 4) {
      if (Math.max(filled, range.size) >= constants.MAX_STRING_LENGTH) {
        throw new HibanaError(`${range.path} has over 512 MB of text, which no string can hold. Read it by lines.`);
      }
      bytes = Buffer.concat([bytes], Math.min(size, constants.MAX_STRING_LENGTH));
      filled = yield* fill(reader, bytes, filled);
    }
    bytes = bytes.subarray(0, filled);
  } finally {
    reader.close();
  }
  task.countBytes(bytes.length);
  const start = checkStart(bytes, range.path, decoding);
  if (decoding.onInvalid === "error" && !isUtf8(bytes)) {
    const line = countLines(bytes.subarray(0, firstInvalidLine(bytes))) + 1;
    throw invalidTextError(`Line ${line} of ${range.path}`, "utf-8");
  }
  return bytes.toString("utf8", start);
}

export function* readWholeText(open: OpenRange, decoding: TextDecoding): Reading {
  yield [[open.range.path, yield* wholeText(open, decoding)]];
}

export function* wholeBytes({ input, range, task }: OpenRange): Waiting<Buffer> {
  if (range.size > MAX_BINARY_BYTES) {
    throw new HibanaError(`${range.path} has over 2 GB, too much for one record. Read it with sc.binaryRecords.`);
  }
  task.countBytes(range.size);
  return yield* readBytes(input, 0, range.size);
}

export function* readBinaryFile(open: OpenRange): Reading {
  yield [[open.range.path, yield* wholeBytes(open)]];
}
