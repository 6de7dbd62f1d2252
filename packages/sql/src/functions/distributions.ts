// Aggregates that tell how values are spread: percentiles, the mode, histograms and bitmaps.

import {
  arrayOf,
  BINARY,
  column,
  countsMonths,
  type DataType,
  DOUBLE,
  fail,
  INT,
  interval,
  isDatetime,
  isIntegral,
  LONG,
  structOf,
} from "#schema";
import { builtin } from "../values/builtins.ts";
import { cast } from "../values/casts.ts";
import { intervalOf, isMixed, totalOf } from "../values/intervals.ts";
import { literalValue } from "../values/literals.ts";
import { orderKey } from "../values/ordering.ts";
import { type Sql, sql } from "../values/sql.ts";
import { as, bound, constantOf, described, mapItems, struct, typed, type Value, when } from "../values/value.ts";
import { aggregate, type Definition, type Fold, scalar, scripted } from "./definition.ts";
import { fitArguments } from "./parameters.ts";

/** The group's values that are not null. */
export const collected = (fold: Fold, x: Value, distinct?: true): Value =>
  typed(fold("list", [x], { distinct, where: sql`${x} IS NOT NULL` }), arrayOf(x.type));

function sharesOf(shares: Value): Value {
  const isShare = ({ constant }: Value): boolean => typeof constant === "number" && constant >= 0 && constant <= 1;
  if (!(shares.items ?? [shares]).every(isShare))
    fail(`The share of a percentile must be a constant from 0 to 1, not \`${shares.shown}\`.`);
  const type = shares.type.kind === "array" ? arrayOf(DOUBLE) : DOUBLE;
  return typed(as(shares, type), type);
}

function quantile(fold: Fold, name: string, x: Value, shares: Value, descending = false): Value {
  const piece = sharesOf(shares);
  // DuckDB counts from the top for a negative share.
  return typed(fold(name, [x, descending ? sql`-${piece}` : piece]), shares.items ? arrayOf(x.type, false) : x.type);
}

/** What `find` makes of the values as doubles. Of intervals, it makes intervals again. */
function ofDoubles(x: Value, name: string, find: (x: Value) => Value): Value {
  if (x.type.kind !== "interval" || isMixed(x.type)) return find(fitArguments(name, "x double", [x])[0]);
  const type = countsMonths(x.type) ? interval("year", "month") : interval("day", "second");
  const found = find(cast(totalOf(x), DOUBLE));
  const back = (total: Value): Value => intervalOf(sql`trunc(${total})`, type);
  return found.type.kind === "array" ? mapItems(found, back) : back(found);
}

function weighted(fold: Fold, x: Value, shares: Value, frequency: Value): Value {
  const pair = struct([
    ["value", x],
    ["count", frequency],
  ]);
  const pairs = typed(
    fold("list", [pair], { where: sql`${x} IS NOT NULL AND ${frequency} IS NOT NULL` }),
    arrayOf(pair.type),
  );
  const all = shares.items ? sharesOf(shares) : typed(sql`[${sharesOf(shares)}]`, arrayOf(DOUBLE));
  const found = builtin("weightedPercentiles", [pairs, all], arrayOf(DOUBLE, false));
  return shares.items ? found : typed(sql`${found}[1]`, DOUBLE);
}

const withinGroup = (name: string): Definition =>
  aggregate(
    "share double",
    (fold, share) => {
      const [key] = fold.order;
      if (fold.order.length !== 1) fail("This percentile needs WITHIN GROUP (ORDER BY x).");
      return ofDoubles(key.value, "a percentile", x =>
        key.descending && share.constant === 0
          ? typed(fold("max", [x]), DOUBLE)
          : quantile(fold, name, x, share, key.descending),
      );
    },
    { takesOrder: true },
  );

const approximatePercentile = aggregate("x any, share any, accuracy long = 10000", (fold, x, shares) => {
  const isOrdered = isDatetime(x.type) || x.type.kind === "interval";
  return quantile(fold, "quantile_disc", isOrdered ? x : fitArguments("percentile_approx", "x number", [x])[0], shares);
});

/** The mode of whole numbers, with a tie settled as Spark settles it. */
function commonest(fold: Fold, x: Value): Sql {
  const counts = fold("histogram", [x]);
  const ties = bound(
    [sql`list_max(map_values(${counts}))`],
    most =>
      sql`list_transform(list_filter(map_entries(${counts}), lambda each: each.value = ${most}), lambda each: each.key)`,
  );
  const others = [typed(as(sql`cardinality(${counts})`, INT), INT), literalValue(x.type.kind === "long")];
  return builtin("firstInTable", [typed(ties, arrayOf(x.type)), ...others], x.type);
}

