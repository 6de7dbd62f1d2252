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
import { alias, call, type Expression, literal, ordinal, reference, sortKey } from "../model/expression.ts";
import { derive, filter, type Relation, select } from "../model/relation.ts";
import type { Workspace } from "./workspace.ts";

const MAX_TRANSPOSED_ROWS = 500;

const cast = (value: Expression, type: DataType): Expression => ({ kind: "cast", value, type });
const extract = (value: Expression, key: Expression): Expression => ({ kind: "extract", value, key });
const isNotNull = (value: Expression): Expression => ({ kind: "unary", operator: "IS NOT NULL", value });

/** The index's values in order, as text. It runs a job. */
async function headings(workspace: Workspace, input: Relation, index: Expression): Promise<string[]> {
  const sorted: Relation = { kind: "sort", input: select(input, [index]), keys: [sortKey(ordinal(0))] };
  const first: Relation = { kind: "limit", input: sorted, count: literal(MAX_TRANSPOSED_ROWS + 1) };
  const query = await workspace.lower(select(first, [cast(ordinal(0), STRING)]));
  const rows = await workspace.execution.collect<string[]>("transpose", query, "array");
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
    const keys = cast(call("array", ...others.map(({ name }) => literal(name))), arrayOf(STRING, false));
    const each = select(rows, [{ kind: "alias", value: call("posexplode", keys), names: ["at", "key"] }, ordinal(0)]);
    const cell = (i: number): Expression =>
      extract(extract(extract(reference("rows"), literal(i)), literal("cells")), reference("at"));
    return select(each, [reference("key"), ...names.now().map((name, i) => alias(cell(i), name))]);
  });
}

/** As when a table stores a value: text is never parsed, and a boolean is no number. */
const isAssignable = (from: DataType, to: DataType): boolean =>
  from.kind === "null" ||
  (to.kind === "string" ? !isNested(from) : from.kind === to.kind) ||
  [isNumeric, isDatetime].some(isSuch => isSuch(from) && isSuch(to));

function reconciled(value: Expression, from: DataType, to: DataType, name: string, depth: number): Expression {
  if (sameType(from, to)) return value;
  const [key, item] = [`key_${depth}`, `item_${depth}`];
  const inner = (variable: string, its: DataType, wanted: DataType): Expression =>
    reconciled(reference(variable), its, wanted, name, depth + 1);
  const lambda = (body: Expression, ...parameters: string[]): Expression => ({ kind: "lambda", parameters, body });
  if (from.kind === "struct" && to.kind === "struct") {
    const members = fieldsAs(from.fields, to.fields, i => extract(value, literal(from.fields[i].name)), depth);
    return { kind: "case", branches: [[isNotNull(value), call("struct", ...members)]] };
  }
  if (from.kind === "array" && to.kind === "array")
    return call("transform", value, lambda(inner(item, from.element, to.element), item));
  if (from.kind === "map" && to.kind === "map") {
    const keyed = call("transform_keys", value, lambda(inner(key, from.key, to.key), key, item));
    return call("transform_values", keyed, lambda(inner(item, from.value, to.value), key, item));
  }
  if (isAssignable(from, to)) return cast(value, to);
  return fail(
    "INVALID_COLUMN_OR_FIELD_DATA_TYPE",
    `\`${name}\` is ${typeName(from)}, where the schema has ${typeName(to)}. Cast it first.`,
  );
}

function fieldsAs(
  given: Field[],
  wanted: Field[],
  valueAt: (place: number) => Expression,
  depth: number,
): Expression[] {
  return wanted.map(({ name, type, nullable, metadata }) => {
    const [place, another] = given.flatMap((field, i) => (sameName(field.name, name) ? i : []));
    if (another !== undefined) fail("AMBIGUOUS_COLUMN_OR_FIELD", `Several columns are named \`${name}\`. Rename one.`);
    if (place === undefined) {
      if (nullable) return alias(cast(literal(null), type), name, metadata);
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
    return alias(reconciled(valueAt(place), own.type, type, name, depth), name, { ...own.metadata, ...metadata });
  });
}

/** The columns of a schema, found by name at every depth. */
export const reconciledTo = (relation: Relation, fields: Field[]): Relation =>
  derive(relation, input => select(input.relation, fieldsAs(input.fields, fields, ordinal, 0)));
