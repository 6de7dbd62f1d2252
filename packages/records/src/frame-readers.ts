import type { Columnar, Reader } from "./columnar.ts";
import { StringReader } from "./columns.ts";
import type { Shape } from "./shape.ts";

/** The reader of a shape. `isWide` is asked of each string column. */
export function readerOf(shape: Shape, isWide: (column: number) => boolean): Reader {
  let next = 0;
  const read = (part: Shape): Reader => {
    switch (part.kind) {
      case "none":
        return part as Reader;
      case "string":
        return { kind: isWide(next) ? "string" : "text", at: next++ };
      case "bigint":
        return { kind: "item", at: next++ };
      case "buffer":
      case "choice":
      case "any":
        return { kind: "decoded", at: next++ };
      case "optional":
      case "list":
      case "set":
        return { kind: part.kind, at: next++, item: read(part.item) };
      case "tuple":
      case "object":
        return { ...part, items: part.items.map(read) };
      default:
        return { kind: part.kind, at: next++ };
    }
  };
  return read(shape);
}

/** Whether a column has strings that are not Latin-1. If it has only others, their bytes are made ready. */
export const isWideColumn = (column: unknown): boolean => !(column as StringReader).openBytes();

/** Most frames of a shape get the same reader, by which their loop is found at once. */
const narrowReaders = new WeakMap<Shape, Reader>();

export function columnarOf({ shape, columns }: { shape: Shape; columns: unknown[] }): Columnar {
  const narrow = narrowReaders.get(shape);
  if (narrow && !columns.some(column => column instanceof StringReader && isWideColumn(column)))
    return { reader: narrow, data: columns };
  let isNarrow = true;
  const reader = readerOf(shape, column => isWideColumn(columns[column]) && !(isNarrow = false));
  if (isNarrow) narrowReaders.set(shape, reader);
  return { reader, data: columns };
}

/** The same reader, over data that has `by` more entries before its own. */
export function shiftedReader(reader: Reader, by: number): Reader {
  return {
    ...reader,
    ...("at" in reader && { at: reader.at + by }),
    ...("item" in reader && { item: shiftedReader(reader.item, by) }),
    ...("items" in reader && { items: reader.items.map(item => shiftedReader(item, by)) }),
  } as Reader;
}