/** DuckDB settles a tie by which value it sees first. */
function mode(fold: Fold, given?: Value, deterministic?: Value): Value {
  const [key] = fold.order;
  if (fold.order.length !== (given ? 0 : 1)) fail("mode takes either a value, or WITHIN GROUP (ORDER BY x).");
  if (!given) return typed(fold("mode", [key.value], { orderBy: key.sql }), key.value.type);
  const takesLeast = deterministic && constantOf<boolean>(deterministic, "second argument of mode");
  if (!takesLeast && !fold.isWindow && isIntegral(given.type)) return typed(commonest(fold, given), given.type);
  return typed(fold("mode", [given], { orderBy: takesLeast ? orderKey(given) : undefined }), given.type);
}

function histogram(fold: Fold, x: Value, bins: Value): Value {
  if (constantOf<number>(bins, "number of bins") < 2) fail(`A histogram needs at least 2 bins, not ${bins.shown}.`);
  const binsOf = (type: DataType): DataType => arrayOf(structOf([column("x", type), column("y", DOUBLE)]));
  return cast(builtin("histogram", [collected(fold, cast(x, DOUBLE)), bins], binsOf(DOUBLE)), binsOf(x.type));
}

function countMinSketch(fold: Fold, x: Value, ...settings: Value[]): Value {
  const [error, confidence] = settings
    .slice(0, 2)
    .map(setting => constantOf<number>(setting, "setting of count_min_sketch"));
  if (!(error > 0 && confidence > 0 && confidence < 1))
    fail("count_min_sketch needs an epsilon above 0, and a confidence between 0 and 1.");
  if (!isIntegral(x.type) && x.type.kind !== "string" && x.type.kind !== "binary")
    fail(`count_min_sketch counts whole numbers, strings or bytes, not ${described(x)}.`);
  return builtin("countMinSketch", [collected(fold, isIntegral(x.type) ? x : cast(x, BINARY)), ...settings], BINARY);
}

const merging = (operator: "and" | "or"): Definition =>
  aggregate("bitmap binary", (fold, bitmap) =>
    builtin("mergeBitmaps", [collected(fold, bitmap, true)], BINARY, operator),
  );

const BITMAP_BITS = 32_768;
const ofSign = (x: Value, positive: Sql, otherwise: Sql): Sql => as(when(sql`${x} > 0`, positive, otherwise), LONG);

export const DISTRIBUTIONS = {
  approx_percentile: approximatePercentile,
  bitmap_and_agg: merging("and"),
  bitmap_bit_position: scalar("x long", LONG, x =>
    ofSign(x, sql`(${x} - 1) % ${BITMAP_BITS}`, sql`-(${x} % ${BITMAP_BITS})`),
  ),
  bitmap_bucket_number: scalar("x long", LONG, x =>
    ofSign(x, sql`1 + (${x} - 1) // ${BITMAP_BITS}`, sql`${x} // ${BITMAP_BITS}`),
  ),
  bitmap_construct_agg: aggregate("place long", (fold, place) =>
    builtin("bitmapOf", [collected(fold, place, true)], BINARY),
  ),
  bitmap_count: scripted("bitmap binary", LONG, "countBits"),
  bitmap_or_agg: merging("or"),
  count_min_sketch: aggregate("column any, epsilon double, confidence double, seed long", countMinSketch),
  histogram_numeric: aggregate("x number, bins int", histogram),
  median: aggregate("x any", (fold, given) => ofDoubles(given, "median", x => typed(fold("median", [x]), DOUBLE))),
  mode: aggregate("x? any, deterministic? boolean", mode, {
    takesOrder: true,
    // Spark names the column for the opposite order.
    shownOrder: key => (key.descending ? "" : " DESC"),
    shown: (x = "", takesLeast) => (takesLeast === "true" ? `mode() WITHIN GROUP (ORDER BY ${x} DESC)` : `mode(${x})`),
  }),
  percentile: aggregate("x any, share any, frequency integral = 1", (fold, given, shares, frequency) =>
    ofDoubles(given, "percentile", x =>
      frequency.constant === 1 ? quantile(fold, "quantile_cont", x, shares) : weighted(fold, x, shares, frequency),
    ),
  ),
  percentile_approx: approximatePercentile,
  percentile_cont: withinGroup("quantile_cont"),
  percentile_disc: withinGroup("quantile_disc"),
} satisfies Record<string, Definition>;
