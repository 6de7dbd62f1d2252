// Maps and structs.

import { arrayOf, BOOLEAN, fail, type MapType, mapOf, NULL, quoteName, STRING } from "#schema";
import { cast, unify } from "../values/casts.ts";
import { hasKey } from "../values/extraction.ts";
import { array } from "../values/literals.ts";
import { type MapMaker, mapOfEntries, mapOfLastValues, mapOfUniqueKeys } from "../values/maps.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import {
  anyNullable,
  as,
  constantOf,
  described,
  elementOf,
  entriesOf,
  fieldsOf,
  mapItems,
  struct,
  typed,
  unlessNull,
  type Value,
  when,
} from "../values/value.ts";
import { type Definition, dynamic, scalar, type Traits } from "./definition.ts";

function alternating(values: Value[], name: string): [Value[], Value[]] {
  if (values.length % 2 !== 0) fail(`${name} takes its arguments in pairs, but has ${values.length}.`);
  return [values.filter((_, i) => i % 2 === 0), values.filter((_, i) => i % 2 === 1)];
}

export const memberName = (value: Value, index: number): string =>
  value.attribute ? value.name : ((value.isCast ? undefined : (value.label ?? value.fieldName)) ?? `col${index + 1}`);

/** A function whose map may be given a key twice. */
export const makingMap = (
  signature: string,
  lower: (make: MapMaker, ...args: Value[]) => Value,
  traits?: Traits,
): Definition =>
  dynamic(signature, (...args) => lower(mapOfUniqueKeys, ...args), {
    ...traits,
    lastKeyWins: (...args) => lower(mapOfLastValues, ...args),
  });

function fromEntries(make: MapMaker, entries: Value): Value {
  const entry = elementOf(entries);
  if (fieldsOf(entry).length !== 2)
    fail(
      "DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE",
      `map_from_entries needs an array of structs of two fields, not ${described(entries)}.`,
    );
  if (!entry.nullable) return mapOfEntries(entries, make);
  // One null entry makes the whole map null.
  const whole = typed(when(sql`list_count(${entries}) = len(${entries})`, entries), entries.type);
  return mapOfEntries(whole, make);
}

/** Where the keys are different words, a map is cast from a struct. `map` would look for a repeated key in each row. */
function fromWords(keys: Value[], values: Value): Sql | undefined {
  const words = keys.flatMap(({ constant, type }) =>
    type.kind === "string" && typeof constant === "string" && /^\w+$/.test(constant) ? constant : [],
  );
  if (new Set(words.map(word => word.toLowerCase())).size < keys.length) return undefined;
  const { type } = elementOf(values);
  const fields = words.map((word, i) => sql`${quoteName(word)} := ${cast(values.items![i], type)}`);
  return as(sql`struct_pack(${listed(fields)})`, mapOf(STRING, type));
}

const map = makingMap(
  "...keysAndValues? any",
  (make, ...args) => {
    const halves = alternating(args, "map");
    const [keys, values] = halves.map(array);
    const entries = halves[0].map((key, i): [Value, Value] => [key, halves[1][i]]);
    if (args.length === 0)
      return typed(as("map()", mapOf(NULL, NULL)), mapOf(NULL, NULL, false), false).with({ entries });
    const made = make(keys, values);
    return typed(fromWords(halves[0], values) ?? made, made.type, made.nullable).with({ entries });
  },
  { shown: "map" },
);

export const MAPS = {
  create_map: map,
  map,
  map_concat: makingMap("...maps map", (make, ...given) => {
    const maps = unify(given, "arguments of map_concat");
    // DuckDB's own map_concat would pass over a repeated key.
    const entries = typed(sql`list_concat(${listed(maps.map(entriesOf))})`, entriesOf(maps[0]).type);
    return typed(unlessNull(maps, mapOfEntries(entries, make)), maps[0].type, anyNullable(maps));
  }),
  map_contains_key: scalar("map map, key value", BOOLEAN, hasKey),
  map_entries: dynamic("map map", entriesOf),
  map_from_arrays: makingMap("keys array, values array", (make, keys, values) => make(keys, values)),
  map_from_entries: makingMap("entries array", fromEntries),
  map_keys: dynamic("map map", map => typed(sql`map_keys(${map})`, arrayOf((map.type as MapType).key), map.nullable)),
  map_values: dynamic("map map", map =>
    typed(sql`map_values(${map})`, arrayOf((map.type as MapType).value), map.nullable),
  ),
  named_struct: dynamic("...namesAndValues any", (...args) => {
    const [names, values] = alternating(args, "named_struct");
    return struct(names.map((name, i) => [String(constantOf(name, "name of a field")), values[i]]));
  }),
  str_to_map: makingMap(
    "str string, pairDelimiter string = ',', keyDelimiter string = ':'",
    (make, str, between, within) =>
      mapOfEntries(
        mapItems(
          typed(
            unlessNull([between, within], sql`string_split_regex(${str}, ${between})`),
            arrayOf(STRING),
            anyNullable([str, between, within]),
          ),
          pair => {
            const value = when(
              sql`regexp_matches(${pair}, ${within})`,
              sql`regexp_replace(${pair}, '(?s)^.*?(?:' || ${within} || ')', '')`,
            );
            return struct([
              ["key", typed(sql`string_split_regex(${pair}, ${within})[1]`, STRING)],
              ["value", typed(value, STRING)],
            ]);
          },
        ),
        make,
      ),
  ),
  struct: dynamic("...fields any", (...fields) => struct(fields.map((field, i) => [memberName(field, i), field]))),
} satisfies Record<string, Definition>;
