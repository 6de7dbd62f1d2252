import {
  type ArrayType,
  arrayOf,
  BOOLEAN,
  fail,
  INT,
  isDatetime,
  isFloating,
  isIntegral,
  isNested,
  LONG,
  STRING,
} from "#schema";
import { cast, unify } from "../values/casts.ts";
import { itemOrNull, mapValue } from "../values/extraction.ts";
import { keptApart } from "../values/intervals.ts";
import { array } from "../values/literals.ts";
import { sortedItems } from "../values/ordering.ts";
import { joined } from "../values/printing.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import {
  anyNullable,
  as,
  described,
  elementOf,
  mapItems,
  raise,
  raiseAs,
  struct,
  typed,
  unlessNull,
  type Value,
  variable,
  when,
} from "../values/value.ts";
import { type Definition, dynamic, NULLABLE, SAME, scalar } from "./definition.ts";

const hasNull = (items: Sql): Sql => sql`list_position(${items}, NULL) IS NOT NULL`;
const has = (items: Sql, item: Sql): Sql => sql`list_position(${items}, ${item}) IS NOT NULL`;

function keep(items: Sql, test: (item: Sql, place: Sql) => Sql): Sql {
  const [item, place] = [variable(LONG), variable(LONG)];
  return sql`list_filter(${items}, lambda ${item}, ${place}: ${test(item, place)})`;
}

/** Keeps the first of each value, null among them, in order. */
const distinct = (items: Sql): Sql => keep(items, (item, place) => sql`list_position(${items}, ${item}) = ${place}`);
const withoutNulls = (items: Sql): Sql => keep(items, item => sql`${item} IS NOT NULL`);

/** An array and a value, given one item type. */
function alike(items: Value, item: Value): [Value, Value] {
  const [{ type }, widened] = unify(
    [elementOf(items).with({ shown: `${items.shown}[0]` }), item],
    "array's items and the value",
  );
  return [cast(items, arrayOf(type)), widened];
}

const withItem = (lower: (items: Value, item: Value) => Value): Definition =>
  dynamic("array array, item value", (items, item) => lower(...alike(items, item)));

/** A place beyond either end is reached through nulls. */
function insert(position: Value, items: Value, item: Value): Value {
  const blanks = (count: Sql): Sql => sql`list_resize(${as("[]", items.type)}, greatest(coalesce(${count}, 0), 0))`;
  const before = when(sql`${position} > 0`, sql`${position} - 1`, sql`len(${items}) + ${position} + 1`);
  const parts = [
    sql`${items}[:greatest(${before}, 0)]`,
    blanks(sql`${before} - len(${items})`),
    sql`[${item}]`,
    blanks(sql`-${before}`),
    sql`${items}[greatest(${before}, 0) + 1:]`,
  ];
  const refusal = raiseAs("INVALID_INDEX_OF_ZERO")`array_insert counts from 1, or back from -1, so 0 is no position.`;
  return typed(
    unlessNull([items, position], when(sql`${position} = 0`, refusal, sql`list_concat(${listed(parts)})`)),
    arrayOf(item.type),
  );
}

function ofTwo(lower: (a: Value, b: Value) => Sql, returns?: typeof BOOLEAN): Definition {
  return dynamic("a array, b array", (...given) => {
    const [a, b] = unify(given, "arrays");
    return typed(
      unlessNull([a, b], lower(a, b)),
      returns ?? a.type,
      anyNullable([a, b]) || (returns !== undefined && (a.type as ArrayType).containsNull),
    );
  });
}

const extreme = (name: "list_min" | "list_max"): Definition =>
  dynamic("array array", items => {
    const { type } = elementOf(items);
    const bySorting = sql`${sortedItems(items, `'${name === "list_min" ? "ASC" : "DESC"}', 'NULLS LAST'`)}[1]`;
    if (isNested(type)) return typed(bySorting, type);
    const found = sql`${name}(${items})`;
    // Of 0.0 and -0.0, Spark takes the first.
    return typed(isFloating(type) ? when(sql`${found} = 0`, bySorting, found) : found, type);
  });

