import { type BlockWriter, type ClassRegistry, RecordEncoder } from "#records";
import type { RunningTask } from "../task.ts";
import { type Stored, storedInMemory, storedPart } from "./stored.ts";

/** All the unfinished frames of a partitioned writer take about this much. */
const PARTITIONED_BUFFER_BYTES = 6 * 2 ** 20;
const MIN_FRAME_BYTES = 4096;

/** Writes records into the parts of one block file. A frame goes to the file as it fills, so memory is bounded. */
export class PartitionedWriter {
  readonly #block: BlockWriter;
  readonly #classes: ClassRegistry;
  readonly encoders: (RecordEncoder | undefined)[];

  constructor(block: BlockWriter, parts: number, classes: ClassRegistry) {
    this.#block = block;
    this.#classes = classes;
    this.encoders = new Array(parts).fill(undefined);
  }

  part(index: number): RecordEncoder {
    return this.encoders[index] ?? this.#open(index);
  }

  #open(index: number): RecordEncoder {
    const frameBytes = Math.max(MIN_FRAME_BYTES, PARTITIONED_BUFFER_BYTES / this.encoders.length);
    return (this.encoders[index] = this.#block.encoder(index, this.#classes, frameBytes));
  }

  flush(): void {
    for (const encoder of this.encoders) encoder?.flush();
    this.encoders.fill(undefined);
  }

  finish(): void {
    this.flush();
    this.#block.finish();
  }
}

/** Keeps frames in memory up to a limit, and past it writes them all to the file that `overflow` creates. */
export class FrameBuffer<File extends { writer: BlockWriter }> {
  readonly encoder: RecordEncoder;
  readonly frames: Buffer[] = [];
  file: File | undefined;

  constructor(classes: ClassRegistry, limitBytes: number, overflow: () => File) {
    let bytes = 0;
    this.encoder = new RecordEncoder(classes, frame => {
      this.frames.push(frame);
      if ((bytes += frame.length) <= limitBytes) return;
      this.file ??= overflow();
      for (const held of this.frames.splice(0)) this.file.writer.add(0, held);
    });
  }

  finish(): void {
    this.encoder.flush();
    this.file?.writer.finish();
  }
}

const SPOOL_MEMORY_BYTES = 4 * 2 ** 20;

/** Records set aside, to be read again within the same task. */
export class Spool extends FrameBuffer<{ path: string; writer: BlockWriter }> {
  readonly #task: RunningTask;

  constructor(task: RunningTask, limitBytes: number = SPOOL_MEMORY_BYTES) {
    super(task.classes, limitBytes, () => task.createScratch(1));
    this.#task = task;
  }

  stored(): Stored {
    this.finish();
    return this.file ? storedPart(this.#task, this.file.path, 0) : storedInMemory(this.frames);
  }
}
