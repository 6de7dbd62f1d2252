import { pipeline, Readable } from "node:stream";
import type { Gunzip, Inflate } from "node:zlib";

/** zlib stops without a word at the end of a deflate stream, or at a zero after a gzip member, so the rest is checked. */
export async function* inflateAll(
  zlib: Gunzip | Inflate,
  chunks: AsyncIterable<Uint8Array>,
): AsyncGenerator<Uint8Array> {
  let lastNonZero = -1;
  async function* watched(): AsyncGenerator<Uint8Array> {
    let position = 0;
    for await (const chunk of chunks) {
      const last = chunk.findLastIndex(byte => byte !== 0);
      if (last >= 0) lastNonZero = position + last;
      position += chunk.length;
      yield chunk;
    }
  }
  const input = watched();
  // With no `return`, the pipeline cannot close the input when zlib ends.
  const lent = { [Symbol.asyncIterator]: () => ({ next: () => input.next() }) };
  try {
    yield* pipeline(Readable.from(lent), zlib, () => {});
    while (lastNonZero < zlib.bytesWritten && !(await input.next()).done);
    if (lastNonZero >= zlib.bytesWritten) throw new Error(`more data follows its end at byte ${zlib.bytesWritten}`);
  } finally {
    await input.return(undefined);
  }
}
