// Expressions that rebuild a struct, an array or a map from its parts.
import { type DataType, type Field, holdsType } from "#schema";
import { call, choice, type Expression, fieldOf, isNull, lambda, literal } from "./expression.ts";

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

/** The value with what `change` makes of each part, at any depth, whose type is wanted. */
export function withPartsOfType<Wanted extends DataType>(
  value: Expression,
  type: DataType,
  isWanted: (type: DataType) => type is Wanted,
  change: (part: Expression, type: Wanted) => Expression,
): Expression {
  if (!holdsType(type, isWanted)) return value;
  const inner = (part: Expression, own: DataType): Expression => withPartsOfType(part, own, isWanted, change);
  if (type.kind === "struct")
    return structFrom(value, type.fields, field => inner(fieldOf(value, field.name), field.type));
  return isWanted(type) ? change(value, type) : withParts(value, type, (part, key) => inner(part, partOf(type, key)));
}
