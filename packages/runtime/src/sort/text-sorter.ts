import { WordSorter } from "./radix.ts";
import type { Texts } from "./texts.ts";

const WORD_BYTES = 4;

/** The rows in the order of their strings, which are sorted four bytes at a time for as long as they tie. */
export function sortTexts({ ranges, view }: Texts, ascending: boolean): Int32Array {
  const rows = ranges.length / 2;
  const sorter = new WordSorter(rows);
  const { order } = sorter;
  const words = new Uint32Array(rows);
  const flip = ascending ? 0 : -1;

  /** Gives false if all the strings have ended before `offset`. One that has ended is padded with zeros. */
  function readWords(start: number, end: number, offset: number): boolean {
    let longest = 0;
    for (let i = start; i < end; i++) {
      const row = order[i];
      const at = ranges[2 * row] + offset;
      const left = ranges[2 * row + 1] - at;
      if (left >= WORD_BYTES) words[row] = view.getInt32(at);
      else words[row] = left > 0 ? view.getInt32(at) & ~(-1 >>> (8 * left)) : 0;
      longest = Math.max(longest, left);
    }
    return longest > 0;
  }

  /** Strings that tie to their ends differ only in trailing NULs. */
  function sortByLength(start: number, end: number): void {
    for (let i = start; i < end; i++) words[order[i]] = ranges[2 * order[i] + 1] - ranges[2 * order[i]];
    sorter.sort(start, end, words, flip);
  }

  // A stack of its own, as long keys may tie for longer than calls can nest.
  const ties = rows > 1 ? [0, rows, 0] : [];
  let offset = 0;
  const onTie = (start: number, end: number): void => void ties.push(start, end, offset + WORD_BYTES);
  while (ties.length > 0) {
    offset = ties.pop()!;
    const end = ties.pop()!;
    const start = ties.pop()!;
    if (readWords(start, end, offset)) sorter.sort(start, end, words, flip, onTie);
    else sortByLength(start, end);
  }
  return order;
}
