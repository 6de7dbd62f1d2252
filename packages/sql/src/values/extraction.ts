// Reaching into structs, arrays and maps.

import {
  type ArrayType,
  type Field,
  fail,
  isIntegral,
  LONG,
  type MapType,
  type StructType,
  sameName,
  suggest,
} from "#schema";
import { cast } from "./casts.ts";
import { sql } from "./sql.ts";
import {
  constantOf,
  described,
  fieldOf,
  fieldsOf,
  mapItems,
  raise,
  sharing,
  struct,
  typed,
  unlessNull,
  type Value,
  when,
} from "./value.ts";

function findField(value: Value, { fields }: StructType, name: string): Field {
  const found = fields.find(field => sameName(field.name, name));
  return (
    found ??
    fail(
      `\`${value.shown}\` has no field \`${name}\`.${suggest(
        name,
        fields.map(field => field.name),
      )}`,
    )
  );
}

export function mapValue(map: Value, key: Value): Value {
  const type = map.type as MapType;
  return typed(sql`map_extract_value(${map}, ${cast(key, type.key, key.type.kind !== "string")})`, type.value);
}

/** The item at an index from 0, or null if there is none. */
export function itemOrNull(array: Value, index: Value): Value {
  return typed(
    when(sql`${index} >= 0`, sql`list_extract(${array}, ${cast(index, LONG)} + 1)`),
    (array.type as ArrayType).element,
  );
}

/** `value[key]` or `value.key`. */
export function extract(value: Value, key: Value): Value {
  const { type } = value;
  const isField =
    type.kind === "struct" || (type.kind === "array" && type.element.kind === "struct" && key.type.kind === "string");
  if (isField) {
    const name = String(constantOf(key, "name of a field"));
    const member = (item: Value): Value => fieldOf(item, findField(value, item.type as StructType, name));
    return (type.kind === "struct" ? member(value) : mapItems(value, member)).with({ shown: `${value.shown}.${name}` });
  }
  const shown = `${value.shown}[${key.shown}]`;
  if (type.kind === "map") return mapValue(value, key).with({ shown });
  if (type.kind !== "array" || !(isIntegral(key.type) || key.type.kind === "null"))
    fail(`Cannot take \`${key.shown}\` from ${described(value)}.`);
  return sharing([value, key], (array, index) => {
    const size = typed(sql`len(${array})`, LONG);
    const refusal = raise`The index ${index} is out of bounds for an array of ${size} items. Use get to have NULL instead.`;
    return typed(
      unlessNull([array], when(sql`${index} < 0 OR ${index} >= ${size}`, refusal, itemOrNull(array, index))),
      type.element,
    );
  }).with({ shown });
}

/** A struct with the field at `path` set, or dropped if there is no `field`. */
export function updated(value: Value, [name, ...deeper]: string[], field: Value | undefined): Value {
  if (value.type.kind !== "struct") fail(`Only a struct has fields to change, and ${described(value)} is not one.`);
  return sharing([value], whole => {
    const members = fieldsOf(whole.with({ nullable: false })).map((member): [string, Value] => [member.shown, member]);
    const index = members.findIndex(([other]) => sameName(other, name));
    const member =
      deeper.length > 0
        ? updated(fieldOf(whole, findField(value, value.type as StructType, name)), deeper, field)
        : field;
    if (member) members[index < 0 ? members.length : index] = [name, member];
    else if (index >= 0) members.splice(index, 1);
    const result = struct(members);
    return typed(unlessNull([whole], result), result.type, whole.nullable);
  });
}
