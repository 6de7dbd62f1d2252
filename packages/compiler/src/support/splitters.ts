// Each call of `split` in a compiled loop has a splitter, which finds the pieces without making them. Piece `i` runs
// from `ends[i] + width of the separator` up to `ends[i + 1]`. Each gives the number of pieces, or -1 for too many.
import type { Chunk } from "./chunk.ts";

/** The most items that a list in a compiled loop can have. A record with more is left to the user's own functions. */
export const MAX_ITEMS: number = 2 ** 16;

export function splitText(ends: Int32Array, view: DataView, start: number, end: number, byte: number): number {
  if (end - start >= MAX_ITEMS) return -1;
  ends[0] = start - 1;
  let count = 1;
  // Whether a byte is the separator is as good as random, so the loop has no branch on it.
  for (let at = start; at < end; at++) {
    ends[count] = at;
    count += ((view.getUint8(at) ^ byte) - 1) >>> 31;
  }
  ends[count] = end;
  return count;
}

/** For the inside of a quoted field, whose quotes all come in pairs. It is faster than `replaceAll`. */
export function withSingleQuotes(text: string, quote: string): string {
  let single = "";
  let from = 0;
  for (let at = text.indexOf(quote); at >= 0; at = text.indexOf(quote, from)) {
    single += text.slice(from, at + 1);
    from = at + 2;
  }
  return single + text.slice(from);
}

export function splitString(ends: Int32Array, text: string, separator: string): number {
  ends[0] = 0 - separator.length;
  let count = 1;
  for (let at = text.indexOf(separator); at >= 0; at = text.indexOf(separator, at + separator.length)) {
    if (count === MAX_ITEMS) return -1;
    ends[count++] = at;
  }
  ends[count] = text.length;
  return count;
}

/** Follows the chunk's list of a separator's places, since the ranges that one call splits come in order. */
export class ChunkSplitter {
  readonly #chunk: Chunk;
  readonly #byte: number;
  #generation = -1;
  #next = -1;

  constructor(chunk: Chunk, byte: number) {
    this.#chunk = chunk;
    this.#byte = byte;
  }

  split(ends: Int32Array, places: Int32Array, start: number, end: number): number {
    if (this.#generation !== this.#chunk.generation) this.#begin();
    let next = this.#next;
    if (next < 0 || end - start >= MAX_ITEMS) return splitText(ends, this.#chunk.view, start, end, this.#byte);
    while (places[next - 1] >= start) next--;
    while (places[next] < start) next++;
    ends[0] = start - 1;
    let count = 1;
    for (let place = places[next]; place < end; place = places[++next]) ends[count++] = place;
    ends[count] = end;
    this.#next = next;
    return count;
  }

  #begin(): void {
    this.#generation = this.#chunk.generation;
    this.#next = this.#chunk.placesOf(this.#byte);
  }
}

/** The same for lines of CSV whose quotes all close. It joins again the pieces that a quoted separator has cut. */
export class QuotedSplitter {
  readonly #chunk: Chunk;
  readonly #splitter: ChunkSplitter;
  readonly #quote: number;
  readonly #allowsDoubled: boolean;
  #generation = -1;
  #next = -1;

  constructor(chunk: Chunk, separator: number, quote: number, allowsDoubled: boolean) {
    this.#chunk = chunk;
    this.#splitter = new ChunkSplitter(chunk, separator);
    this.#quote = quote;
    this.#allowsDoubled = allowsDoubled;
  }

  /** A piece keeps its quotes. Also gives -1 if a lone quote does not end its piece. */
  split(ends: Int32Array, places: Int32Array, start: number, end: number): number {
    if (this.#generation !== this.#chunk.generation) {
      this.#generation = this.#chunk.generation;
      this.#next = this.#chunk.placesOf(this.#quote);
    }
    const pieces = this.#splitter.split(ends, places, start, end);
    let next = this.#next;
    if (next < 0 || pieces < 0) return -1;
    while (places[next - 1] >= start) next--;
    while (places[next] < start) next++;
    let [kept, piece] = [1, 1];
    for (; places[next] < end; next += 2) {
      const closing = places[next + 1];
      while (ends[piece] < places[next]) ends[kept++] = ends[piece++];
      while (ends[piece] < closing) piece++;
      if (ends[piece] !== closing + 1 && !(this.#allowsDoubled && places[next + 2] === closing + 1)) return -1;
    }
    this.#next = next;
    if (kept === piece) return pieces;
    while (piece <= pieces) ends[kept++] = ends[piece++];
    return kept - 1;
  }
}
