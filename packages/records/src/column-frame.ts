// Rows that came as columns from elsewhere, as a frame. They are made one at a time, and by a compiled loop not at all.
import type { Reader, TextSource } from "./columnar.ts";
import type { Frame } from "./frame.ts";
import { rowFromColumns } from "./row-template.ts";

/** Latin-1 strings, anywhere in some bytes. */
export class TextRanges implements TextSource {
  /** The start and the end of each. */
  readonly ranges: Int32Array;
  readonly view: DataView;
  readonly #bytes: Buffer;
  #text: string | undefined;

  /** `bytes` has `TEXT_PADDING` to spare. */
  constructor(ranges: Int32Array, bytes: Buffer) {
    this.ranges = ranges;
    this.#bytes = bytes;
    this.view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  }

  slice(start: number, end: number): string {
    return (this.#text ??= this.#bytes.toString("latin1")).slice(start, end);
  }

  at(row: number): string {
    return this.slice(this.ranges[2 * row], this.ranges[2 * row + 1]);
  }
}

export type FrameColumn =
  | { kind: "int" | "boolean"; values: Int32Array }
  | { kind: "double"; values: Float64Array }
  | { kind: "ranges"; values: TextRanges }
  | { kind: "item"; values: unknown[] };

interface Layout {
  layout: string;
  reader: Reader;
  open(data: unknown[]): Frame["at"];
}

/** Each layout needs loops of its own. Past this many, as where nulls come and go, columns are made into values. */
const MAX_LAYOUTS = 8;

const VALUE_AT = { int: "[row]", double: "[row]", item: "[row]", boolean: "[row] === 1", ranges: ".at(row)" };

function asItems({ kind, values }: FrameColumn, length: number): FrameColumn {
  if (kind === "item") return { kind, values };
  const items = new Array(length);
  for (let row = 0; row < length; row++) items[row] = kind === "boolean" ? values[row] === 1 : values.at(row);
  return { kind: "item", values: items };
}

/** Gives the function that makes frames of a table's columns. */
export function framesFromColumns(
  names: string[],
  form: "object" | "array",
): (columns: FrameColumn[], length: number) => Frame {
  const layouts = new Map<string, Layout>();
  const keyOf = (columns: FrameColumn[]): string => columns.map(({ kind }) => kind).join();
  // A name that comes twice has the last value, and the place of the first.
  const fields = [...new Set(names)];

  function layoutOf(columns: FrameColumn[], key: string): Layout {
    const items = columns.map(({ kind }, at): Reader => ({ kind, at }));
    const reader: Reader =
      form === "array"
        ? { kind: "tuple", items }
        : { kind: "object", names: fields, items: fields.map(name => items[names.lastIndexOf(name)]) };
    const open = rowFromColumns(names, form, index => VALUE_AT[columns[index].kind]);
    return { layout: JSON.stringify([form, names, key]), reader, open };
  }

  return (given, length) => {
    const isKept = layouts.size < MAX_LAYOUTS || layouts.has(keyOf(given));
    const columns = isKept ? given : given.map(column => asItems(column, length));
    const key = keyOf(columns);
    if (!layouts.has(key)) layouts.set(key, layoutOf(columns, key));
    const { layout, reader, open } = layouts.get(key)!;
    const data = columns.map(({ values }) => values);
    const columnar = names.includes("__proto__") ? undefined : () => ({ reader, data });
    return { length, layout, at: open(data), key: undefined, value: undefined, columnar };
  };
}