const elementAt = (orNull: boolean): Definition =>
  dynamic("collection any, indexOrKey value", (items, key) => {
    if (items.type.kind === "map") return mapValue(items, key);
    if (items.type.kind !== "array" || !(isIntegral(key.type) || key.type.kind === "null"))
      fail("INVALID_EXTRACT_BASE_FIELD_TYPE", `Cannot take \`${key.shown}\` from ${described(items)}.`);
    const size = typed(sql`len(${items})`, LONG);
    const beyond = orNull
      ? "NULL"
      : raiseAs(
          "INVALID_ARRAY_INDEX_IN_ELEMENT_AT",
        )`The index ${key} is out of bounds for an array of ${size} items. Use try_element_at to get NULL instead.`;
    const piece = sql`CASE WHEN abs(${key}) > ${size} THEN ${beyond} WHEN ${key} = 0 THEN ${raiseAs("INVALID_INDEX_OF_ZERO")`element_at counts from 1, or back from -1, so 0 is no index.`}
      ELSE list_extract(${items}, ${key}) END`;
    return typed(unlessNull([items], piece), items.type.element);
  });

const size = scalar("collection any", INT, items => {
  if (items.type.kind === "null") return items;
  if (items.type.kind !== "array" && items.type.kind !== "map")
    fail(`Only an array or a map has a size, and ${described(items)} is neither.`);
  return as(sql`${items.type.kind === "map" ? "cardinality" : "len"}(${items})`, INT);
});

function sequence(first: Value, last: Value, given?: Value): Value {
  const step = given && keptApart(given, first);
  if (!isIntegral(first.type) && !isDatetime(first.type))
    fail(`A sequence is of whole numbers, dates or timestamps, not ${described(first)}.`);
  const [one, zero] = isIntegral(first.type) ? ["1", "0"] : ["to_days(1)", "to_days(0)"];
  const by = step ?? when(sql`${first} <= ${last}`, one, `-${one}`);
  const isWrong = sql`${first} < ${last} AND ${by} <= ${zero} OR ${first} > ${last} AND ${by} >= ${zero}`;
  let items: Sql = sql`generate_series(${first}, ${last}, ${by})`;
  if (step?.type.kind === "interval" && step.type.end !== "second") {
    // Each month is counted from the start, so that the 31st is not lost for good in February.
    const place = variable(LONG);
    items = keep(
      sql`list_transform(range(len(${items})), lambda ${place}: ${first} + ${step} * ${place})`,
      item => sql`${item} BETWEEN least(${first}, ${last}) AND greatest(${first}, ${last})`,
    );
  }
  const type = arrayOf(first.type, false);
  const refusal = raise`A sequence cannot go from ${first} to ${last} by that step.`;
  // DuckDB gives no items for a step of zero.
  if (step) items = when(sql`${first} = ${last} AND ${step} = ${zero}`, sql`[${first}]`, as(items, type));
  return typed(when(isWrong, refusal, as(items, type)), type, anyNullable([first, last, step ?? first]));
}

