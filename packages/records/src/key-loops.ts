// The loops over a batch of keys in which a table spends its time. Each is short, and has no call and no branch that
// depends on a key, so that the processor runs many turns at once and their cache misses overlap.
import { compileTemplate, unrolled } from "./compile.ts";
import { HEAD_WORDS } from "./key-batch.ts";

/** How many keys are looked up together. */
export const KEY_BATCH = 256;

/** While an array fits the processor's cache, there are no misses to overlap. */
export const CACHED_WORDS: number = 32 * 1024;

interface KeyLoops {
  /** Brings `words[(indexes[i] >>> shift) * stride]` into the cache. It reads `indexes` up to a multiple of eight. */
  warm(words: Int32Array, indexes: Int32Array, count: number, shift: number, stride: number): void;
  /** Gives each key the row at its first slot. Lists in `missed` those that are not there, and gives their number. */
  findAtFirstSlots(
    batch: { count: number; hashes: Int32Array; heads: Int32Array },
    entries: Int32Array,
    shift: number,
    rows: Int32Array,
    missed: Int32Array,
  ): number;
  /** For keys that all index `rowsOfInts`. */
  findInts(heads: Int32Array, from: number, to: number, rowsOfInts: Int32Array, rows: Int32Array): void;
  /** The same, but new keys get rows from `size` on. Gives the next free row. */
  insertInts(
    heads: Int32Array,
    from: number,
    to: number,
    rowsOfInts: Int32Array,
    rows: Int32Array,
    places: Int32Array,
    size: number,
  ): number;
  /** Lists the keys that were given rows from `size` on, each at its first appearance, apart from the others. */
  separateFirsts(rows: Int32Array, count: number, size: number, firsts: Int32Array, others: Int32Array): void;
}

const EIGHT_READS = Array.from({ length: 8 }, (_, k) => `words[Math.imul(indexes[i + ${k}] >>> shift, stride)]`);

const SOURCE = `
  // Storing what was read keeps the reads from being optimised away.
  const touched = new Int32Array(1);

  function warm(words, indexes, count, shift, stride) {
    let bits = 0;
    for (let i = 0; i < count; i += 8) bits ^= ${EIGHT_READS.join(" ^ ")};
    touched[0] = bits;
  }

  function findAtFirstSlots({ count, hashes, heads }, entries, shift, rows, missed) {
    let left = 0;
    ${unrolled(
      ["i", "0", "count"],
      `const at = (hashes[i] >>> shift) << 2, head = i << 2;
      const differences =
        (entries[at] ^ heads[head]) | (entries[at | 1] ^ heads[head | 1]) | (entries[at | 2] ^ heads[head | 2]);
      rows[i] = entries[at | ${HEAD_WORDS}] - 1;
      missed[left] = i;
      left = (left + ((differences | (0 - differences)) >>> 31)) | 0;`,
    )}
    return left;
  }

  function findInts(heads, from, to, rowsOfInts, rows) {
    ${unrolled(["i", "from", "to"], `rows[i] = rowsOfInts[heads[i << 2] >>> 8] - 1;`)}
  }

  function insertInts(heads, from, to, rowsOfInts, rows, places, size) {
    ${unrolled(
      ["i", "from", "to"],
      `const int = heads[i << 2] >>> 8, known = rowsOfInts[int], isNew = (known - 1) >>> 31;
      places[size] = ~int;
      size = (size + isNew) | 0;
      rows[i] = (rowsOfInts[int] = known | (size & (0 - isNew))) - 1;`,
    )}
    return size;
  }

  function separateFirsts(rows, count, size, firsts, others) {
    let seen = 0;
    ${unrolled(
      ["i", "0", "count"],
      `firsts[seen] = others[(i - seen) | 0] = i;
      seen = (seen + (((rows[i] ^ (size + seen)) - 1) >>> 31)) | 0;`,
    )}
  }

  return { warm, findAtFirstSlots, findInts, insertInts, separateFirsts };`;

export const KEY_LOOPS: KeyLoops = compileTemplate("keys", SOURCE, {});
