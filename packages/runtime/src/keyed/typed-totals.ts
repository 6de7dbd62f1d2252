// Totals that are a fixed arrangement of numbers live in one array, where compiled code merges them. No object is made
// for a value or a total, and the collector has nothing to trace.
import type { CompiledTotals, SinkPlan } from "#compiler";
import {
  CACHED_WORDS,
  type ClassRegistry,
  codecOf,
  KEY_BATCH,
  KEY_LOOPS,
  type KeyTable,
  type NumberTree,
  type Reader,
  type TreeCodec,
  treeReader,
  widthOf,
} from "#records";

export interface TypedFolding extends CompiledTotals {
  plan: SinkPlan & { kind: "combine"; tree: NumberTree };
}

export const IN_ORDER: Int32Array = Int32Array.from({ length: KEY_BATCH }, (_, index) => index);
const firsts = new Int32Array(KEY_BATCH + 1);
const others = new Int32Array(KEY_BATCH + 1);

export class TypedTotals {
  readonly folding: TypedFolding;
  /** The values of the staged keys, and then the rows of those keys. */
  readonly numbers: Float64Array;
  readonly rows: Int32Array;
  totals: Float64Array = new Float64Array(0);
  /** How many it has been given itself. */
  pairs = 0;
  /** The memory of the totals. */
  #words: Int32Array = new Int32Array(0);
  readonly #table: KeyTable;
  readonly #bound: unknown[][];
  readonly #width: number;
  readonly #valueWidth: number;
  readonly #codec: TreeCodec;
  readonly #valueCodec: TreeCodec;

  /** `bound` has this task's values for the folding's `start`, and then for its `merge`. */
  constructor(table: KeyTable, folding: TypedFolding, bound: unknown[][], classes: ClassRegistry) {
    this.folding = folding;
    this.rows = table.rows;
    this.#table = table;
    this.#bound = bound;
    this.#width = widthOf(folding.total);
    this.#valueWidth = widthOf(folding.plan.tree);
    this.#codec = codecOf(folding.total, classes);
    this.#valueCodec = codecOf(folding.plan.tree, classes);
    this.numbers = new Float64Array(KEY_BATCH * this.#valueWidth);
  }

  /** Takes over the totals so far and the values of the staged keys, unless one has another arrangement. */
  adopt(totals: unknown[], values: unknown[]): boolean {
    this.#reserve();
    this.pairs = -values.length;
    return (
      totals.every((total, row) => this.#codec.pack(total, this.totals, row * this.#width) >= 0) &&
      values.every((value, index) => this.#valueCodec.pack(value, this.numbers, index * this.#valueWidth) >= 0)
    );
  }

  /** Puts a value where that of the next staged key belongs, unless it has another arrangement. */
  put(value: unknown): boolean {
    return this.#valueCodec.pack(value, this.numbers, this.#table.staged * this.#valueWidth) >= 0;
  }

  #reserve(): void {
    const needed = this.#table.size * this.#width;
    if (needed <= this.totals.length) return;
    const larger = new Float64Array(2 * needed);
    larger.set(this.totals);
    this.totals = larger;
    this.#words = new Int32Array(larger.buffer);
  }

  /** Merges the staged values, each key's in their order. */
  flush(): void {
    const { rows, folding } = this;
    const { staged, size } = this.#table;
    this.#table.resolve(true);
    this.pairs += staged;
    const added = this.#table.size - size;
    this.#reserve();
    if (2 * size * this.#width > CACHED_WORDS) KEY_LOOPS.warm(this.#words, rows, staged, 0, 2 * this.#width);
    if (added > 0) {
      KEY_LOOPS.separateFirsts(rows, staged, size, firsts, others);
      folding.start.run(firsts, this.#bound[0], this, 0, added);
    }
    folding.merge.run(added > 0 ? others : IN_ORDER, this.#bound[1], this, 0, staged - added);
  }

  total(row: number): unknown {
    return this.#codec.unpack(this.totals, row * this.#width);
  }

  reader(at: number): Reader {
    return treeReader(this.folding.total, at);
  }

  from(row: number): Float64Array {
    return this.totals.subarray(row * this.#width);
  }
}
