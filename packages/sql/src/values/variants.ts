// Casts to and from variants. JavaScript does the work: see builtins/src/variants.ts.
import { type DataType, fail, holdsType, isNested, STRING, typeName, VARIANT } from "#schema";
import { builtin } from "./builtins.ts";
import { toText } from "./printing.ts";
import { type Sql, sql } from "./sql.ts";
import { changeParts, described, typed, type Value } from "./value.ts";

/** A variant has no intervals, and the keys of its objects are strings. */
const isAlien = (type: DataType): boolean =>
  type.kind === "interval" || (type.kind === "map" && type.key.kind !== "string" && type.key.kind !== "null");

function leafText(leaf: Value): Sql {
  if (leaf.type.kind === "timestamp") return sql`epoch_us(${leaf})`;
  if (leaf.type.kind === "binary") return sql`to_base64(${leaf})`;
  return leaf.type.kind === "variant" ? leaf : toText(leaf);
}

export function toVariant(value: Value): Value {
  if (holdsType(value.type, isAlien))
    fail(
      "DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION",
      `A variant cannot hold ${described(value)}: it has no intervals, and its keys are strings.`,
    );
  const labelled = changeParts(
    value,
    value.type,
    type => !isNested(type),
    leaf => typed(sql`('${leaf.type.kind}:' || ${leafText(leaf)})`, STRING),
  );
  return builtin("toVariant", [labelled], VARIANT).with({ nullable: value.nullable });
}

export function variantPart(variant: Value, path: Value, to: DataType, orNull: boolean): Value {
  if (holdsType(to, type => isAlien(type) || type.kind === "null"))
    fail(
      "DATATYPE_MISMATCH.CAST_WITHOUT_SUGGESTION",
      `Cannot cast ${described(variant)} to ${typeName(to).toUpperCase()}.`,
    );
  return builtin("variantGet", [variant, path], to, orNull);
}
