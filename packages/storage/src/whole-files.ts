import { buffer } from "node:stream/consumers";
import { ANY_VERSION, type ListedFile } from "#plan";
import type { FileAccess, OutputFile } from "./file-system.ts";
import { chunksOf } from "./streams.ts";

/**
 * For a file whose contents never change, such as a commit of a log. Its version is not checked, since on a disk that
 * does change, just after `writeNew` has made the file, when the draft that is linked to it is removed.
 */
export async function readWhole(files: FileAccess, file: ListedFile, start = 0, end = file.size): Promise<Buffer> {
  const input = files.open({ ...file, version: ANY_VERSION });
  return buffer(chunksOf(input.range(start, end), Math.max(1, end - start))).finally(() => input.close());
}

/** Closes the file once `write` is done, and aborts it if either fails. */
export async function writeWhole(output: OutputFile, write: (output: OutputFile) => unknown): Promise<void> {
  try {
    await write(output);
    await output.close();
  } catch (error) {
    await output.abort();
    throw error;
  }
}
