// Sketches: bytes that sum up a column, and that can be stored and merged. KLL's give quantiles, and theta's count
// distinct values.
import type { KllItem, ThetaItem } from "#builtins";
import {
  arrayOf,
  BINARY,
  type DataType,
  DOUBLE,
  FLOAT,
  fail,
  INT,
  isFloating,
  isIntegral,
  LONG,
  STRING,
} from "#schema";
import { builtin } from "../values/builtins.ts";
import { cast } from "../values/casts.ts";
import { array } from "../values/literals.ts";
import { sql } from "../values/sql.ts";
import { constantOf, described, nullOf, typed, unlessNull, type Value } from "../values/value.ts";
import { aggregate, type Definition, dynamic, NEVER_NULL, scripted } from "./definition.ts";
import { collected } from "./distributions.ts";

function sized(size: Value, name: string, least: number, most: number): Value {
  const given = constantOf<number>(size, `${name} of a sketch`);
  return given >= least && given <= most ? size : fail(`A sketch's ${name} is from ${least} to ${most}, not ${given}.`);
}

const checkedK = (k: Value): Value => sized(k, "k", 8, 65_535);
const checkedEntries = (lgEntries: Value): Value => sized(lgEntries, "lgNomEntries", 4, 26);

const refuseItem = (x: Value, wanted: string): never =>
  fail("DATATYPE_MISMATCH.UNEXPECTED_INPUT_TYPE", `This sketch takes ${wanted}, not ${described(x)}. Cast it first.`);

/** A function of two sketches, from one of a list of them. */
const ofPair = (first: Value, second: Value, combine: (both: Value) => Value): Value =>
  typed(unlessNull([first, second], combine(typed(sql`[${first}, ${second}]`, arrayOf(BINARY)))), BINARY);

const KLL_TYPES: Record<KllItem, { type: DataType; takes(type: DataType): boolean; wanted: string }> = {
  bigint: { type: LONG, takes: isIntegral, wanted: "whole numbers" },
  float: { type: FLOAT, takes: ({ kind }) => kind === "float", wanted: "floats" },
  double: { type: DOUBLE, takes: isFloating, wanted: "floats or doubles" },
};

function kllFunctions(item: KllItem) {
  const { type, takes, wanted } = KLL_TYPES[item];
  /** Asks about one value, or about each of an array. */
  const asking = (
    parameter: string,
    name: "kllQuantiles" | "kllRanks",
    given: DataType,
    returns: DataType,
  ): Definition =>
    dynamic(`sketch binary, ${parameter} any`, (sketch, asked) => {
      const isList = asked.type.kind === "array";
      const list = cast(isList ? asked : array([asked]), arrayOf(given));
      const answers = builtin(
        name,
        [sketch, isList ? list : typed(unlessNull([asked], list), list.type)],
        arrayOf(returns),
        item,
      );
      return isList ? answers : typed(sql`${answers}[1]`, returns);
    });
  return {
    merge_agg: aggregate(
      "sketch binary, k? int",
      (fold, sketch, k) => builtin("kllMerge", [collected(fold, sketch), k ? checkedK(k) : nullOf(INT)], BINARY, item),
      NEVER_NULL,
    ),
    sketch_agg: aggregate(
      "x number, k? int",
      (fold, x, k) => {
        const values = collected(fold, takes(x.type) ? cast(x, type) : refuseItem(x, wanted));
        return builtin("kllOf", [values, k ? checkedK(k) : nullOf(INT)], BINARY, item);
      },
      NEVER_NULL,
    ),
    sketch_get_n: dynamic("sketch binary", sketch => builtin("kllCount", [sketch], LONG, item)),
    sketch_get_quantile: asking("rank", "kllQuantiles", DOUBLE, type),
    sketch_get_rank: asking("value", "kllRanks", type, DOUBLE),
    sketch_merge: dynamic("left binary, right binary", (left, right) =>
      ofPair(left, right, both => builtin("kllMerge", [both, nullOf(INT)], BINARY, item)),
    ),
    sketch_to_string: dynamic("sketch binary", sketch => builtin("kllText", [sketch], STRING, item)),
  };
}

const KLL = Object.fromEntries(
  (Object.keys(KLL_TYPES) as KllItem[]).flatMap(item =>
    Object.entries(kllFunctions(item)).map(([name, definition]) => [`kll_${name}_${item}`, definition]),
  ),
) as Record<`kll_${keyof ReturnType<typeof kllFunctions>}_${KllItem}`, Definition>;

function thetaItem(x: Value): [ThetaItem, Value] {
  const { type } = x;
  if (isIntegral(type)) return ["long", x];
  if (isFloating(type)) return ["double", cast(x, DOUBLE)];
  if (type.kind === "string" || type.kind === "binary") return ["binary", cast(x, BINARY)];
  if (type.kind === "array" && type.element.kind === "integer") return ["ints", x];
  if (type.kind === "array" && type.element.kind === "long") return ["longs", x];
  return refuseItem(x, "numbers that are not decimals, strings, bytes, or arrays of INT or BIGINT");
}

export const SKETCHES = {
  ...KLL,
  theta_difference: scripted("left binary, right binary", BINARY, "thetaDifference"),
  theta_intersection: dynamic("left binary, right binary", (left, right) =>
    ofPair(left, right, both => builtin("thetaIntersection", [both], BINARY)),
  ),
  theta_intersection_agg: aggregate(
    "sketch binary",
    (fold, sketch) => builtin("thetaIntersection", [collected(fold, sketch, true)], BINARY),
    NEVER_NULL,
  ),
  theta_sketch_agg: aggregate(
    "x any, lgNomEntries int = 12",
    (fold, x, lgEntries) => {
      const [item, value] = thetaItem(x);
      return builtin("thetaOf", [collected(fold, value, true), checkedEntries(lgEntries)], BINARY, item);
    },
    NEVER_NULL,
  ),
  theta_sketch_estimate: scripted("sketch binary", LONG, "thetaEstimate"),
  theta_union: dynamic("left binary, right binary, lgNomEntries int = 12", (left, right, lgEntries) =>
    ofPair(left, right, both => builtin("thetaUnion", [both, checkedEntries(lgEntries)], BINARY)),
  ),
  theta_union_agg: aggregate(
    "sketch binary, lgNomEntries int = 12",
    (fold, sketch, lgEntries) =>
      builtin("thetaUnion", [collected(fold, sketch, true), checkedEntries(lgEntries)], BINARY),
    NEVER_NULL,
  ),
} satisfies Record<string, Definition>;
