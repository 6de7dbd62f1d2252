// The chunk of a text file that compiled loops are reading. There is one for the process, at a fixed address, so that
// V8 can compile that address into them.
import { isAscii } from "node:buffer";
import type { TextSource } from "#records";
import { byteFinder, STRIDE } from "./find-bytes.ts";

export const MAX_CHUNK_BYTES: number = 2 ** 17;

/** How many separators can have their places listed at once. The first is the line feed. */
const MAX_SEPARATORS = 9;

const TEXT_BYTES = MAX_CHUNK_BYTES + 2 * STRIDE;
const LF = 10;
const CR = 13;
/** The bits that are set in the first byte of any character that is not ASCII. */
const LEAD = 0xc0;

/** Ends a list of places. */
const BEYOND = 2 ** 30 - 1;

export class Chunk implements TextSource {
  static #only: Chunk | undefined;

  readonly view: DataView;
  readonly bytes: Buffer;
  /** Holds, for each separator, a -1, its places in order, and a place beyond any. */
  readonly places: Int32Array;
  readonly lineStarts: Int32Array = new Int32Array(MAX_CHUNK_BYTES + 1);
  readonly lineEnds: Int32Array = new Int32Array(MAX_CHUNK_BYTES + 1);
  /** The lines that are not ASCII, in order, and then the number of lines. */
  readonly otherLines: Int32Array = new Int32Array(MAX_CHUNK_BYTES / 2 + 1);
  otherLineCount = 0;
  lines = 0;
  isAscii = true;
  /** Rises with each chunk that is loaded. */
  generation = 0;
  readonly #find: ReturnType<typeof byteFinder>["run"];
  #length = 0;
  #text: string | undefined;
  #separators: number[] = [];

  private constructor() {
    const { run, memory } = byteFinder(TEXT_BYTES * (1 + 4 * MAX_SEPARATORS));
    this.#find = run;
    this.view = new DataView(memory);
    this.bytes = Buffer.from(memory);
    this.places = new Int32Array(memory);
  }

  static get only(): Chunk {
    return (Chunk.#only ??= new Chunk());
  }

  /** Takes whole lines of UTF-8. Gives false for what is left to the plain reader: a huge line, or a lone CR. */
  load(bytes: Buffer): boolean {
    if (bytes.length > MAX_CHUNK_BYTES) return false;
    this.generation++;
    this.bytes.set(bytes);
    this.bytes.fill(0, bytes.length, bytes.length + STRIDE);
    this.#length = bytes.length;
    this.#text = undefined;
    this.#separators = [];
    this.isAscii = isAscii(bytes);
    this.#findLines();
    this.#findOtherLines();
    return !bytes.includes(CR) || this.#trimReturns();
  }

  #findLines(): void {
    const { places, lineStarts, lineEnds } = this;
    const length = this.#length;
    let count = 0;
    for (let next = this.placesOf(LF), start = 0; start < length; next++, count++) {
      const end = Math.min(places[next], length);
      lineStarts[count] = start;
      lineEnds[count] = end;
      start = end + 1;
    }
    this.lines = count;
  }

  #findOtherLines(): void {
    const { places, lineEnds, otherLines } = this;
    let count = 0;
    if (!this.isAscii) {
      for (let next = this.placesOf(LEAD), line = -1; places[next] < BEYOND; next++) {
        if (line >= 0 && places[next] < lineEnds[line]) continue;
        while (lineEnds[++line] <= places[next]);
        otherLines[count++] = line;
      }
    }
    otherLines[count] = this.lines;
    this.otherLineCount = count;
  }

  #trimReturns(): boolean {
    const { places, bytes, lineEnds } = this;
    let line = 0;
    for (let next = this.placesOf(CR); places[next] < BEYOND; next++) {
      const place = places[next];
      if (bytes[place + 1] !== LF) return false;
      while (lineEnds[line] <= place) line++;
      lineEnds[line] = place;
    }
    return true;
  }

  /** Where in `places` the places of an ASCII byte other than 0 begin, or -1 if too many have been asked for. */
  placesOf(byte: number): number {
    const known = this.#separators.indexOf(byte);
    const index = known < 0 ? this.#separators.length : known;
    if (index === MAX_SEPARATORS) return -1;
    const first = TEXT_BYTES / 4 + index * TEXT_BYTES + 1;
    if (known < 0) {
      this.#separators.push(byte);
      this.places[first - 1] = -1;
      this.places[this.#find(0, this.#length, byte, byte === LEAD ? LEAD : 0xff, 4 * first) >> 2] = BEYOND;
    }
    return first;
  }

  /** For a range that is ASCII. */
  slice(start: number, end: number): string {
    return (this.#text ??= this.bytes.toString("latin1", 0, this.#length)).slice(start, end);
  }

  decodedLine(line: number): string {
    return this.bytes.toString("utf8", this.lineStarts[line], this.lineEnds[line]);
  }
}
