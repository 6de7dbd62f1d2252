// Types that were inferred from some records may have no place for a key of a later one.
import { HibanaError } from "#base";
import type { DataType, Field } from "#schema";
import { fieldOf, isObject } from "./to-engine.ts";

type Check = (value: unknown) => void;

function checkOf(type: DataType, path: string): Check | undefined {
  if (type.kind === "struct") return strayKeyCheck(type.fields, `${path}.`);
  const check = type.kind === "array" ? checkOf(type.element, path) : type.kind === "map" && checkOf(type.value, path);
  const checkKey = type.kind === "map" && checkOf(type.key, path);
  if (!check && !checkKey) return undefined;
  return value => {
    if (checkKey && value instanceof Map) for (const key of value.keys()) checkKey(key);
    if (!check || typeof value !== "object" || value === null) return;
    const isCollection = value instanceof Map || value instanceof Set;
    for (const item of isCollection ? value.values() : Object.values(value)) check(item);
  };
}

/** Gives a function that throws if a record, or an object inside it, has a value that `fields` would leave out. */
export function strayKeyCheck(fields: Field[], prefix = ""): Check {
  const names = fields.map(({ name }) => name);
  const known = new Set(names);
  const nested = fields.flatMap(({ name, type }, index) => {
    const check = checkOf(type, prefix + name);
    return check ? [{ name, index, check }] : [];
  });
  return record => {
    if (Array.isArray(record)) for (const { index, check } of nested) check(record[index]);
    else if (isObject(record)) {
      let index = 0;
      for (const key in record) {
        if (key === names[index++] || known.has(key) || !Object.hasOwn(record, key)) continue;
        if (record[key] === null || record[key] === undefined) continue;
        throw new HibanaError(
          `A record has the key \`${prefix}${key}\`, which the records that the schema was inferred from lack. ` +
            'Pass a schema, such as toDF("id long, name string"). Keys that it does not name are then left out.',
        );
      }
      for (const { name, check } of nested) check(fieldOf(record, name));
    } else if (names.length === 1) nested[0]?.check(record);
  };
}
