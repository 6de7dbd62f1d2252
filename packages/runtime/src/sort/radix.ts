const INSERTION_ROWS = 48;

/** Sorts ranges of `order` by one 32-bit word for each row, keeping the order of rows with equal words. */
export class WordSorter {
  /** The rows, in the order found so far. */
  readonly order: Int32Array;
  /** By place in `order`. A sort disturbs only its own range, so a caller can go on to refine runs of ties. */
  readonly #words: Uint32Array;
  readonly #spareOrder: Int32Array;
  readonly #spareWords: Uint32Array;
  readonly #counts = new Int32Array(1 << 11);

  constructor(rows: number) {
    this.order = new Int32Array(rows);
    for (let row = 0; row < rows; row++) this.order[row] = row;
    this.#words = new Uint32Array(rows);
    this.#spareOrder = new Int32Array(rows);
    this.#spareWords = new Uint32Array(rows);
  }

  /** Sorts by `wordOf[row] ^ flip`, then calls `onTie` for each run of two or more rows with equal words. */
  sort(
    start: number,
    end: number,
    wordOf: Uint32Array,
    flip: number,
    onTie?: (start: number, end: number) => void,
  ): void {
    const { order } = this;
    const words = this.#words;
    const first = wordOf[order[start]];
    let differing = 0;
    for (let i = start; i < end; i++) {
      const word = wordOf[order[i]];
      differing |= word ^ first;
      words[i] = word ^ flip;
    }
    if (end - start <= INSERTION_ROWS) this.#insertionSort(start, end);
    else this.#radixSort(start, end, differing);
    for (let run = start, i = start + 1; onTie && run < end; i++) {
      if (i < end && words[i] === words[run]) continue;
      if (i - run > 1) onTie(run, i);
      run = i;
    }
  }

  #insertionSort(start: number, end: number): void {
    const { order } = this;
    const words = this.#words;
    for (let i = start + 1; i < end; i++) {
      const word = words[i];
      const row = order[i];
      let to = i;
      for (; to > start && words[to - 1] > word; to--) {
        words[to] = words[to - 1];
        order[to] = order[to - 1];
      }
      words[to] = word;
      order[to] = row;
    }
  }

  /** Least digit first, passing over digits in which no two words differ. */
  #radixSort(start: number, end: number, differing: number): void {
    const bits = end - start < 2048 ? 8 : 11;
    const mask = (1 << bits) - 1;
    const counts = this.#counts;
    let [words, order, toWords, toOrder] = [this.#words, this.order, this.#spareWords, this.#spareOrder];
    for (let shift = 0; shift < 32; shift += bits) {
      if (((differing >>> shift) & mask) === 0) continue;
      counts.fill(0, 0, mask + 1);
      for (let i = start; i < end; i++) counts[(words[i] >>> shift) & mask]++;
      for (let digit = 0, next = start; digit <= mask; digit++) {
        const count = counts[digit];
        counts[digit] = next;
        next += count;
      }
      for (let i = start; i < end; i++) {
        const to = counts[(words[i] >>> shift) & mask]++;
        toWords[to] = words[i];
        toOrder[to] = order[i];
      }
      [words, order, toWords, toOrder] = [toWords, toOrder, words, order];
    }
    if (order === this.order) return;
    this.#words.set(words.subarray(start, end), start);
    this.order.set(order.subarray(start, end), start);
  }
}
