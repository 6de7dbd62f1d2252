// Maps and structs.

import { arrayOf, BOOLEAN, fail, type MapType, mapOf, NULL, STRING } from "#schema";
import { unify } from "../values/casts.ts";
import { hasKey } from "../values/extraction.ts";
import { array } from "../values/literals.ts";
import { listed, sql } from "../values/sql.ts";
import {
  anyNullable,
  as,
  constantOf,
  described,
  elementOf,
  entriesOf,
  fieldsOf,
  mapFrom,
  mapItems,
  struct,
  typed,
  unlessNull,
  type Value,
  when,
} from "../values/value.ts";
import { type Definition, dynamic, scalar } from "./definition.ts";

function alternating(values: Value[], name: string): [Value[], Value[]] {
  if (values.length % 2 !== 0) fail(`${name} takes its arguments in pairs, but has ${values.length}.`);
  return [values.filter((_, i) => i % 2 === 0), values.filter((_, i) => i % 2 === 1)];
}

export const memberName = (value: Value, index: number): string =>
  value.attribute ? value.name : (value.label ?? value.fieldName ?? `col${index + 1}`);

function fromArrays(keys: Value, values: Value): Value {
  const value = elementOf(values);
  return typed(
    sql`map(${keys}, ${values})`,
    mapOf(elementOf(keys).type, value.type, value.nullable),
    anyNullable([keys, values]),
  );
}

const map = dynamic(
  "...keysAndValues? any",
  (...args) => {
    const halves = alternating(args, "map");
    const [keys, values] = halves.map(array);
    const entries = halves[0].map((key, i): [Value, Value] => [key, halves[1][i]]);
    return args.length > 0
      ? fromArrays(keys, values).with({ entries })
      : typed(as("map()", mapOf(NULL, NULL)), mapOf(NULL, NULL, false), false).with({ entries });
  },
  { shown: "map" },
);

export const MAPS = {
  create_map: map,
  map,
  map_concat: dynamic("...maps map", (...given) => {
    const maps = unify(given, "arguments of map_concat");
    // Through the entries, so that a repeated key is an error.
    return typed(
      unlessNull(maps, sql`map_from_entries(list_concat(${listed(maps.map(entriesOf))}))`),
      maps[0].type,
      anyNullable(maps),
    );
  }),
  map_contains_key: scalar("map map, key value", BOOLEAN, hasKey),
  map_entries: dynamic("map map", entriesOf),
  map_from_arrays: dynamic("keys array, values array", fromArrays),
  map_from_entries: dynamic("entries array", entries =>
    fieldsOf(elementOf(entries)).length === 2
      ? mapFrom(entries)
      : fail(`map_from_entries needs an array of structs of two fields, not ${described(entries)}.`),
  ),
  map_keys: dynamic("map map", map => typed(sql`map_keys(${map})`, arrayOf((map.type as MapType).key), map.nullable)),
  map_values: dynamic("map map", map =>
    typed(sql`map_values(${map})`, arrayOf((map.type as MapType).value), map.nullable),
  ),
  named_struct: dynamic("...namesAndValues any", (...args) => {
    const [names, values] = alternating(args, "named_struct");
    return struct(names.map((name, i) => [String(constantOf(name, "name of a field")), values[i]]));
  }),
  str_to_map: dynamic("str string, pairDelimiter string = ',', keyDelimiter string = ':'", (str, between, within) =>
    mapFrom(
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
    ),
  ),
  struct: dynamic("...fields any", (...fields) => struct(fields.map((field, i) => [memberName(field, i), field]))),
} satisfies Record<string, Definition>;
