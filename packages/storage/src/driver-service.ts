// The driver's end of `driverAccess`. It serves only the files that a source has listed, and writes only into the
// staging folders of saves that are running.
import fs from "node:fs/promises";
import { HibanaError } from "#base";
import { type ListedFile, STORED_NAME } from "#plan";
import { PIECE_BYTES, type ReadCall, type WriteCall } from "./driver-access.ts";
import { explained } from "./errors.ts";
import { LOCAL_ACCESS } from "./local-access.ts";
import { baseName, parentOf } from "./paths.ts";

const isOffset = (value: number): boolean => Number.isSafeInteger(value) && value >= 0;

export class DriverFileService {
  readonly #readable = new Set<string>();
  readonly #stagingFolders = new Set<string>();

  allowReading(file: ListedFile): void {
    this.#readable.add(file.path);
  }

  /** Gives the function that ends the leave. */
  allowWriting(staging: string): () => void {
    this.#stagingFolders.add(staging);
    return () => this.#stagingFolders.delete(staging);
  }

  read({ file, start, end }: ReadCall): Uint8Array {
    if (!this.#readable.has(file.path) || !isOffset(start) || !isOffset(end - start) || end - start > PIECE_BYTES) {
      throw new HibanaError(`A task asked the driver for bytes of ${file.path} that are no input of this application.`);
    }
    const input = LOCAL_ACCESS.open(file);
    try {
      const reader = input.range(start, end);
      const bytes = Buffer.allocUnsafeSlow(end - start);
      for (let filled = 0; filled < bytes.length; ) filled += reader.read(bytes, filled) as number;
      return bytes;
    } finally {
      input.close();
    }
  }

  /** Each piece opens the file anew, so that a task that dies leaves nothing open. */
  async write({ path, position, bytes }: WriteCall): Promise<void> {
    if (!this.#stagingFolders.has(parentOf(path)) || !STORED_NAME.test(baseName(path)) || !isOffset(position)) {
      throw new HibanaError(`A task asked the driver to write ${path}, which belongs to no running save.`);
    }
    try {
      const file = await fs.open(path, fs.constants.O_WRONLY | fs.constants.O_CREAT);
      try {
        for (let done = 0; done < bytes.length; ) {
          done += (await file.write(bytes, done, bytes.length - done, position + done)).bytesWritten;
        }
      } finally {
        await file.close();
      }
    } catch (error) {
      throw explained(error, "write", path);
    }
  }
}
