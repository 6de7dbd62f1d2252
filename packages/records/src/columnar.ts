// How a compiled loop reads rows without making them: a tree of readers, over a list of arrays and the like.
// The tree is known when the loop is compiled, and the list comes with each batch.

/** Bytes that are Latin-1 characters. `TEXT_PADDING` more can be read after any range of them. */
export interface TextSource {
  readonly view: DataView;
  slice(start: number, end: number): string;
}

export const TEXT_PADDING = 12;

/** What a table's keys look like, as far as their bytes can be read in place. */
export type KeyReader =
  | { kind: "int" | "text" }
  | { kind: "tuple"; items: KeyReader[] }
  | { kind: "object"; tag: number; names: string[]; items: KeyReader[] };

/** Gives the value at a row. `at` is the index in the data of what it reads. */
export type Reader =
  | { kind: "none" | "null" }
  /** An array with an item for each row. */
  | { kind: "int" | "double" | "boolean" | "date" | "item"; at: number }
  /** A `StringReader`. It is read as a `text` unless some of its strings are not Latin-1. */
  | { kind: "text" | "string"; at: number }
  /** A `TextRanges`. */
  | { kind: "ranges"; at: number }
  /** Anything whose method `at` makes a row's value. */
  | { kind: "decoded"; at: number }
  /** One of the `width` numbers that each row has in an array. */
  | { kind: "strided"; at: number; width: number; offset: number }
  /** An array of the item's row for each row. In an `optional` one, -1 is null and -2 undefined. */
  | { kind: "picked" | "optional"; at: number; item: Reader }
  /** An array of where each row's items begin. */
  | { kind: "list" | "set"; at: number; item: Reader }
  | { kind: "tuple"; items: Reader[] }
  | { kind: "object"; names: string[]; items: Reader[]; classId?: string }
  /** The row is a frame's number and then `rowBits` bits of a row in it. The item's data has an entry for each frame. */
  | { kind: "stored"; rowBits: number; item: Reader }
  /** A `KeyRows`. */
  | { kind: "key"; at: number; like: KeyReader | undefined };

export interface Columnar {
  reader: Reader;
  data: unknown[];
}
