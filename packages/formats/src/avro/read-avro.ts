// A range has the blocks that follow the markers which begin in it.

import { HibanaError } from "#base";
import type { AvroSource, ListedFile } from "#plan";
import { structOf } from "#schema";
import { expandsAtOnce } from "../binary/block-codecs.ts";
import { ByteWindow, findMarker } from "../binary/byte-window.ts";
import { MAX_BATCH_RECORDS, type OpenRange, type Reading, type Waiting, wait } from "../reading.ts";
import { folderFieldAdder } from "../table/folder-columns.ts";
import { BLOCK_START, damageError, type Header, MARKER_BYTES, readHeader } from "./container.ts";
import { rowTypeOf } from "./file-schema.ts";
import { type Fit, fitOf, placeOf } from "./fit.ts";
import { recordWire, skippedWire, type WireType } from "./wire.ts";

/** Two longs at their longest. */
const BLOCK_START_BYTES = 20;

export const readsAtOnce = (file: ListedFile): boolean => expandsAtOnce(file, readHeader);

interface Block {
  count: number;
  bytes: Buffer;
  /** What it takes in the file. */
  length: number;
}

/** Only for what a decoder throws. A failure to fetch the bytes may pass, and must not be taken for damage. */
const asDamage = (error: unknown, path: string): HibanaError =>
  error instanceof HibanaError ? error : damageError(path, (error as Error).message);

function* expand({ codec }: Header, stored: Buffer, path: string): Waiting<Buffer> {
  try {
    return yield* wait(codec.expand(stored));
  } catch (error) {
    throw asDamage(error, path);
  }
}

function* readBlock(window: ByteWindow, header: Header, path: string): Waiting<Block> {
  yield* window.need(BLOCK_START_BYTES);
  const { value, offset } = BLOCK_START.decode(window.buffer.subarray(window.position, window.end));
  if (offset < 0) throw damageError(path, "it is cut short");
  const { f0: count, f1: size } = value;
  if (![count, size].every(number => Number.isSafeInteger(number) && number >= 0))
    throw damageError(path, "a length is wrong");
  window.take(offset);
  if (!(yield* window.need(size + MARKER_BYTES))) throw damageError(path, "it is cut short");
  const stored = window.take(size);
  if (!window.take(MARKER_BYTES).equals(header.marker))
    throw damageError(path, "a block does not end in the file's marker");
  return { count, bytes: yield* expand(header, stored, path), length: offset + size + MARKER_BYTES };
}

function* batchesOf({ count, bytes }: Block, wire: WireType, fit: Fit, path: string): Generator<unknown[]> {
  let position = 0;
  try {
    for (let done = 0; done < count; done += MAX_BATCH_RECORDS) {
      const rows = new Array(Math.min(count - done, MAX_BATCH_RECORDS));
      for (let index = 0; index < rows.length; index++) {
        const { value, offset } = wire.decode(bytes, position);
        if (offset < 0) throw damageError(path, "a block is shorter than its records");
        position = offset;
        rows[index] = fit(value);
      }
      yield rows;
    }
  } catch (error) {
    throw asDamage(error, path);
  }
  if (position !== bytes.length) throw damageError(path, "a block is longer than its records");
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
      const block = yield* readBlock(window, header, range.path);
      left -= block.length;
      task.countBytes(block.length);
      for (const rows of batchesOf(block, wire, fit, range.path)) yield addFolderFields(rows);
    }
  } finally {
    window.close();
  }
}
