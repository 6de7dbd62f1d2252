// Functions that give each row a value of its own. Each is a plain function of which row it is, so it may be computed
// anywhere, and any number of times. lowering/row-numbers.ts says what tells rows apart.

import { commonType, type DataType, DOUBLE, fail, INT, isFloating, LONG, STRING } from "#schema";
import { builtin } from "../values/builtins.ts";
import { cast } from "../values/casts.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import { anyNullable, as, bound, once, typed, type Value } from "../values/value.ts";
import type { Definition, RowIdentity } from "./definition.ts";

const seeded = (
  returns: DataType,
  shown: Definition["shown"],
  lower: (row: RowIdentity, seed: Value) => Sql,
): Definition => ({
  kind: "draw",
  signature: "seed? long",
  shown,
  lower: (row, seed) => typed(lower(row, seed), returns, false),
});

/** From 0 up to 1. The streams of one seed are independent. */
export const uniform = ({ key }: RowIdentity, seed: Sql, stream = 0): Sql =>
  sql`((hash(xor(hash(${listed(key)}), hash(concat(${seed}, ':${stream}')))) >> 11) / ${2 ** 53})`;

/** Of version 4. */
function uuid({ key }: RowIdentity, seed: Value): Sql {
  const digits = sql`md5(concat_ws(':', ${seed}, ${listed(key)}))`;
  return bound([digits], all => {
    const part = (first: number, count: number): Sql => sql`substring(${all}, ${first}, ${count})`;
    const variant = sql`substring('89ab89ab89ab89ab', instr('0123456789abcdef', ${part(17, 1)}), 1)`;
    return sql`concat(${part(1, 8)}, '-', ${part(9, 4)}, '-4', ${part(14, 3)}, '-', ${variant}, ${part(18, 3)}, '-', ${part(21, 12)})`;
  });
}

/** A whole number with Poisson's distribution, for a `draw` from 0 up to 1. */
export function poisson(draw: Sql, mean: number): Sql {
  const steps: Sql[] = [];
  const last = Math.ceil(mean + 10 * Math.sqrt(mean) + 10);
  for (let count = 0, logChance = -mean, total = 0; count < last; logChance += Math.log(mean / ++count)) {
    total += Math.exp(logChance);
    if (total > 1e-18) steps.push(sql`WHEN ${draw} < ${total.toExponential()} THEN ${count}`);
  }
  return sql`CASE ${listed(steps, " ")} ELSE ${last} END`;
}

/** The arguments for Spark's own generator. Each call of a lambda has another seed. */
function placeOf({ id, turns = [] }: RowIdentity, seed: Value): Value[] {
  const given = sql`coalesce(${seed}, 0)`;
  const own = turns.length > 0 ? sql`hash(${given}, ${listed(turns)}) >> 1` : given;
  return [own, sql`${id()} >> 33`, sql`${id()} & ${2 ** 33 - 1}`].map(piece => typed(as(piece, LONG), LONG));
}

function between(row: RowIdentity, min: Value, max: Value, seed: Value): Value {
  const types = [min.type, max.type];
  const decimals = types.filter(type => type.kind === "decimal");
  const type =
    types.find(({ kind }) => kind === "double") ??
    types.find(isFloating) ??
    (decimals.length === 1 ? decimals[0] : commonType(min.type, max.type)!);
  const [low, high] = [cast(min, DOUBLE), cast(max, DOUBLE)];
  const share = builtin("randomShare", placeOf(row, seed), DOUBLE);
  return cast(typed(sql`(${low} + (${high} - ${low}) * ${share})`, DOUBLE, anyNullable([min, max])), type);
}

function randomText(row: RowIdentity, length: Value, seed: Value): Value {
  if (Number(length.constant) < 0) fail(`randstr cannot make a string of ${length.shown} characters.`);
  return builtin("randomText", [...placeOf(row, seed), typed(sql`coalesce(${length}, 0)`, INT)], STRING).with({
    nullable: false,
  });
}

function shuffled({ key }: RowIdentity, items: Value, seed: Value): Value {
  const keys = (all: Sql): Sql =>
    sql`list_transform(range(len(${all})), lambda place: hash(xor(hash(${listed(key)}), hash(concat(${seed}, ':', place)))))`;
  return typed(
    once(items, all => sql`list_select(${all}, list_grade_up(${keys(all)}))`),
    items.type,
    items.nullable,
  );
}

const rand = seeded(DOUBLE, "rand", uniform);

export const DRAWS = {
  monotonically_increasing_id: { kind: "draw", signature: "", lower: row => typed(row.id(), LONG, false) },
  rand,
  randn: seeded(
    DOUBLE,
    "randn",
    (row, seed) => sql`(sqrt(-2 * ln(1 - ${uniform(row, seed)})) * cos(2 * pi() * ${uniform(row, seed, 1)}))`,
  ),
  random: rand,
  randstr: { kind: "draw", signature: "length int, seed? long", lower: randomText },
  shuffle: { kind: "draw", signature: "array array, seed? long", lower: shuffled, shown: items => `shuffle(${items})` },
  uniform: { kind: "draw", signature: "min number, max number, seed? long", lower: between },
  uuid: seeded(STRING, () => "uuid()", uuid),
} satisfies Record<string, Definition>;
