// Between Node's streams and the readers and writers of files.
import { once } from "node:events";
import { PassThrough, type Readable } from "node:stream";
import type { ByteReader, InputFile, OutputFile } from "./file-system.ts";

const CHUNK_BYTES = 2 ** 18;
const OUTPUT_QUEUE_BYTES = 2 ** 22;

export function readerOf(chunks: AsyncIterable<Uint8Array>): ByteReader {
  const iterator = chunks[Symbol.asyncIterator]();
  let rest: Uint8Array = new Uint8Array(0);
  const read = (buffer: Buffer, offset: number): number | Promise<number> => {
    if (rest.length === 0) {
      return iterator.next().then(({ done, value }) => {
        if (done) return 0;
        rest = value;
        return read(buffer, offset);
      });
    }
    const count = Math.min(rest.length, buffer.length - offset);
    buffer.set(rest.subarray(0, count), offset);
    rest = rest.subarray(count);
    return count;
  };
  return { read, close: () => void iterator.return?.().catch(() => {}) };
}

/** Closes the reader when it ends, or when the caller stops early. */
export async function* chunksOf(reader: ByteReader, chunkBytes: number = CHUNK_BYTES): AsyncGenerator<Buffer> {
  try {
    for (let buffer = Buffer.allocUnsafe(chunkBytes); ; ) {
      const count = await reader.read(buffer, 0);
      if (count === 0) return;
      yield buffer.subarray(0, count);
      buffer = count < buffer.length ? buffer.subarray(count) : Buffer.allocUnsafe(chunkBytes);
    }
  } finally {
    reader.close();
  }
}

/** A file elsewhere, whose every request checks the version. `fetch` is never asked for an empty range. */
export function remoteInput(fetch: (start: number, end: number) => AsyncIterable<Uint8Array>): InputFile {
  return {
    range: (start, end) => (start < end ? readerOf(fetch(start, end)) : { read: () => 0, close() {} }),
    verify() {},
    close() {},
  };
}

/** A file that is written by `consume`, which reads the bytes as a stream. */
export function streamedOutput(consume: (body: Readable) => Promise<void>): OutputFile {
  const body = new PassThrough({ highWaterMark: OUTPUT_QUEUE_BYTES });
  body.on("error", () => {});
  const consumed = consume(body);
  const settled = consumed.catch(() => void body.destroy());
  let drained: Promise<void> | undefined;
  return {
    write(bytes) {
      if (body.destroyed) return consumed;
      if (body.write(bytes)) return;
      // If the stream breaks, the consumer's own error says why.
      drained ??= new Promise<void>((resolve, reject) => {
        const closed = (): void => void consumed.then(resolve, reject);
        body.once("close", closed);
        once(body, "drain").then(() => {
          body.off("close", closed);
          drained = undefined;
          resolve();
        }, closed);
      });
      return drained;
    },
    close() {
      body.end();
      return consumed;
    },
    abort() {
      body.destroy(new Error("The write was abandoned."));
      return settled;
    },
  };
}
