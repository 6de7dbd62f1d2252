import {
  arrayOf,
  BINARY,
  BOOLEAN,
  BYTE,
  boundedDecimal,
  type DataType,
  DOUBLE,
  isFloating,
  isIntegral,
  isNested,
  LONG,
  MAX_PRECISION,
  STRING,
} from "#schema";
import { cast } from "../values/casts.ts";
import { fromUnscaled, quotient, unscaled } from "../values/decimals.ts";
import { intervalOf, isMixed, totalOf } from "../values/intervals.ts";
import { arithmetic } from "../values/operators.ts";
import { checkOrderable, direction, orderKey } from "../values/ordering.ts";
import { listed, type Sql, sql } from "../values/sql.ts";
import { as, constantOf, tryAs, typed, unlessOverflow, type Value, when } from "../values/value.ts";
import { aggregate, type Definition, type Fold, type Traits } from "./definition.ts";
import { fitArguments } from "./parameters.ts";

/** One of DuckDB's aggregates with the same meaning. Without `returns`, it has the type of its first argument. */
const plain = (signature: string, name: string, returns?: DataType, traits?: Traits): Definition =>
  aggregate(signature, (fold, ...args) => typed(fold(name, args), returns ?? args[0].type), traits);

const extreme = (name: string): Definition =>
  aggregate("x any", (fold, x) => {
    checkOrderable(x, "compare");
    return typed(isNested(x.type) ? fold(`arg_${name}`, [x, orderKey(x)]) : fold(name, [x]), x.type);
  });

const isInterval = ({ type }: Value): boolean => type.kind === "interval" && !isMixed(type);

/** A result that is made of some aggregates. With `orNull`, it is null where it overflows. */
const finished = (orNull: boolean, totals: Value[], finish: (...totals: Value[]) => Value): Value =>
  orNull ? unlessOverflow(totals, finish) : finish(...totals);

/** The sum of whole numbers, decimals or intervals. */
function exactSum(fold: Fold, x: Value, orNull: boolean): Value {
  const total = (of: Sql): Value => typed(fold("sum", [of]), LONG);
  if (isInterval(x)) return finished(orNull, [total(totalOf(x))], sum => intervalOf(sum, x.type));
  // The cast keeps DuckDB from taking a constant out of the sum, which would hide an overflow in a row.
  if (x.type.kind !== "decimal")
    return typed(orNull ? tryAs(total(sql`CAST(${x} AS HUGEINT)`), LONG) : as(total(x), LONG), LONG);
  const type = boundedDecimal(x.type.precision + 10, x.type.scale);
  if (!orNull || type.precision < MAX_PRECISION || fold.distinct) return typed(as(total(x), type), type);
  // DuckDB's sum would fail by itself, so the first and the last digits are summed apart.
  const base = `CAST(${10n ** 19n} AS HUGEINT)`;
  const halves = ["//", "%"].map(operator => total(sql`${unscaled(x)} ${operator} ${base}`));
  return unlessOverflow(halves, (first, last) => fromUnscaled(sql`${first} * ${base} + ${last}`, type));
}

const sum = (orNull: boolean): Definition =>
  aggregate("x any", (fold, given) => {
    const x = isInterval(given) ? given : asNumber(given, "sum");
    return isFloating(x.type) ? typed(fold("sum", [cast(x, DOUBLE)]), DOUBLE) : exactSum(fold, x, orNull);
  });

const average = (orNull: boolean): Definition =>
  aggregate(
    "x any",
    (fold, given) => {
      const x = isInterval(given) ? given : asNumber(given, "avg");
      const { type } = x;
      if (type.kind !== "decimal" && type.kind !== "interval")
        return typed(fold("avg", [isIntegral(type) ? x : cast(x, DOUBLE)]), DOUBLE);
      const rows = typed(sql`nullif(${fold("count", [x])}, 0)`, LONG);
      return finished(orNull, [exactSum(fold, x, orNull), rows], (total, count) =>
        type.kind === "decimal"
          ? quotient(total, count, boundedDecimal(type.precision + 4, type.scale + 4))
          : arithmetic("/", total, count, true),
      );
    },
    { nullable: true },
  );

const avg = average(false);

function asNumber(value: Value, name: string): Value {
  return value.type.kind === "timestamp" ? cast(value, DOUBLE) : fitArguments(name, "x number", [value])[0];
}

function count(fold: Fold, ...values: Value[]): Value {
  if (values.length > 1) {
    const where = listed(
      values.map(value => sql`${value} IS NOT NULL`),
      " AND ",
    );
    return typed(
      fold("count", [sql`struct_pack(${listed(values.map((value, i) => sql`v${i} := ${value}`))})`], { where }),
      LONG,
      false,
    );
  }
  return typed(fold("count", values[0].nullable || fold.distinct ? values : ["*"]), LONG, false);
}

const pick = (name: "first" | "last", shown?: string): Definition =>
  aggregate(
    "x any, ignoreNulls? boolean",
    (fold, x, flag?: Value) => {
      const ignoreNulls = fold.ignoreNulls || (flag !== undefined && constantOf<boolean>(flag, "ignoreNulls argument"));
      return typed(
        fold.isWindow
          ? fold(`${name}_value`, [x], { ignoreNulls })
          : fold(name, [x], { where: ignoreNulls ? sql`${x} IS NOT NULL` : undefined }),
        x.type,
      );
    },
    { shown: x => `${shown ?? name}(${x})` },
  );

