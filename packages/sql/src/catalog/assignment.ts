// How a value gets into a table's column, by Spark's ANSI store assignment, and how it comes out again.

import {
  type Condition,
  countsMonths,
  type DataType,
  declaredTypeName,
  type Field,
  fail,
  holdsType,
  isDatetime,
  isNested,
  isNumeric,
  isSized,
  sameName,
  sameType,
  typeName,
} from "#schema";
import type { TableColumn } from "#tables";
import { binary, call, castTo, choice, type Expression, fieldOf, literal } from "../model/expression.ts";
import { partOf, structFrom, withParts, withPartsOfType } from "../model/nested.ts";
import { parseExpression } from "../parser/statements.ts";

const refusal = (condition: Condition, message: string): Expression => ({ kind: "refusal", condition, message });

const isLonger = (text: Expression, length: number): Expression => binary(">", call("length", text), literal(length));

/** A stored value as it is read. Files that others wrote may hold a CHAR without its padding. */
export const padded = (value: Expression, type: DataType): Expression =>
  withPartsOfType(value, type, isSized, (text, { length, isPadded }) =>
    isPadded ? choice([[isLonger(text, length), text]], call("rpad", text, literal(length))) : text,
  );

/** Only spaces may be cut off. */
export const withLengths = (value: Expression, { name, type }: Field): Expression =>
  withPartsOfType(value, type, isSized, (text, sized) => {
    const { length, isPadded } = sized;
    const message = `A value is too long for the ${declaredTypeName(sized)} of the column \`${name}\`.`;
    const cut = call(isPadded ? "rpad" : "left", text, literal(length));
    return choice([[isLonger(call("rtrim", text), length), refusal("EXCEED_LIMIT_LENGTH", message)]], cut);
  });

/** Puts the fields of structs in the order of `to`. */
function alignedByName(value: Expression, from: DataType, to: DataType, column: string): [Expression, DataType] {
  if (from.kind !== to.kind || sameType(from, to) || !holdsType(to, type => type.kind === "struct"))
    return [value, from];
  if (from.kind === "struct" && to.kind === "struct") {
    if (from.fields.length !== to.fields.length) return [value, from];
    const fields: Field[] = [];
    const struct = structFrom(value, to.fields, ({ name, type }) => {
      const given =
        from.fields.find(field => sameName(field.name, name)) ??
        fail(
          "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_FIND_DATA",
          `The rows have no field \`${name}\` for the column \`${column}\`.`,
        );
      const [member, aligned] = alignedByName(fieldOf(value, given.name), given.type, type, column);
      fields.push({ ...given, type: aligned });
      return member;
    });
    return [struct, { kind: "struct", fields }];
  }
  const type = { ...from };
  const rebuilt = withParts(value, from, (part, key) => {
    const [member, aligned] = alignedByName(part, partOf(from, key), partOf(to, key), column);
    Object.assign(type, { [key]: aligned });
    return member;
  });
  return [rebuilt, type];
}

/** Text is not stored as a number or a date, nor a number as a boolean, unless the user casts it. */
function canStore(from: DataType, to: DataType): boolean {
  if (from.kind === "null" || sameType(from, to)) return true;
  if (from.kind === "array" && to.kind === "array") return canStore(from.element, to.element);
  if (from.kind === "map" && to.kind === "map") return canStore(from.key, to.key) && canStore(from.value, to.value);
  if (from.kind === "struct" && to.kind === "struct") {
    return (
      from.fields.length === to.fields.length && from.fields.every(({ type }, i) => canStore(type, to.fields[i].type))
    );
  }
  if (from.kind === "interval" && to.kind === "interval") return countsMonths(from) === countsMonths(to);
  if (to.kind === "string") return !isNested(from);
  return (isNumeric(from) && isNumeric(to)) || (isDatetime(from) && isDatetime(to));
}

/** A value as a column stores it. A number that does not fit, a long text or a forbidden null fails the write. */
export function assigned(given: Expression, from: Omit<Field, "name">, column: Field, byName = false): Expression {
  const { name, type } = column;
  const [value, aligned] = byName ? alignedByName(given, from.type, type, name) : [given, from.type];
  if (!canStore(aligned, type)) {
    fail(
      "INCOMPATIBLE_DATA_FOR_TABLE.CANNOT_SAFELY_CAST",
      `The column \`${name}\` is ${declaredTypeName(type)}, and cannot safely take ${typeName(from.type)}. Cast the value, or check the order of the columns.`,
    );
  }
  const stored = withLengths(castTo(value, type), column);
  if (column.nullable || !from.nullable) return stored;
  return call(
    "coalesce",
    stored,
    refusal("NOT_NULL_ASSERT_VIOLATION", `The column \`${name}\` is NOT NULL, but a row has a null for it.`),
  );
}

export const defaultOf = (column: TableColumn): Expression =>
  castTo(column.default === undefined ? literal(null) : parseExpression(column.default), column.type);
