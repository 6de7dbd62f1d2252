import { checkWellFormed } from "#base";
import type { CarriedColumn } from "#plan";
import type { Field } from "#schema";
import { CHUNK_ROWS, checkRequired, refusalOf } from "./record-chunk.ts";

const CHUNK_BITS = Math.log2(CHUNK_ROWS);
const MAX_HELD_CHUNKS = 16;
const MAX_HELD_CHARACTERS = 2 ** 24;

interface HeldChunk {
  /** By their positions in the input. */
  columns: unknown[][];
  characters: number;
}

/** Leaves the values as DuckDB would have given them back, or refuses them as it would. Gives their total length. */
function checkStrings(column: Field, values: unknown[]): number {
  checkRequired(column, values);
  let characters = 0;
  for (let row = 0; row < values.length; row++) {
    const value = values[row];
    if (typeof value === "string") {
      checkWellFormed(value);
      characters += value.length;
    } else if (value === null || value === undefined) values[row] = null;
    else throw refusalOf(column)(value, column.type);
  }
  return characters;
}

/**
 * Holds the strings that a query gives back unchanged, while their rows' numbers go through it in order. Rows that a
 * filter drops are only known to be gone when a later one comes out. So if too many are held, the input pretends to end,
 * and the query is run again on the rest.
 */
export class CarriedStrings {
  readonly columns: CarriedColumn[];
  readonly #positions: Set<number>;
  readonly #held: HeldChunk[] = [];
  /** That of the first row that is held. */
  #firstNumber = 0;
  #isPaused = false;

  constructor(columns: CarriedColumn[]) {
    this.columns = columns;
    this.#positions = new Set(columns.map(({ position }) => position));
  }

  /** Whether the input must end for now. */
  pauses(): boolean {
    const characters = this.#held.reduce((sum, chunk) => sum + chunk.characters, 0);
    return (this.#isPaused ||= this.#held.length >= MAX_HELD_CHUNKS || characters >= MAX_HELD_CHARACTERS);
  }

  /** To be called when the query has ended. Gives whether it must be run again. */
  resumes(): boolean {
    const wasPaused = this.#isPaused;
    this.#isPaused = false;
    this.#release(this.#held.length);
    return wasPaused;
  }

  /** Takes a chunk of the input, and gives the numbers of its rows. */
  hold(columns: Field[], values: unknown[][]): Float64Array {
    const chunk: HeldChunk = { columns: [], characters: 0 };
    for (const position of this.#positions) {
      chunk.columns[position] = values[position];
      chunk.characters += checkStrings(columns[position], values[position]);
    }
    const first = this.#firstNumber + this.#held.length * CHUNK_ROWS;
    this.#held.push(chunk);
    const numbers = new Float64Array(values[0].length);
    for (let row = 0; row < numbers.length; row++) numbers[row] = first + row;
    return numbers;
  }

  /** Puts the strings in place of the rows' numbers, in a chunk of the output. */
  restore(values: ArrayLike<unknown>[]): void {
    const numbers = values[this.columns[0].output] as Float64Array;
    const first = this.#firstNumber;
    for (const { output, position } of this.columns) {
      const held = this.#held.map(chunk => chunk.columns[position]);
      const strings = new Array(numbers.length);
      for (let row = 0; row < numbers.length; row++) {
        const index = numbers[row] - first;
        strings[row] = held[index >>> CHUNK_BITS][index & (CHUNK_ROWS - 1)];
      }
      values[output] = strings;
    }
    this.#release(Math.floor((numbers[numbers.length - 1] - first) / CHUNK_ROWS));
  }

  #release(chunks: number): void {
    this.#held.splice(0, chunks);
    this.#firstNumber += chunks * CHUNK_ROWS;
  }
}
