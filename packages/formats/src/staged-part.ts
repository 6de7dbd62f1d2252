import type { StagedPart } from "#plan";
import { baseName, createStaged, type OutputFile } from "#storage";
import type { FileTask, PartWriter, RecordWriter } from "./task.ts";

/** What is done to a file's bytes as a whole. */
interface Wrapping {
  compression: "none" | "gzip";
  encoding?: string;
}

export const gzipExtension = ({ compression }: Wrapping): string => (compression === "gzip" ? ".gz" : "");

/** Whether hibana or Spark named the file. They write nothing but rows and their header, however those may look. */
export const isCsvPart = (path: string): boolean => /^part-\d{5}.*\.csv(\.\w+)?$/.test(baseName(path));

/** Gives the function that puts a format's encoding, and then its compression, before a file. */
export async function outputWrapper({ compression, encoding }: Wrapping): Promise<(file: OutputFile) => OutputFile> {
  const gzip = compression === "gzip" ? await import("./gzip-output.ts") : undefined;
  const encode = encoding === undefined ? undefined : (await import("./text/encoded-output.ts")).encoderOf(encoding);
  return file => {
    const output = gzip?.gzipped(file) ?? file;
    return encode?.(output) ?? output;
  };
}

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

/** A part that is sent on as its records are written. */
export async function streamedPart(
  sink: Wrapping & { staging: string },
  task: FileTask,
  name: string,
  makeWriter: (output: OutputFile) => RecordWriter,
): Promise<PartWriter> {
  const wrap = await outputWrapper(sink);
  const { part, output: file } = await stagePart(sink.staging, task, name);
  const output = wrap(file);
  const writer = makeWriter(output);
  return {
    write: writer.write,
    writeFlat: writer.writeFlat,
    direct: writer.direct,
    async close() {
      await writer.finish();
      await output.close();
      return { parts: [part], ...writer.report?.() };
    },
    abort: output.abort,
  };
}
