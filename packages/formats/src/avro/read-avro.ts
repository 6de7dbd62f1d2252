// A range has the blocks that follow the markers which begin in it.

import { HibanaError } from "#base";
import type { AvroSource, FileRange } from "#plan";
import { structOf } from "#schema";
import { LOCAL_ACCESS } from "#storage";
import { ByteWindow, findMarker } from "../binary/byte-window.ts";
import { MAX_BATCH_RECORDS, type OpenRange, type Reading, type Waiting, wait } from "../reading.ts";
import { folderFieldAdder } from "../table/folder-columns.ts";
import { BLOCK_START, damageError, type Header, MARKER_BYTES, readHeader } from "./container.ts";
import { rowTypeOf } from "./file-schema.ts";
import { fitOf, placeOf } from "./fit.ts";
import { recordWire, skippedWire } from "./wire.ts";

/** Two longs at their longest. */
const BLOCK_START_BYTES = 20;

/** Whether the codec of a local file is synchronous. A fault in its header is left for the reading to report. */
export function readsAtOnce(file: FileRange): boolean {
  const input = LOCAL_ACCESS.open(file);
  try {
    return !(readHeader(input, file).next().value as Header).codec.waits;
  } catch {
    return true;
  } finally {
    input.close();
  }
}

/** `length` is what it takes in the file. */
function* readBlock(
  window: ByteWindow,
  { marker, codec }: Header,
): Waiting<{ count: number; bytes: Buffer; length: number }> {
  yield* window.need(BLOCK_START_BYTES);
  const { value, offset } = BLOCK_START.decode(window.buffer.subarray(window.position, window.end));
  if (offset < 0) throw new Error("it is cut short");
  const { f0: count, f1: size } = value;
  if (![count, size].every(number => Number.isSafeInteger(number) && number >= 0)) throw new Error("a length is wrong");
  window.take(offset);
  if (!(yield* window.need(size + MARKER_BYTES))) throw new Error("it is cut short");
  const stored = window.take(size);
  if (!window.take(MARKER_BYTES).equals(marker)) throw new Error("a block does not end in the file's marker");
  return { count, bytes: yield* wait(codec.expand(stored)), length: offset + size + MARKER_BYTES };
}

export function* readAvro(open: OpenRange, { columns, folderColumns }: AvroSource): Reading {
  const { input, range, task } = open;
  const header = yield* readHeader(input, range);
  const stored = rowTypeOf(header, range.path);
  const wanted = new Set(columns.map(({ name }) => placeOf(name, stored.type.fields)));
  const wire = recordWire(stored.parts!.map((part, place) => (wanted.has(place) ? part.wire : skippedWire(part.wire))));
  const fit = fitOf(stored, structOf(columns), range.path);
  const addFolderFields = folderFieldAdder(folderColumns, range, true);

  const edge = (position: number): Waiting<number> =>
    findMarker(open, header.marker, Math.max(position, header.end - MARKER_BYTES));
  const [start, end] = [yield* edge(range.start), yield* edge(range.end)].map(at =>
    Math.min(at + MARKER_BYTES, range.size),
  );
  if (start === end) return;
  const window = new ByteWindow(input.range(start, end));
  try {
    for (let left = end - start; left > 0; ) {
      const { count, bytes, length } = yield* readBlock(window, header);
      left -= length;
      task.countBytes(length);
      let position = 0;
      for (let done = 0; done < count; done += MAX_BATCH_RECORDS) {
        const rows = new Array(Math.min(count - done, MAX_BATCH_RECORDS));
        for (let index = 0; index < rows.length; index++) {
          const { value, offset } = wire.decode(bytes, position);
          if (offset < 0) throw new Error("a block is shorter than its records");
          position = offset;
          rows[index] = fit(value);
        }
        yield addFolderFields(rows);
      }
      if (position !== bytes.length) throw new Error("a block is longer than its records");
    }
  } catch (error) {
    task.signal.throwIfAborted();
    throw error instanceof HibanaError ? error : damageError(range.path, (error as Error).message);
  } finally {
    window.close();
  }
}
