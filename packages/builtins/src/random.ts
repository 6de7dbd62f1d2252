// Spark's seeded numbers. Each partition has a xorshift generator of its own, which its rows use in turn. A step of it is
// linear in the bits of its state, so any row's place can be reached from the start by a few matrices.
import { strict } from "./builtin.ts";
import { murmur3 } from "./hashes.ts";

type State = [high: number, low: number];
/** What each of the state's 64 bits becomes, lowest first. */
type Matrix = State[];

function stepped([high, low]: State): State {
  high ^= (high << 21) | (low >>> 11);
  low ^= low << 21;
  low ^= high >>> 3;
  return [high ^ ((high << 4) | (low >>> 28)), low ^ (low << 4)];
}

function times(matrix: Matrix, state: State): State {
  let [high, low] = [0, 0];
  for (let bit = 0; bit < 64; bit++) {
    if (((state[bit < 32 ? 1 : 0] >>> bit) & 1) === 0) continue;
    high ^= matrix[bit][0];
    low ^= matrix[bit][1];
  }
  return [high, low];
}

const jumps: Matrix[] = [];

/** The matrix for 2 ** power steps. */
const jump = (power: number): Matrix =>
  (jumps[power] ??=
    power === 0
      ? Array.from({ length: 64 }, (_, bit) => stepped(bit < 32 ? [0, 1 << bit] : [1 << bit, 0]))
      : jump(power - 1).map(column => times(jump(power - 1), column)));

function firstState(seed: bigint): State {
  const bytes = Buffer.alloc(8);
  bytes.writeBigInt64BE(BigInt.asIntN(64, seed));
  const low = murmur3(0x3c074a61, bytes);
  return [murmur3(low, bytes), low];
}

type Long = number | bigint;

class Generator {
  #seed?: Long;
  #partition = 0;
  #steps = 0;
  #state: State = [0, 0];

  /** Goes to a row, if each takes `width` steps. Rows mostly come in order, and then it is there already. */
  seek(seed: Long, partition: number, row: number, width: number): void {
    const wanted = row * width;
    if (seed !== this.#seed || partition !== this.#partition || wanted < this.#steps) {
      [this.#seed, this.#partition, this.#steps] = [seed, partition, 0];
      this.#state = firstState(BigInt(seed) + BigInt(partition));
    }
    for (let left = wanted - this.#steps, power = 0; left > 0; left = Math.floor(left / 2), power++)
      if (left % 2 === 1) this.#state = times(jump(power), this.#state);
    this.#steps = wanted;
  }

  nextInt(): number {
    this.#steps++;
    this.#state = stepped(this.#state);
    return this.#state[1];
  }
}

/** From 0 up to 1. */
export function randomShare(): (seed: Long, partition: number, row: number) => number {
  const generator = new Generator();
  return (seed, partition, row) => {
    generator.seek(seed, partition, row, 2);
    return ((generator.nextInt() & (2 ** 26 - 1)) * 2 ** 27 + (generator.nextInt() & (2 ** 27 - 1))) / 2 ** 53;
  };
}

const CHARACTERS = "0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";

export function randomText(): (seed: Long, partition: number, row: number, length: number) => string | null {
  const generator = new Generator();
  return strict((seed: Long, partition: number, row: number, length: number) => {
    generator.seek(seed, partition, row, length);
    return Array.from({ length }, () => CHARACTERS[Math.abs(generator.nextInt() % CHARACTERS.length)]).join("");
  });
}
