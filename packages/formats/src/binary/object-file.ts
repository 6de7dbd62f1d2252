// An object file holds the engine's own frames, and an index so that it can be split. Numbers are little-endian.
//
//   "hibanaOF" | u32 version | u32 zero | frames… | u64 zero | f64 offset of each frame… | f64 offset of the zero | "hibanaOF"
import { HibanaError } from "#base";
import type { ObjectSource } from "#plan";
import { type ClassRegistry, DamagedBlockError, decodeRecords, frameRows, RecordEncoder } from "#records";
import type { OutputFile } from "#storage";
import { inBatches, type OpenRange, type Reading, readBytes, type Waiting } from "../reading.ts";
import type { RecordWriter } from "../task.ts";
import { ByteWindow } from "./byte-window.ts";
import { classesToRead, classesToWrite } from "./class-names.ts";

const MAGIC = "hibanaOF";
const OBJECT_FILE_VERSION = 1;
const HEADER_BYTES = 16;
const FOOTER_BYTES = 16;

export function objectWriter(classes: ClassRegistry, output: OutputFile): RecordWriter {
  const header = Buffer.alloc(HEADER_BYTES);
  header.writeUInt32LE(OBJECT_FILE_VERSION, header.write(MAGIC));
  let backlog = output.write(header);
  let position = HEADER_BYTES;
  const offsets: number[] = [];
  const used = new Set<string>();
  const encoder = new RecordEncoder(classesToWrite(classes, used), frame => {
    offsets.push(position);
    position += frame.length;
    direct.records += frameRows(frame);
    backlog = output.write(frame);
  });
  const direct = { encoder, records: 0 };
  return {
    direct: output.writesAtOnce ? direct : undefined,
    write(record) {
      encoder.add(record);
      const waiting = backlog;
      backlog = undefined;
      return waiting;
    },
    async finish() {
      encoder.flush();
      await backlog;
      const index = Buffer.alloc(8 * offsets.length + 8 + FOOTER_BYTES);
      for (const [i, offset] of [...offsets, position].entries()) index.writeDoubleLE(offset, 8 + 8 * i);
      index.write(MAGIC, index.length - MAGIC.length);
      await output.write(index);
    },
    report: () => ({ classes: [...used] }),
  };
}

function checkHeader(header: Buffer, path: string): void {
  if (header.length < HEADER_BYTES || header.toString("latin1", 0, MAGIC.length) !== MAGIC) {
    throw new HibanaError(
      `${path} is not an object file that hibana wrote. Spark's own hold Java or Python objects: pass data between the two as Parquet.`,
    );
  }
  if (header.readUInt32LE(MAGIC.length) > OBJECT_FILE_VERSION) {
    throw new HibanaError(`${path} was written by a later version of hibana. Upgrade to read it.`);
  }
}

/** Where the frames that begin in the range start and end. */
function* framesInRange({ input, range }: OpenRange): Waiting<[number, number]> {
  checkHeader(yield* readBytes(input, 0, Math.min(HEADER_BYTES, range.size)), range.path);
  const footer = yield* readBytes(input, range.size - FOOTER_BYTES, range.size);
  const indexStart = footer.readDoubleLE(0) + 8;
  const isInside = Number.isInteger(indexStart) && indexStart > HEADER_BYTES && indexStart <= range.size - FOOTER_BYTES;
  if (footer.toString("latin1", 8) !== MAGIC || !isInside) throw new DamagedBlockError("its end is missing");
  const index = yield* readBytes(input, indexStart, range.size - MAGIC.length);
  const offsets = Array.from({ length: index.length / 8 }, (_, i) => index.readDoubleLE(8 * i));
  if (
    !offsets.every(
      (offset, i) => Number.isInteger(offset) && (i === 0 ? offset === HEADER_BYTES : offset > offsets[i - 1]),
    )
  ) {
    throw new DamagedBlockError("its index is wrong");
  }
  const edge = (position: number): number => offsets.find(offset => offset >= position) ?? offsets.at(-1)!;
  return [edge(range.start), edge(range.end)];
}

function* readFrames(open: OpenRange, classes: ClassRegistry): Reading {
  const { range, task } = open;
  // A whole file is read in one pass, as a compressed one must be.
  const isWhole = range.start === 0 && range.end === range.size;
  const [start, end] = isWhole ? [0, range.size] : yield* framesInRange(open);
  const window = yield* ByteWindow.open(open, start, end);
  try {
    if (isWhole) checkHeader(window.take((yield* window.need(HEADER_BYTES)) ? HEADER_BYTES : 0), range.path);
    let frames = 0;
    for (; (yield* window.need(4)) && window.buffer.readUInt32LE(window.position) !== 0; frames++) {
      const length = window.buffer.readUInt32LE(window.position);
      if (!(yield* window.need(length))) throw new DamagedBlockError("it is cut short");
      task.countBytes(length);
      yield* inBatches(decodeRecords(window.take(length), classes));
    }
    const rest = isWhole ? 8 + 8 * frames + FOOTER_BYTES : 0;
    if ((yield* window.need(rest + 1)) || window.available !== rest) throw new DamagedBlockError("its end is wrong");
  } finally {
    window.close();
  }
}

export function* readObjects(open: OpenRange, source: ObjectSource): Reading {
  const { task, range } = open;
  const offered = source.classes ? (task.revive(source.classes) as object[]) : [];
  const classes = source.isCheckpoint
    ? classesToWrite(task.classes, new Set())
    : classesToRead(task.classes, offered, range.path);
  try {
    yield* readFrames(open, classes);
  } catch (error) {
    if (!(error instanceof DamagedBlockError)) throw error;
    throw new HibanaError(`${range.path} is damaged: ${error.message}. Restore it from a copy, or save it again.`);
  }
}
