// A SequenceFile is a header and then records, or blocks of them, with the file's own sync marker here and there.
// A range reads what follows the markers that begin in it.

import { HibanaError } from "#base";
import type { ListedFile } from "#plan";
import type { InputFile } from "#storage";
import { type BlockCodec, expandsAtOnce } from "../binary/block-codecs.ts";
import { ByteWindow, findMarker } from "../binary/byte-window.ts";
import { refuseRandomised } from "../decoding.ts";
import {
  inBatches,
  MAX_BATCH_RECORDS,
  type OpenRange,
  type Reading,
  readBytes,
  type Waiting,
  wait,
} from "../reading.ts";
import { BLOCK_CODECS } from "./codecs.ts";
import {
  type Bytes,
  MalformedError,
  readVint,
  SYNC_BYTES,
  SYNC_ESCAPE,
  vintBytes,
  WRITABLES,
  type Writable,
} from "./writables.ts";

const FIRST_HEADER_BYTES = 4096;

interface Header {
  key: Writable;
  value: Writable;
  codec?: BlockCodec;
  hasBlocks: boolean;
  /** With the escape before it. */
  marker: Buffer;
  end: number;
}

/** Throws a RangeError if the header goes on past `bytes`. */
function parseHeader(bytes: Buffer, path: string): Header {
  if (bytes.toString("latin1", 0, 4) !== "SEQ\x06") {
    throw new HibanaError(`${path} is not a SequenceFile of version 6. Check the path, and what wrote the file.`);
  }
  let position = 4;
  const text = (): string => {
    const start = position + vintBytes(bytes.readInt8(position));
    return bytes.toString("utf8", start, (position = start + readVint(bytes, position)));
  };
  const names = [text(), text()];
  const [isCompressed, hasBlocks] = [bytes.readUInt8(position++) !== 0, bytes.readUInt8(position++) !== 0];
  const codecName = isCompressed ? text() : "";
  const metadataEntries = bytes.readInt32BE(position);
  position += 4;
  for (let i = 0; i < 2 * metadataEntries; i++) text();
  const end = position + SYNC_BYTES;
  if (end > bytes.length) throw new RangeError("the header is cut short");

  const [key, value] = names.map(name => {
    const writable = Object.values(WRITABLES).find(({ className }) => className === name);
    if (writable) return writable;
    throw new HibanaError(
      `${path} holds ${name}, which hibana cannot read. Have Spark save it as Parquet, or with plain keys and values.`,
    );
  });
  const codec = BLOCK_CODECS.get(codecName.split(".").at(-1)!);
  if (isCompressed && !codec) {
    throw new HibanaError(
      `${path} is compressed with ${codecName}. Save it with one of ${[...BLOCK_CODECS.keys()].join(", ")}.`,
    );
  }
  return {
    key,
    value,
    codec,
    hasBlocks,
    marker: Buffer.concat([Buffer.alloc(4, 0xff), bytes.subarray(position, end)]),
    end,
  };
}

function* readHeader(input: InputFile, file: ListedFile): Waiting<Header> {
  for (let size = FIRST_HEADER_BYTES; ; size *= 16) {
    try {
      return parseHeader(yield* readBytes(input, 0, Math.min(size, file.size)), file.path);
    } catch (error) {
      if (!(error instanceof RangeError) || size >= Math.min(file.size, 2 ** 24)) throw error;
    }
  }
}

export const readsAtOnce = (file: ListedFile): boolean => expandsAtOnce(file, readHeader);

function* nextMarker(open: OpenRange, header: Header, position: number): Waiting<number> {
  return position === 0 ? header.end : yield* findMarker(open, header.marker, Math.max(position, header.end));
}

function readValue(type: Writable, source: Bytes, start: number, end: number): unknown {
  if (end > source.buffer.length || (type.size ?? end - start) !== end - start)
    throw new MalformedError("a length is wrong");
  return type.read(source, start, end);
}

