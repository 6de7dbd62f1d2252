// DataFrames of Arrow tables.
import { HibanaError } from "#base";
import { type Field, fail, holdsType } from "#schema";
import { Deferred } from "../model/deferred.ts";
import { alias, castTo, ordinal } from "../model/expression.ts";
import { derive, type Relation, select } from "../model/relation.ts";
import type { Workspace } from "./workspace.ts";

/** An IPC stream or file, or a table of flechette's or of apache-arrow's. */
export type ArrowData = Uint8Array | ArrayBuffer | { getChildAt(index: number): unknown };

export const isArrow = (given: unknown): given is ArrowData =>
  given instanceof Uint8Array ||
  given instanceof ArrayBuffer ||
  typeof (given as { getChildAt?: unknown } | undefined)?.getChildAt === "function";

/** The rows of one or more tables with the same columns. With `fields`, those are cast to them by position. */
export function arrowRelation(workspace: Workspace, tables: ArrowData[], fields?: Field[]): Relation {
  // The caller may reuse its bytes before the first action.
  const copies = tables.map(table =>
    "getChildAt" in table ? table : new Uint8Array(table instanceof ArrayBuffer ? table.slice(0) : (table as never)),
  );
  const source: Relation = { kind: "source", source: new Deferred(() => workspace.execution.fromArrow(copies)) };
  if (!fields) return source;
  return derive(source, input => {
    if (input.fields.length !== fields.length)
      throw new HibanaError(`The schema has ${fields.length} columns, but the Arrow table has ${input.fields.length}.`);
    const items = fields.map(({ name, type, metadata }, index) => alias(castTo(ordinal(index), type), name, metadata));
    return select(input.relation, items);
  });
}

/** A variant is stored in a form of hibana's own, which is not Spark's in Arrow. */
export function refuseVariants(method: string, fields: Field[]): void {
  if (fields.some(({ type }) => holdsType(type, ({ kind }) => kind === "variant")))
    fail(
      "UNSUPPORTED_ARROWTYPE",
      `${method} cannot pass a variant as Arrow. Pass its text, with to_json and parse_json.`,
    );
}
