import v8 from "node:v8";

/**
 * A daemon's heap is small, and V8 counts the buffers that pass through it towards the heap's growth. Left to itself it
 * collects the whole heap for every 10 MB or so that is relayed, which is half of the daemon's work. This lets the heap
 * grow fourfold between full collections, so that the cheap ones free those buffers first. More gains little speed, and
 * leaves a busy executor holding tens of megabytes of garbage.
 */
export function tuneHeapForTransfers(): void {
  v8.setFlagsFromString("--heap-growing-percent=300");
}
