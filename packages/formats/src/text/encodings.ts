// Text in any encoding, as UTF-8. As on the web, a byte order mark decides, and else the encoding that was given.
import { createRequire } from "node:module";
import type { TextDecoding } from "#plan";
import type { ByteReader } from "#storage";

const require = createRequire(import.meta.url);

export const MARK_BYTES = 3;

const DECODED_BYTES = 2 ** 16;

/** The encoding that a file's first bytes name, if they do. No mark is ASCII, so most files load nothing. */
export const markedEncoding = (head: Uint8Array): string | undefined =>
  head[0] > 127 ? (require("@exodus/bytes/encoding-lite.js").getBOMEncoding(head) ?? undefined) : undefined;

/** Gives `first`, and then what `reader` does. */
export function startingWith(first: Buffer, reader: ByteReader): ByteReader {
  let rest = first;
  return {
    read(buffer, offset) {
      if (rest.length === 0) return reader.read(buffer, offset);
      const count = rest.copy(buffer, offset);
      rest = rest.subarray(count);
      return count;
    },
    close: () => reader.close(),
  };
}

/** It waits only where `reader` does. */
export function transcoded(reader: ByteReader, decoding: TextDecoding, invalidText: () => Error): ByteReader {
  const decoder = new TextDecoder(decoding.encoding, { fatal: decoding.onInvalid === "error", ignoreBOM: true });
  const bytes = Buffer.allocUnsafe(DECODED_BYTES);
  let text = Buffer.alloc(0);
  let hasEnded = false;
  const decode = (count: number): void => {
    hasEnded = count === 0;
    try {
      text = Buffer.from(decoder.decode(bytes.subarray(0, count), { stream: !hasEnded }));
    } catch {
      throw invalidText();
    }
  };
  const read: ByteReader["read"] = (buffer, offset) => {
    while (text.length === 0 && !hasEnded) {
      const count = reader.read(bytes, 0);
      if (typeof count !== "number") return count.then(decode).then(() => read(buffer, offset));
      decode(count);
    }
    const count = text.copy(buffer, offset);
    text = text.subarray(count);
    return count;
  };
  return { read, close: () => reader.close() };
}
