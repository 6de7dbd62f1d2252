// The buffers through which a chunk is read or written are freed only by a garbage collection. A compiled loop makes too
// little garbage to cause one, so they would pile up until V8 collected the whole heap, which costs a hundred times more.

const VECTORS_PER_SWEEP = 256;

let vectors = 0;

/** To be called after each chunk. */
export function sweepAfter(count: number): void {
  if ((vectors += count) < VECTORS_PER_SWEEP) return;
  vectors = 0;
  globalThis.gc?.({ type: "minor" });
}