function* expand(codec: BlockCodec, bytes: Buffer): Waiting<Buffer> {
  try {
    return yield* wait(codec.expand(bytes));
  } catch (error) {
    throw new MalformedError((error as Error).message);
  }
}

function* demand(window: ByteWindow, count: number): Waiting<void> {
  if (!(yield* window.need(count))) throw new MalformedError("it is cut short");
}

function* takeVint(window: ByteWindow): Waiting<number> {
  yield* demand(window, 1);
  const size = vintBytes(window.buffer.readInt8(window.position));
  yield* demand(window, size);
  return readVint(window.take(size), 0);
}

function* skipMarker(window: ByteWindow, { marker }: Header): Waiting<void> {
  yield* demand(window, marker.length);
  if (!window.take(marker.length).equals(marker)) throw new MalformedError("a sync marker is wrong");
}

function* readBlock(window: ByteWindow, header: Header): Waiting<unknown[]> {
  yield* skipMarker(window, header);
  const count = yield* takeVint(window);
  const sides: unknown[][] = [];
  for (const type of [header.key, header.value]) {
    const sections: Buffer[] = [];
    while (sections.length < 2) {
      const length = yield* takeVint(window);
      yield* demand(window, length);
      sections.push(yield* expand(header.codec!, window.take(length)));
    }
    const [lengths, data] = [sections[0], { buffer: sections[1] }];
    const values: unknown[] = [];
    for (let at = 0, start = 0; values.length < count; at += vintBytes(lengths.readInt8(at))) {
      values.push(readValue(type, data, start, (start += readVint(lengths, at))));
    }
    sides.push(values);
  }
  return sides[0].map((key, i) => [key, sides[1][i]]);
}

/** The records that are whole in the window, up to the next marker. A compressed value is left as its bytes. */
function parseRecords(window: ByteWindow, { key, value, codec }: Header): unknown[][] {
  const { buffer, end } = window;
  const source: Bytes = { buffer };
  const pairs: unknown[][] = [];
  let { position } = window;
  while (position + 8 <= end && pairs.length < MAX_BATCH_RECORDS) {
    const length = buffer.readInt32BE(position);
    const next = position + 8 + length;
    if (length === SYNC_ESCAPE || next > end) break;
    const middle = position + 8 + buffer.readUInt32BE(position + 4);
    if (middle > next) throw new MalformedError("a length is wrong");
    pairs.push([
      readValue(key, source, position + 8, middle),
      codec ? buffer.subarray(middle, next) : readValue(value, source, middle, next),
    ]);
    position = next;
  }
  window.position = position;
  return pairs;
}

function* readRecords(window: ByteWindow, header: Header): Waiting<unknown[]> {
  yield* demand(window, 8);
  const length = window.buffer.readInt32BE(window.position);
  if (length === SYNC_ESCAPE) {
    yield* skipMarker(window, header);
    return [];
  }
  yield* demand(window, 8 + length);
  const pairs = parseRecords(window, header);
  for (const pair of header.codec ? pairs : []) {
    const buffer = yield* expand(header.codec!, pair[1] as Buffer);
    pair[1] = readValue(header.value, { buffer }, 0, buffer.length);
  }
  return pairs;
}

export function* readSequence(open: OpenRange): Reading {
  const { input, range, task } = open;
  let window: ByteWindow | undefined;
  try {
    const header = yield* readHeader(input, range);
    const [start, end] = [yield* nextMarker(open, header, range.start), yield* nextMarker(open, header, range.end)];
    task.countBytes(end - start);
    window = new ByteWindow(input.range(start, end));
    while (yield* window.need(1)) yield* inBatches(yield* (header.hasBlocks ? readBlock : readRecords)(window, header));
  } catch (error) {
    if (!(error instanceof MalformedError || error instanceof RangeError)) throw error;
    refuseRandomised(error, range.path);
    const reason = error instanceof RangeError ? "it is cut short, or a length is wrong" : error.message;
    throw new HibanaError(
      `${range.path} is damaged after byte ${range.start}: ${reason}. Restore it from a copy, or save it again.`,
    );
  } finally {
    window?.close();
  }
}
