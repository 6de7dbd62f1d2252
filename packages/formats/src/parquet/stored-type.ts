// A file's types are Spark's, with notes on where DuckDB's reader gives something other than the values meant.

import { arrayOf, column, type DataType, type Field, mapOf, structOf } from "#schema";

/** What DuckDB gives for a column, where a cast does not make that its value. */
export type Held =
  /** A TIMESTAMP that is in UTC. */
  | "utc"
  | "int96"
  | "nanoseconds"
  | "months"
  | "microseconds"
  | "variant"
  /** A DOUBLE, for a decimal of more than 38 digits. */
  | "rounded"
  /** The one field of a struct, in place of the struct. */
  | "bare";

export interface Notes {
  held?: Held;
  /** Set where days before 1582 count by the Julian calendar. Times do so in the zone of their writer. */
  julian?: "utc" | "zoned";
  /** The statistics show nothing but nulls, so the writer may have had to guess the type. */
  isEmpty?: boolean;
}

export type StoredType = DataType & Notes;

export interface StoredColumn extends Field {
  /** Why DuckDB cannot read it, and the cure. */
  obstacle?: string;
  id?: number;
}

/** Gives a type with no notes, whose leaves are what `change` makes of them. */
export function withLeaves(type: DataType, change: (leaf: DataType, notes: Notes) => DataType): DataType {
  switch (type.kind) {
    case "array":
      return arrayOf(withLeaves(type.element, change));
    case "map":
      return mapOf(withLeaves(type.key, change), withLeaves(type.value, change));
    case "struct":
      return structOf(type.fields.map(field => column(field.name, withLeaves(field.type, change))));
    default: {
      const { held, julian, isEmpty, ...leaf } = type as StoredType;
      return change(leaf, { held, julian, isEmpty });
    }
  }
}

export const plainColumns = (columns: Field[]): Field[] =>
  columns.map(({ name, type }) =>
    column(
      name,
      withLeaves(type, leaf => leaf),
    ),
  );

/** Whether a type, or any within it, passes a test. */
export function holds(type: StoredType, test: (type: StoredType) => unknown): boolean {
  if (test(type)) return true;
  if (type.kind === "array") return holds(type.element, test);
  if (type.kind === "map") return holds(type.key, test) || holds(type.value, test);
  return type.kind === "struct" && type.fields.some(field => holds(field.type, test));
}

/** The first two names, at any depth, that differ only in case. Neither Spark nor DuckDB tells such apart. */
export function twinNames(fields: Field[]): [string, string] | undefined {
  let twins: [string, string] | undefined;
  holds(structOf(fields), type => {
    const seen = new Map<string, string>();
    for (const { name } of type.kind === "struct" ? type.fields : []) {
      const other = seen.get(name.toLowerCase());
      if (other !== undefined) twins ??= [other, name];
      seen.set(name.toLowerCase(), name);
    }
    return twins;
  });
  return twins;
}
