export type Bytes = AsyncIterable<Uint8Array> | Iterable<Uint8Array>;

/** How many times in a row a download may break off without giving a byte. */
const MAX_STALLS = 3;

/**
 * Resumes where it broke off, as a connection does when a slow task leaves it idle. `fetchFrom` gives the bytes from
 * a position up to `end`.
 */
export async function* download(
  start: number,
  end: number,
  fetchFrom: (position: number) => Promise<Bytes>,
): AsyncGenerator<Uint8Array> {
  for (let position = start, stalls = 0; position < end; ) {
    const body = await fetchFrom(position);
    try {
      for await (const chunk of body) {
        position += chunk.length;
        if (position > end) break;
        stalls = 0;
        yield chunk;
      }
      if (position !== end) throw new Error("the answer has the wrong length");
    } catch (error) {
      if (++stalls > MAX_STALLS || position > end) throw error;
    }
  }
}