export const ARRAYS = {
  array: dynamic("...items? any", (...items) => array(items)),
  array_append: withItem((items, item) =>
    typed(unlessNull([items], sql`list_concat(${items}, [${item}])`), arrayOf(item.type), items.nullable),
  ),
  array_compact: dynamic("array array", items =>
    typed(withoutNulls(items), arrayOf(elementOf(items).type, false), items.nullable),
  ),
  array_contains: withItem((items, item) =>
    typed(
      sql`CASE WHEN list_contains(${items}, ${item}) THEN true WHEN ${items} IS NOT NULL AND ${item} IS NOT NULL AND NOT ${hasNull(items)} THEN false END`,
      BOOLEAN,
      anyNullable([items, item, elementOf(items)]),
    ),
  ),
  array_distinct: scalar("array array", SAME, distinct),
  array_except: ofTwo((a, b) => keep(distinct(a), item => sql`NOT ${has(b, item)}`)),
  array_insert: dynamic("array array, position int, item value", (items, position, item) =>
    insert(position, ...alike(items, item)),
  ),
  array_intersect: ofTwo((a, b) => keep(distinct(a), item => has(b, item))),
  array_join: scalar("array array, delimiter text, nullText? text", STRING, (items, delimiter, filler?: Value) => {
    const texts = cast(items, arrayOf(STRING));
    const kept = filler
      ? mapItems(texts, item => typed(sql`coalesce(${item}, ${filler})`, STRING))
      : withoutNulls(texts);
    return unlessNull([delimiter, filler ?? delimiter], joined(kept, delimiter));
  }),
  array_max: extreme("list_max"),
  array_min: extreme("list_min"),
  array_position: withItem((items, item) =>
    typed(
      unlessNull([items, item], as(sql`coalesce(list_position(${items}, ${item}), 0)`, LONG)),
      LONG,
      anyNullable([items, item]),
    ),
  ),
  array_prepend: withItem((items, item) =>
    typed(unlessNull([items], sql`list_concat([${item}], ${items})`), arrayOf(item.type), items.nullable),
  ),
  array_remove: withItem((items, item) =>
    typed(
      unlessNull(
        [item],
        keep(items, each => sql`${each} IS DISTINCT FROM ${item}`),
      ),
      items.type,
      anyNullable([items, item]),
    ),
  ),
  array_repeat: dynamic("item any, count int", (item, count) =>
    typed(
      sql`list_transform(range(${count}), lambda ${variable(LONG)}: ${item})`,
      arrayOf(item.type, item.nullable),
      count.nullable,
    ),
  ),
  array_size: size,
  array_union: ofTwo((a, b) => distinct(sql`list_concat(${a}, ${b})`)),
  arrays_overlap: ofTwo(
    (a, b) =>
      sql`CASE WHEN list_has_any(${a}, ${b}) THEN true WHEN len(${a}) = 0 OR len(${b}) = 0 OR NOT (${hasNull(a)} OR ${hasNull(b)}) THEN false END`,
    BOOLEAN,
  ),
  arrays_zip: dynamic("...arrays array", (...arrays) => {
    const places = typed(sql`range(greatest(${listed(arrays.map(items => sql`len(${items})`))}))`, arrayOf(LONG));
    const zipped = mapItems(places, place =>
      struct(
        arrays.map((items, i) => [items.attribute ? items.name : (items.label ?? String(i)), itemOrNull(items, place)]),
      ),
    );
    return typed(unlessNull(arrays, zipped), zipped.type, anyNullable(arrays));
  }),
  cardinality: size,
  element_at: elementAt(false),
  flatten: dynamic("arrays array", arrays => {
    const { type, nullable } = elementOf(arrays);
    if (type.kind !== "array") fail(`flatten needs an array of arrays, not ${described(arrays)}.`);
    return typed(when(hasNull(arrays), "NULL", sql`flatten(${arrays})`), type, arrays.nullable || nullable);
  }),
  get: dynamic("array array, index int", itemOrNull, NULLABLE),
  reverse: dynamic("strOrArray any", value => {
    if (value.type.kind === "array")
      return typed(unlessNull([value], sql`list_reverse(${value})`), value.type, value.nullable);
    // DuckDB's own reverse keeps a letter and its accent together, where Spark goes by code point.
    const str = cast(value, STRING);
    const byCodePoint = sql`list_aggregate(list_reverse(string_split(${str}, '')), 'string_agg', '')`;
    return typed(when(sql`strlen(${str}) = length(${str})`, sql`reverse(${str})`, byCodePoint), STRING, value.nullable);
  }),
  sequence: dynamic("start alike, stop alike, step? any", sequence),
  size,
  slice: scalar("array array, start int, length int", SAME, (items, start, length) => {
    const first = when(sql`${start} > 0`, start, sql`len(${items}) + ${start} + 1`);
    return unlessNull(
      [items, start, length],
      sql`CASE WHEN ${start} = 0 OR ${length} < 0 THEN ${raiseAs("INVALID_PARAMETER_VALUE.START")`A slice starts from 1, or back from -1, and its length cannot be negative.`}
      WHEN ${first} < 1 OR ${length} = 0 THEN [] ELSE list_slice(${items}, ${first}, ${first} + ${as(length, LONG)} - 1) END`,
    );
  }),
  sort_array: scalar("array array, ascending boolean = true", SAME, (items, ascending) =>
    unlessNull(
      [ascending],
      when(ascending, sortedItems(items, "'ASC', 'NULLS FIRST'"), sortedItems(items, "'DESC', 'NULLS LAST'")),
    ),
  ),
  try_element_at: elementAt(true),
} satisfies Record<string, Definition>;
