// One piece of memory that holds all the frames of an input, and then those of the next. Frames are read where they lie
// in it. Copies on the heap would live long enough for the collector to move them, and each would begin in cold memory.
import type { Stored } from "./stored.ts";

/** The next input is seldom quite the same size. Meanwhile the room after the frames is free for any use. */
const HEADROOM = 1.25;

let spare: WeakRef<Buffer> | undefined;

/** The same frames, each of which stays valid until `release`. They can be read once. */
export class Arena implements Stored {
  readonly bytes: number;
  readonly memory: Buffer;
  readonly #input: Stored;

  constructor(input: Stored) {
    this.#input = input;
    this.bytes = input.bytes;
    const kept = spare?.deref();
    spare = undefined;
    this.memory = kept && kept.length >= this.bytes ? kept : Buffer.allocUnsafeSlow(Math.ceil(this.bytes * HEADROOM));
  }

  read<T>(use: (frame: Buffer) => T): IterableIterator<T> {
    let end = 0;
    return this.#input.read(frame => {
      this.memory.set(frame, end);
      return use(this.memory.subarray(end, (end += frame.length)));
    });
  }

  release(): void {
    spare = new WeakRef(this.memory);
  }
}
