import type { ClassRegistry } from "./classes.ts";
import type { Frame } from "./frame.ts";
import {
  asBuffer,
  DamagedBlockError,
  frameLength,
  frameRows,
  SectionReader,
  verifyFrame,
  wholeFramesLength,
} from "./frame.ts";
import { openerFor } from "./read-template.ts";

/** Verifies and opens one frame. Unless `keep` is set, it can be read only while `bytes` stay as they are. */
export function openFrame(bytes: Buffer, classes: ClassRegistry, keep: boolean): Frame {
  const sections = new SectionReader(bytes, keep);
  return openerFor(sections.text("utf8"))(frameRows(bytes), sections, classes);
}

/** Cuts bytes into their frames. */
export function framesIn(bytes: Uint8Array): Buffer[] {
  if (wholeFramesLength(bytes) !== bytes.length) throw new DamagedBlockError("the last frame is cut short");
  const buffer = asBuffer(bytes);
  const frames: Buffer[] = [];
  for (let offset = 0; offset < buffer.length; ) {
    const end = offset + frameLength(buffer, offset);
    frames.push(offset === 0 && end === buffer.length ? buffer : buffer.subarray(offset, end));
    offset = end;
  }
  return frames;
}

/** Throws a `DamagedBlockError` unless the bytes are whole, unaltered frames. */
export function checkFrames(bytes: Uint8Array): void {
  for (const frame of framesIn(bytes)) verifyFrame(frame);
}

export function decodeRecords(bytes: Uint8Array, classes: ClassRegistry): unknown[] {
  const records: unknown[] = [];
  for (const encoded of framesIn(bytes)) {
    const frame = openFrame(encoded, classes, false);
    for (let row = 0; row < frame.length; row++) records.push(frame.at(row));
  }
  return records;
}
