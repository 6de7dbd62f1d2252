// Maps of keys that may repeat. DuckDB refuses those, as Spark does by default.
import { LONG, mapOf } from "#schema";
import { type Sql, sql } from "./sql.ts";
import {
  anyNullable,
  bound,
  elementOf,
  fieldsOf,
  mapFrom,
  mapItems,
  sharing,
  typed,
  type Value,
  variable,
  when,
} from "./value.ts";

/** Makes a map of an array of keys and one of values. */
export type MapMaker = (keys: Value, values: Value) => Value;

export const mapOfUniqueKeys: MapMaker = (keys, values) => {
  const value = elementOf(values);
  const type = mapOf(elementOf(keys).type, value.type, value.nullable);
  return typed(sql`map(${keys}, ${values})`, type, anyNullable([keys, values]));
};

/** A key stands where it first came, and has its last value. Sorting brings equal keys together. */
export const mapOfLastValues: MapMaker = (givenKeys, givenValues) => {
  const [key, place, rank] = [elementOf(givenKeys), variable(LONG), variable(LONG)];
  const piece = bound([givenKeys, givenValues], (keys, values) => {
    const placesByKey = sql`list_grade_up(list_transform(${keys}, lambda ${key}, ${place}: {'key': ${key}, 'place': ${place}}))`;
    const deduplicated = bound([placesByKey], places => {
      const ends = (edge: Sql, step: string): Sql =>
        sql`list_filter(${places}, lambda ${place}, ${rank}: ${rank} = ${edge} OR ${keys}[${place}] IS DISTINCT FROM ${keys}[${places}[${rank} ${step}]])`;
      return bound(
        [ends("1", "- 1"), ends(sql`len(${places})`, "+ 1")],
        (firsts, lasts) =>
          sql`map(list_select(${keys}, list_sort(${firsts})), list_select(${values}, list_select(${lasts}, list_grade_up(${firsts}))))`,
      );
    });
    // Arrays of unequal lengths get their usual error.
    return when(sql`len(${keys}) = len(${values})`, deduplicated, sql`map(${keys}, ${values})`);
  });
  return mapOfUniqueKeys(givenKeys, givenValues).with({ sql: sql`${piece}` });
};

/** The map of an array of structs of two fields. */
export function mapOfEntries(entries: Value, make: MapMaker): Value {
  if (make === mapOfUniqueKeys) return mapFrom(entries);
  const halves = (all: Value): Value[] => [0, 1].map(i => mapItems(all, entry => fieldsOf(entry)[i]));
  return sharing([entries], all => make(...(halves(all) as [Value, Value])));
}
