import { HibanaError } from "#base";
import { codecOf } from "../compression.ts";
import { MAX_BATCH_RECORDS, type OpenRange, type Reading } from "../reading.ts";
import { ByteWindow } from "./byte-window.ts";

export function* readBinaryRecords(open: OpenRange, recordBytes: number): Reading {
  const { range, task } = open;
  const edge = (position: number): number =>
    codecOf(range.path) ? position : Math.min(range.size, Math.ceil(position / recordBytes) * recordBytes);
  const window = yield* ByteWindow.open(open, edge(range.start), edge(range.end));
  try {
    while (yield* window.need(recordBytes)) {
      const length = Math.min(MAX_BATCH_RECORDS, Math.floor(window.available / recordBytes));
      task.countBytes(length * recordBytes);
      yield Array.from({ length }, () => Buffer.from(window.take(recordBytes)));
    }
    if (window.available > 0) {
      throw new HibanaError(
        `${range.path} ends with ${window.available} bytes that are no whole record of ${recordBytes}. ` +
          "Check the record length, and that the file is complete.",
      );
    }
  } finally {
    window.close();
  }
}
