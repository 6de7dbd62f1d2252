// V8 ends the process when its heap is full, and encoded records say little of the room that they take as objects. So
// results are decoded a frame at a time, with a look at the heap in between.
import v8 from "node:v8";
import vm from "node:vm";
import { formatBytes, formatCount, HibanaError } from "#base";
import { type ClassRegistry, frameRows, framesIn, openFrame } from "#records";

const MB = 2 ** 20;
/** Past this share of the heap, garbage is collected to see how much is really held. */
const ALARM_SHARE = 0.92;
/** Above this share, V8 gives up after a few collections that free little. */
const FULL_SHARE = 0.8;
/** The heap's stated limit includes a young generation of up to this size, where results do not stay. */
const YOUNG_BYTES = 192 * MB;
/** Results smaller than this, in bytes and words for their rows, cannot be what fills a heap. */
const LOOK_EVERY_BYTES = 32 * 1024;
/** V8 cannot grow an array much past this. */
const MAX_ARRAY_LENGTH = 110_000_000;
const MAX_MAP_SIZE = 2 ** 24;
/** What growing takes at once, for each item that is there already. */
const ARRAY_GROWTH_BYTES = 12;
const MAP_GROWTH_BYTES = 56;

const CURE = "Stream the records with toLocalIterator(), save them to files, or take fewer";

let collector: (() => void) | undefined;

export function collectGarbage(): void {
  if (!collector) {
    v8.setFlagsFromString("--expose-gc");
    collector = vm.runInNewContext("gc");
  }
  collector!();
}

function limitBytes(): number {
  const flags = [process.env.NODE_OPTIONS, ...process.execArgv].join(" ");
  const givenMb = Number([...flags.matchAll(/--max[-_]old[-_]space[-_]size[= ](\d+)/g)].at(-1)?.[1]);
  const stated = v8.getHeapStatistics().heap_size_limit;
  return givenMb > 0 ? Math.min(givenMb * MB, stated) : stated - Math.min(YOUNG_BYTES, stated / 3);
}

const usedBytes = (): number => v8.getHeapStatistics().used_heap_size;

/** Builds an action's results on the driver, and refuses those that would not fit in its heap. */
export class HeapGuard {
  readonly #action: string;
  #limitBytes = 0;
  #records = 0;
  #unseenBytes = 0;
  /** The heap's size when it was first looked at, and the encoded bytes that have been decoded since. */
  #first: { usedBytes: number; encodedBytes: number } | undefined;

  constructor(action: string) {
    this.#action = action;
  }

  /** The records of all the parts, in one array. */
  decode<T>(parts: Uint8Array[], classes: ClassRegistry): T[] {
    const frames = parts.flatMap(framesIn);
    if (frames.reduce((sum, frame) => sum + frameRows(frame), 0) > MAX_ARRAY_LENGTH) throw this.#tooMany("an array");
    const records: T[] = [];
    for (const encoded of frames) {
      this.#unseenBytes += encoded.length + 8 * frameRows(encoded);
      if (this.#unseenBytes >= LOOK_EVERY_BYTES) this.#look(records.length * ARRAY_GROWTH_BYTES, encoded.length);
      const frame = openFrame(encoded, classes, false);
      for (let row = 0; row < frame.length; row++) records.push(frame.at(row) as T);
      this.#records += frame.length;
      if (this.#first) this.#first.encodedBytes += encoded.length;
    }
    return records;
  }

  /** To be called before each `set` on a Map of this size. Its table doubles at each power of two. */
  beforeSet(size: number, key: unknown): void {
    if (size === this.#records || size % 4096 !== 0) return;
    if (size >= MAX_MAP_SIZE) throw this.#tooMany("a Map");
    this.#records = size;
    // Keys that are objects have a second table, by their hashes.
    const tables = typeof key === "object" ? 2 : 1;
    this.#look((size & (size - 1)) === 0 ? size * tables * MAP_GROWTH_BYTES : 0, 0);
  }

  #look(growthBytes: number, nextEncodedBytes: number): void {
    this.#unseenBytes = 0;
    this.#limitBytes ||= limitBytes();
    const first = (this.#first ??= { usedBytes: usedBytes(), encodedBytes: 0 });
    const neededShare = (): number => {
      const used = usedBytes();
      // One record may be a whole partition. It is expected to swell as those before it did.
      const swelling = Math.max(0, used - first.usedBytes) / Math.max(first.encodedBytes, LOOK_EVERY_BYTES);
      return (used + growthBytes + swelling * nextEncodedBytes) / this.#limitBytes;
    };
    if (neededShare() < ALARM_SHARE) return;
    collectGarbage();
    if (neededShare() < FULL_SHARE) return;
    throw new HibanaError(
      `The result of ${this.#action} does not fit in the driver's heap of ${formatBytes(this.#limitBytes)}, which was ` +
        `nearly full after ${formatCount(this.#records)} records. ${CURE}, or give the driver a larger heap with ` +
        `NODE_OPTIONS=--max-old-space-size=${Math.round((2 * this.#limitBytes) / MB)}.`,
    );
  }

  #tooMany(container: string): HibanaError {
    return new HibanaError(`The result of ${this.#action} has more records than ${container} can hold. ${CURE}.`);
  }
}
