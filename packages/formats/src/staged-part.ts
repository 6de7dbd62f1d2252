import type { OutputFormat, StagedPart } from "#plan";
import { baseName, createStaged, type OutputFile } from "#storage";
import type { FileTask } from "./task.ts";

function extensionOf({ format, compression }: OutputFormat): string {
  const gz = compression === "gzip" ? ".gz" : "";
  switch (format) {
    case "text":
    case "object":
      return gz;
    case "json":
    case "csv":
      return `.${format}${gz}`;
    // These two are compressed within.
    case "sequence":
      return "";
    case "parquet":
      return `${compression === "none" || gz ? gz : `.${compression}`}.parquet`;
  }
}

export const partName = (format: OutputFormat, partition: number): string =>
  `part-${String(partition).padStart(5, "0")}${extensionOf(format)}`;

/** Whether hibana or Spark named the file. They write nothing but rows and their header, however those may look. */
export const isCsvPart = (path: string): boolean => /^part-\d{5}.*\.csv(\.\w+)?$/.test(baseName(path));

export const encodingOf = (format: OutputFormat): string | undefined =>
  "encoding" in format ? format.encoding : undefined;

/** Gives the function that puts a format's encoding, and then its compression, before a file. */
export async function outputWrapper(format: OutputFormat): Promise<(file: OutputFile) => OutputFile> {
  const gzip = extensionOf(format).endsWith(".gz") ? await import("./gzip-output.ts") : undefined;
  const encoding = encodingOf(format);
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
