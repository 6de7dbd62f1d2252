// Expressions that rebuild a struct, an array or a map from its parts.
import type { DataType, Field } from "#schema";
import { call, choice, type Expression, isNull, lambda, literal } from "./expression.ts";

/** A struct with these fields, or null where `value` is. */
export function structFrom(value: Expression, fields: Field[], member: (field: Field) => Expression): Expression {
  const members = fields.flatMap(field => [literal(field.name), member(field)]);
  return choice([[isNull(value), literal(null)]], call("named_struct", ...members));
}

/** Rebuilds an array or a map of what `change` makes of its parts, each named by its key in the type. */
export function withParts(
  value: Expression,
  { kind }: DataType,
  change: (part: Expression, key: "element" | "key" | "value") => Expression,
): Expression {
  if (kind === "array")
    return call(
      "transform",
      value,
      lambda(["item"], item => change(item, "element")),
    );
  const keyed = call(
    "transform_keys",
    value,
    lambda(["key", "item"], key => change(key, "key")),
  );
  return call(
    "transform_values",
    keyed,
    lambda(["key", "item"], (_, item) => change(item, "value")),
  );
}

export const partOf = (type: DataType, key: "element" | "key" | "value"): DataType =>
  (type as unknown as Record<typeof key, DataType>)[key];
