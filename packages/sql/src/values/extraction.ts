// Reaching into structs, arrays and maps.

import {
  type ArrayType,
  arrayOf,
  commonType,
  type Field,
  fail,
  isIntegral,
  isNumeric,
  LONG,
  type MapType,
  type StructType,
  sameName,
  sameType,
  suggest,
} from "#schema";
import { cast } from "./casts.ts";
import { type Sql, sql } from "./sql.ts";
import {
  constantOf,
  described,
  fieldOf,
  fieldsOf,
  mapItems,
  raiseAs,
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
      "FIELD_NOT_FOUND",
      `\`${value.shown}\` has no field \`${name}\`.${suggest(
        name,
        fields.map(field => field.name),
      )}`,
    )
  );
}

/** Where a key is among a map's, from 1, when those are cast to its type. */
const placeOf = (map: Value, key: Value): Sql =>
  sql`list_position(${cast(typed(sql`map_keys(${map})`, arrayOf((map.type as MapType).key)), arrayOf(key.type))}, ${key})`;

/** The value for a key of a type that the map's keys widen to. */
export function valueAt(map: Value, key: Value): Value {
  const type = map.type as MapType;
  if (sameType(key.type, type.key)) return typed(sql`map_extract_value(${map}, ${key})`, type.value);
  return sharing([map, key], (m, k) => typed(sql`list_extract(map_values(${m}), ${placeOf(m, k)})`, type.value));
}

/** A number is widened along with the map's keys, so that 1.5 does not find 1. */
function keyFor(map: Value, key: Value): Value {
  const { key: type } = map.type as MapType;
  if (isNumeric(type) && isNumeric(key.type)) return cast(key, commonType(type, key.type)!);
  return cast(key, type, key.type.kind !== "string");
}

export const mapValue = (map: Value, key: Value): Value => valueAt(map, keyFor(map, key));

export const hasKey = (map: Value, key: Value): Sql =>
  unlessNull([map, key], sql`(${placeOf(map, keyFor(map, key))} IS NOT NULL)`);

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
    fail("INVALID_EXTRACT_BASE_FIELD_TYPE", `Cannot take \`${key.shown}\` from ${described(value)}.`);
  return sharing([value, key], (array, index) => {
    const size = typed(sql`len(${array})`, LONG);
    const refusal = raiseAs(
      "INVALID_ARRAY_INDEX",
    )`The index ${index} is out of bounds for an array of ${size} items. Use get to have NULL instead.`;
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
