// Functions that take a function.

import { arrayOf, BOOLEAN, INT, LONG } from "#schema";
import { cast, unify } from "../values/casts.ts";
import { itemOrNull, valueAt } from "../values/extraction.ts";
import { mapOfEntries } from "../values/maps.ts";
import { condition } from "../values/operators.ts";
import { sortedItems } from "../values/ordering.ts";
import { type Sql, sql } from "../values/sql.ts";
import {
  anyNullable,
  as,
  elementOf,
  entriesOf,
  fieldsOf,
  mapFrom,
  mapItems,
  struct,
  typed,
  unlessNull,
  type Value,
  variable,
  when,
} from "../values/value.ts";
import { type Definition, dynamic } from "./definition.ts";
import { makingMap } from "./maps.ts";

/** A DuckDB lambda for one that takes an item, and perhaps its index from 0. */
function overItems(items: Value, f: Value, finish = (body: Value): Value => body): [lambda: Sql, body: Value] {
  const place = variable(LONG);
  const item = elementOf(items).with({ turn: place });
  const body = finish(f.arity === 2 ? f.apply!(item, typed(as(sql`${place} - 1`, INT), INT, false)) : f.apply!(item));
  return [sql`lambda ${item}, ${place}: ${body}`, body];
}

const asTest = (body: Value): Value => condition(body, "result of the lambda");

/** `decisive` is the answer of one item that settles the whole. Otherwise a null leaves it unknown. */
const quantifier = (decisive: boolean): Definition =>
  dynamic("array array, test lambda", (items, f) => {
    const [lambda, body] = overItems(items, f, asTest);
    const answers = variable(arrayOf(BOOLEAN));
    const verdict = sql`CASE WHEN list_contains(${answers}, ${decisive}) THEN ${decisive} WHEN list_count(${answers}) = len(${answers}) THEN ${!decisive} END`;
    return typed(
      sql`invoke(lambda ${answers}: ${verdict}, list_transform(${items}, ${lambda}))`,
      BOOLEAN,
      anyNullable([items, body]),
    );
  });

const reduce = dynamic(
  "array array, start any, merge lambda, finish? lambda",
  (items, start, merge, finish?: Value) => {
    const [total, item] = [variable(start.type), elementOf(items)];
    // DuckDB gives the total and the items one type, so both travel in a struct.
    const state = (...values: Value[]): Value =>
      struct([
        ["total", values[0]],
        ["item", values[1]],
      ]);
    const [before, next] = [variable(state(total, item).type), variable(state(total, item).type)];
    const turn = variable(LONG);
    const merged = cast(merge.apply!(fieldsOf(before)[0].with({ turn }), fieldsOf(next)[1]), start.type);
    const blank = typed(as("NULL", item.type), item.type);
    const states = mapItems(items, each => state(typed(as("NULL", start.type), start.type), each));
    const [result] = fieldsOf(
      typed(
        sql`list_reduce(${states}, lambda ${before}, ${next}, ${turn}: ${state(merged, blank)}, ${state(start, blank)})`,
        before.type,
      ),
    );
    if (!finish) return result;
    const finished = finish.apply!(total);
    return typed(unlessNull([items], sql`invoke(lambda ${total}: ${finished}, ${result})`), finished.type);
  },
);

const IDENTITY = "lambdafunction(namedlambdavariable(), namedlambdavariable())";

const reducing = (name: string): Definition => ({
  ...reduce,
  shown: (items, start, merge, finish = IDENTITY) => `${name}(${items}, ${start}, ${merge}, ${finish})`,
});

const changeEntries = (change: (key: Value, value: Value, made: Value) => [Value, Value]): Definition =>
  makingMap("map map, change lambda", (make, map, f) =>
    mapOfEntries(
      mapItems(entriesOf(map), entry => {
        const [oldKey, oldValue] = fieldsOf(entry);
        const [key, value] = change(oldKey, oldValue, f.apply!(oldKey, oldValue));
        return struct([
          ["key", key],
          ["value", value],
        ]);
      }),
      make,
    ),
  );

/** With a comparator, each item's place is the count of those that go before it. */
function sortItems(items: Value, comparator?: Value): Value {
  if (!comparator) return typed(sortedItems(items, "'ASC', 'NULLS LAST'"), items.type, items.nullable);
  const other = elementOf(items);
  const ranks = mapItems(items, item =>
    typed(sql`len(list_filter(${items}, lambda ${other}: ${cast(comparator.apply!(other, item), INT)} < 0))`, LONG),
  );
  return typed(sql`list_select(${items}, list_grade_up(${ranks}))`, items.type, items.nullable);
}

export const LAMBDAS = {
  aggregate: reducing("aggregate"),
  array_sort: dynamic("array array, comparator? lambda", sortItems),
  exists: quantifier(true),
  filter: dynamic("array array, test lambda", (items, f) =>
    typed(sql`list_filter(${items}, ${overItems(items, f, asTest)[0]})`, items.type, items.nullable),
  ),
  forall: quantifier(false),
  map_filter: dynamic("map map, test lambda", (map, f) => {
    const entries = entriesOf(map);
    const entry = elementOf(entries);
    return mapFrom(
      entries.with({ sql: sql`list_filter(${entries}, lambda ${entry}: ${asTest(f.apply!(...fieldsOf(entry)))})` }),
    );
  }),
  map_zip_with: dynamic("a map, b map, merge lambda", (a, b, f) => {
    const keysOf = (map: Value): Value => mapItems(entriesOf(map), entry => fieldsOf(entry)[0]);
    const [first, second] = unify([keysOf(a), keysOf(b)], "keys of the maps of map_zip_with");
    const other = elementOf(second);
    const keys = sql`list_concat(${first}, list_filter(${second}, lambda ${other}: NOT list_contains(${first}, ${other})))`;
    const entries = mapItems(typed(keys, first.type), key =>
      struct([
        ["key", key],
        ["value", f.apply!(key, valueAt(a, key), valueAt(b, key))],
      ]),
    );
    const merged = mapFrom(entries);
    return typed(unlessNull([a, b], merged), merged.type, anyNullable([a, b]));
  }),
  reduce: reducing("reduce"),
  transform: dynamic("array array, change lambda", (items, f) => {
    const [lambda, body] = overItems(items, f);
    return typed(sql`list_transform(${items}, ${lambda})`, arrayOf(body.type, body.nullable), items.nullable);
  }),
  transform_keys: changeEntries((_, value, made) => [made, value]),
  transform_values: changeEntries((key, _, made) => [key, made]),
  zip_with: dynamic("a array, b array, merge lambda", (a, b, f) => {
    const places = typed(
      sql`range(${when(sql`len(${a}) > len(${b})`, sql`len(${a})`, sql`len(${b})`)})`,
      arrayOf(LONG),
    );
    const merged = mapItems(places, place =>
      f.apply!(itemOrNull(a, place).with({ turn: place }), itemOrNull(b, place)),
    );
    return typed(unlessNull([a, b], merged), merged.type, anyNullable([a, b]));
  }),
} satisfies Record<string, Definition>;
