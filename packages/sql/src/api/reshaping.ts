// `transpose` and `to`.

import {
  arrayOf,
  type DataType,
  type Field,
  fail,
  isDatetime,
  isNested,
  isNumeric,
  STRING,
  sameName,
  sameType,
  typeName,
} from "#schema";
import { Deferred } from "../model/deferred.ts";
import {
  alias,
  call,
  castTo,
  type Expression,
  fieldOf,
  isNotNull,
  itemOf,
  literal,
  ordinal,
  reference,
  sortKey,
} from "../model/expression.ts";
import { partOf, withParts } from "../model/nested.ts";
import { derive, filter, type Relation, select } from "../model/relation.ts";
import { collect } from "../sources/contract.ts";
import type { Workspace } from "./workspace.ts";

const MAX_TRANSPOSED_ROWS = 500;

/** The index's values in order, as text. It runs a job. */
async function headings(workspace: Workspace, input: Relation, index: Expression): Promise<string[]> {
  const sorted: Relation = { kind: "sort", input: select(input, [index]), keys: [sortKey(ordinal(0))] };
  const first: Relation = { kind: "limit", input: sorted, count: literal(MAX_TRANSPOSED_ROWS + 1) };
  const rows = await collect<string[]>(workspace, "transpose", select(first, [castTo(ordinal(0), STRING)]));
  if (rows.length > MAX_TRANSPOSED_ROWS)
    fail(
      "TRANSPOSE_EXCEED_ROW_LIMIT",
      `transpose takes at most ${MAX_TRANSPOSED_ROWS} rows. Filter or aggregate them first.`,
    );
  return rows.flat();
}

export function transposed(workspace: Workspace, relation: Relation, index: Expression = ordinal(0)): Relation {
  const indexed = filter(relation, isNotNull(index));
  const names = new Deferred(() => headings(workspace, indexed, index));
  return derive(indexed, input => {
    const [place] = index.kind === "ordinal" ? [index.index] : input.find(index);
    if (place === undefined || isNested(input.fields[place].type))
      fail(
        "TRANSPOSE_INVALID_INDEX_COLUMN",
        "The index of transpose must be a column that is no array, map or struct.",
      );
    const others = input.fields.flatMap((field, i) => (i === place ? [] : { ...field, value: ordinal(i) }));
    if (others.some(({ type }) => isNumeric(type)) && others.some(({ type }) => type.kind === "string"))
      fail(
        "TRANSPOSE_NO_LEAST_COMMON_TYPE",
        "transpose needs columns of one type, not numbers and strings. Cast them.",
      );
    const cells = call("array", ...others.map(({ value }) => value));
    const row = call("struct", alias(ordinal(place), "index"), alias(cells, "cells"));
    const rows = select(input.relation, [alias(call("sort_array", call("collect_list", row)), "rows")]);
    const keys = castTo(call("array", ...others.map(({ name }) => literal(name))), arrayOf(STRING, false));
    const each = select(rows, [{ kind: "alias", value: call("posexplode", keys), names: ["at", "key"] }, ordinal(0)]);
    const cell = (i: number): Expression =>
      itemOf(fieldOf(itemOf(reference("rows"), literal(i)), "cells"), reference("at"));
    return select(each, [reference("key"), ...names.now().map((name, i) => alias(cell(i), name))]);
  });
}

/** As when a table stores a value: text is never parsed, and a boolean is no number. */
const isAssignable = (from: DataType, to: DataType): boolean =>
  from.kind === "null" ||
  (to.kind === "string" ? !isNested(from) : from.kind === to.kind) ||
  [isNumeric, isDatetime].some(isSuch => isSuch(from) && isSuch(to));

function reconciled(value: Expression, from: DataType, to: DataType, name: string): Expression {
  if (sameType(from, to)) return value;
  if (from.kind === "struct" && to.kind === "struct") {
    const members = fieldsAs(from.fields, to.fields, i => fieldOf(value, from.fields[i].name));
    return { kind: "case", branches: [[isNotNull(value), call("struct", ...members)]] };
  }
  if (from.kind === to.kind && isNested(to))
    return withParts(value, to, (part, key) => reconciled(part, partOf(from, key), partOf(to, key), name));
  if (isAssignable(from, to)) return castTo(value, to);
  return fail(
    "INVALID_COLUMN_OR_FIELD_DATA_TYPE",
    `\`${name}\` is ${typeName(from)}, where the schema has ${typeName(to)}. Cast it first.`,
  );
}

function fieldsAs(given: Field[], wanted: Field[], valueAt: (place: number) => Expression): Expression[] {
  return wanted.map(({ name, type, nullable, metadata }) => {
    const [place, another] = given.flatMap((field, i) => (sameName(field.name, name) ? i : []));
    if (another !== undefined) fail("AMBIGUOUS_COLUMN_OR_FIELD", `Several columns are named \`${name}\`. Rename one.`);
    if (place === undefined) {
      if (nullable) return alias(castTo(literal(null), type), name, metadata);
      fail(
        "UNRESOLVED_COLUMN.WITH_SUGGESTION",
        `There is no column \`${name}\`, and the schema says that it is NOT NULL.`,
      );
    }
    const own = given[place];
    if (own.nullable && !nullable)
      fail(
        "NULLABLE_COLUMN_OR_FIELD",
        `\`${name}\` may be null, where the schema says NOT NULL. Fill its nulls first.`,
      );
    return alias(reconciled(valueAt(place), own.type, type, name), name, { ...own.metadata, ...metadata });
  });
}

/** The columns of a schema, found by name at every depth. */
export const reconciledTo = (relation: Relation, fields: Field[]): Relation =>
  derive(relation, input => select(input.relation, fieldsAs(input.fields, fields, ordinal)));
