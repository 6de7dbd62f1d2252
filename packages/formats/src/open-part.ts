import type { FileSink, StagedPart } from "#plan";
import { createStaged, type OutputFile } from "#storage";
import { toJson } from "./json/stringify.ts";
import type { FileTask, PartWriter } from "./task.ts";
import { lineWriter, toLine } from "./text/write-text.ts";

/** Turns records into the bytes of one file. */
export interface RecordWriter {
  write(record: unknown): void | Promise<void>;
  /** Writes what is still held back. */
  finish(): void | Promise<void>;
}

export const partName = (partition: number): string => `part-${String(partition).padStart(5, "0")}`;

/** Opens the attempt's file number `index`. `part.bytes` grows as it is written. */
export async function stagePart(
  staging: string,
  task: FileTask,
  name: string,
  index = 0,
): Promise<{ part: StagedPart; output: OutputFile }> {
  const part: StagedPart = { staged: `${task.taskId}-${index}`, name, bytes: 0 };
  const file = await createStaged(staging, part.staged, task.callDriver);
  const write = (bytes: Uint8Array): void | Promise<void> => {
    part.bytes += bytes.length;
    return file.write(bytes);
  };
  return { part, output: { ...file, write } };
}

async function writerFor(sink: FileSink, output: OutputFile): Promise<RecordWriter> {
  switch (sink.format) {
    case "text":
      return lineWriter(output, toLine);
    case "json":
      return lineWriter(output, toJson);
    default:
      throw new Error(`No writer for ${sink.format}`);
  }
}

/** Starts the file of one attempt at one partition. Nothing is published until the driver commits its report. */
export async function openPart(sink: FileSink, task: FileTask): Promise<PartWriter> {
  const gzip = sink.compression === "gzip";
  const name = partName(task.partition) + (sink.format === "json" ? ".json" : "") + (gzip ? ".gz" : "");
  const { part, output: file } = await stagePart(sink.staging, task, name);
  const output = gzip ? (await import("./gzip-output.ts")).gzipped(file) : file;
  const writer = await writerFor(sink, output);
  return {
    write: writer.write,
    async close() {
      await writer.finish();
      await output.close();
      return { parts: [part] };
    },
    abort: output.abort,
  };
}