const collect = (distinct: true | undefined, shown: string): Definition =>
  aggregate(
    "x any",
    (fold, x) => {
      const type = arrayOf(x.type, false);
      return typed(
        sql`coalesce(${fold("list", [x], { distinct, where: x.nullable ? sql`${x} IS NOT NULL` : undefined })}, ${as("[]", type)})`,
        type,
        false,
      );
    },
    { shown },
  );

const byExtreme = (name: string): Definition =>
  aggregate("x any, key any", (fold, x, key) => typed(fold(name, [x, orderKey(key)]), x.type));
const statistic = (name: string): Definition => plain("x double", name, DOUBLE);
const regression = (name: string): Definition =>
  aggregate("y double, x double", (fold, y, x) =>
    typed(when(sql`${fold("regr_sxx", [y, x])} <> 0`, fold(name, [y, x])), DOUBLE),
  );
const every = plain("test boolean", "bool_and", BOOLEAN);
const some = plain("test boolean", "bool_or", BOOLEAN);
const listagg = aggregate(
  "x any, delimiter value = NULL",
  (fold, x, delimiter) => {
    const isBytes = x.type.kind === "binary";
    // DuckDB joins only strings.
    const asText = (value: Value): Sql =>
      isBytes ? sql`hex(${cast(value, BINARY)})` : fitArguments("listagg", "x string", [value])[0];
    const joined = fold("string_agg", [asText(x), delimiter.constant === null ? "''" : asText(delimiter)], {
      orderBy: listed(fold.order.map(key => key.sql)),
    });
    return isBytes ? typed(sql`unhex(${joined})`, BINARY) : typed(joined, STRING);
  },
  { takesOrder: true, shownOrder: key => ` ${direction(key)}` },
);

export const AGGREGATES = {
  any: some,
  any_value: pick("first", "any_value"),
  approx_count_distinct: aggregate(
    "x any, relativeError? double",
    (fold, x) => typed(fold("count", [x], { distinct: true }), LONG, false),
    { shown: x => `approx_count_distinct(${x})` },
  ),
  array_agg: collect(undefined, "collect_list"),
  avg,
  bit_and: plain("x integral", "bit_and"),
  bit_or: plain("x integral", "bit_or"),
  bit_xor: plain("x integral", "bit_xor"),
  bool_and: every,
  bool_or: some,
  collect_list: collect(undefined, "collect_list"),
  collect_set: collect(true, "collect_set"),
  corr: aggregate("x double, y double", (fold, x, y) =>
    typed(when(sql`${fold("regr_count", [x, y])} > 1`, fold("corr", [x, y])), DOUBLE),
  ),
  count: aggregate("...values any", count),
  count_if: aggregate("test boolean", (fold, test) => typed(fold("count", [when(test, "true")]), LONG, false)),
  covar_pop: plain("x double, y double", "covar_pop", DOUBLE),
  covar_samp: plain("x double, y double", "covar_samp", DOUBLE),
  every,
  first: pick("first"),
  first_value: pick("first", "first_value"),
  grouping: { kind: "grouping", signature: "key any", returns: BYTE },
  grouping_id: { kind: "grouping", signature: "...keys? any", returns: LONG },
  kurtosis: statistic("kurtosis_pop"),
  last: pick("last"),
  last_value: pick("last", "last_value"),
  listagg,
  max: extreme("max"),
  max_by: byExtreme("arg_max_null"),
  mean: avg,
  min: extreme("min"),
  min_by: byExtreme("arg_min_null"),
  product: statistic("product"),
  regr_avgx: plain("y double, x double", "regr_avgx", DOUBLE),
  regr_avgy: plain("y double, x double", "regr_avgy", DOUBLE),
  regr_count: aggregate("y double, x double", (fold, y, x) => typed(as(fold("regr_count", [y, x]), LONG), LONG, false)),
  regr_intercept: regression("regr_intercept"),
  regr_r2: regression("regr_r2"),
  regr_slope: regression("regr_slope"),
  regr_sxx: plain("y double, x double", "regr_sxx", DOUBLE),
  regr_sxy: plain("y double, x double", "regr_sxy", DOUBLE),
  regr_syy: plain("y double, x double", "regr_syy", DOUBLE),
  skewness: aggregate("x double", (fold, x) => {
    // DuckDB's is corrected for a sample, and Spark's is not.
    const n = fold("count", [x]);
    const population = when(sql`${n} = 2`, "0", sql`${fold("skewness", [x])} * (${n} - 2) / sqrt(${n} * (${n} - 1))`);
    return typed(when(sql`${fold("min", [x])} < ${fold("max", [x])}`, population), DOUBLE);
  }),
  some,
  std: statistic("stddev_samp"),
  stddev: statistic("stddev_samp"),
  stddev_pop: statistic("stddev_pop"),
  stddev_samp: statistic("stddev_samp"),
  string_agg: listagg,
  sum: sum(false),
  try_avg: average(true),
  try_sum: sum(true),
  var_pop: statistic("var_pop"),
  var_samp: statistic("var_samp"),
  variance: statistic("var_samp"),
} satisfies Record<string, Definition>;
