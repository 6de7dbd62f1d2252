import { type DataType, DOUBLE, fail, INT } from "#schema";
import { cast } from "../values/casts.ts";
import { as, constantOf, typed, type Value } from "../values/value.ts";
import { type Definition, windowed } from "./definition.ts";

/** Those that Spark shows in capitals take arguments, which change nothing. */
const ranking = (name: string, returns: DataType, shown = name): Definition =>
  windowed(shown === name ? "" : "...ignored? any", fold => typed(as(fold(name, []), returns), returns, false), {
    shown: () => `${shown}()`,
  });

const neighbour = (name: string): Definition =>
  windowed("x any, offset int = 1, fallback value = NULL", (fold, x, offset, fallback) =>
    typed(
      fold(name, [x, offset, cast(fallback, x.type)], { ignoreNulls: fold.ignoreNulls }),
      x.type,
      x.nullable || fallback.nullable,
    ),
  );

export const WINDOWS = {
  cume_dist: ranking("cume_dist", DOUBLE),
  dense_rank: ranking("dense_rank", INT, "DENSE_RANK"),
  lag: neighbour("lag"),
  lead: neighbour("lead"),
  nth_value: windowed("x any, n int, ignoreNulls? boolean", (fold, x, n, flag?: Value) => {
    if (Number(n.constant) < 1) fail(`nth_value counts from 1, so ${n.shown} is no place.`);
    const ignoreNulls = fold.ignoreNulls || (flag !== undefined && constantOf<boolean>(flag, "ignoreNulls argument"));
    return typed(fold("nth_value", [x, n], { ignoreNulls }), x.type);
  }),
  ntile: windowed("buckets int", (fold, buckets) => typed(as(fold("ntile", [buckets]), INT), INT, false)),
  percent_rank: ranking("percent_rank", DOUBLE, "PERCENT_RANK"),
  rank: ranking("rank", INT, "RANK"),
  row_number: ranking("row_number", INT),
} satisfies Record<string, Definition>;
