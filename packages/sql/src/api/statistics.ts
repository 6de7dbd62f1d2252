import { badArgument } from "#driver";
import { DOUBLE, isNumeric, STRING } from "#schema";
import { call, castTo, type Expression, literal, ordinal, reference } from "../model/expression.ts";
import { derive, type Relation, select } from "../model/relation.ts";
import type { DataFrame } from "./frame/data-frame.ts";
import { functions as F } from "./functions.ts";

const MIN_SUPPORT = 1e-4;

function statistic(name: string): (column: Expression, number: Expression) => Expression {
  if (name === "mean" || name === "stddev") return (_, number) => call(name, number);
  if (name === "count" || name === "min" || name === "max") return column => call(name, column);
  if (name === "count_distinct" || name === "approx_count_distinct")
    return column => ({ ...call("count", column), distinct: true });
  const percent = /^[\d.]+%$/.test(name) ? Number(name.slice(0, -1)) : Number.NaN;
  if (percent <= 100) return (_, number) => call("percentile_approx", number, literal(percent / 100));
  throw badArgument("A statistic", 'count, count_distinct, mean, stddev, min, max or a percentile such as "75%"', name);
}

/** A row for each statistic, with a column of text for each numeric or string column. */
export function summaryOf(relation: Relation, names: string[]): Relation {
  const statistics = names.map(statistic);
  return derive(relation, input => {
    const columns = input.fields.flatMap(({ name, type }, i) => {
      if (type.kind !== "string" && !isNumeric(type)) return [];
      const value = ordinal(i);
      const number: Expression = isNumeric(type) ? value : { kind: "cast", value, type: DOUBLE, orNull: true };
      return { name, value, number };
    });
    const cells = statistics.flatMap((compute, row) => [
      literal(names[row]),
      ...columns.map(({ value, number }) => castTo(compute(value, number), STRING)),
    ]);
    const rows = call("stack", literal(names.length), ...cells);
    return {
      ...select(input.relation, [
        { kind: "alias", value: rows, names: ["summary", ...columns.map(({ name }) => name)] },
      ]),
      groupBy: [[]],
    };
  });
}

/**
 * Statistics of a DataFrame's columns.
 * @example await df.stat.corr("pay", "bonus")
 */
export class DataFrameStatFunctions {
  readonly #frame: DataFrame;

  /** @internal */
  constructor(frame: DataFrame) {
    this.#frame = frame;
  }

  /**
   * Pearson's correlation. As in Spark, a null counts as 0 here, where `functions.corr` skips its row.
   * @example await df.stat.corr("pay", "bonus")
   */
  async corr(a: string, b: string, method: "pearson" = "pearson"): Promise<number> {
    if (method !== "pearson") throw badArgument("corr's method", '"pearson"', method);
    return (await this.#ofPair("corr", a, b)) ?? Number.NaN;
  }

  /**
   * The sample covariance. As in Spark, a null counts as 0 here.
   * @example await df.stat.cov("pay", "bonus")
   */
  async cov(a: string, b: string): Promise<number> {
    return (await this.#ofPair("covar_samp", a, b)) ?? 0;
  }

  /**
   * The values at these shares of a column, or of each of several. They are exact, whatever error is allowed.
   * @example await df.stat.approxQuantile("pay", [0.5, 0.9], 0.01)
   */
  async approxQuantile<Names extends string | string[]>(
    columns: Names,
    shares: number[],
    _relativeError?: number,
  ): Promise<Names extends string ? number[] : number[][]> {
    const each = [columns].flat().map(name => F.percentile_approx(F.nanvl(name, null), shares));
    const lists = await this.#frame.onlyValue<(number[] | null)[]>(
      "approxQuantile",
      this.#frame.select(F.array(each)).relation,
    );
    const found = lists.map(list => list ?? []);
    return (typeof columns === "string" ? found[0] : found) as Names extends string ? number[] : number[][];
  }

  /**
   * Counts each pair of values, with a row for each of one column and a column for each of the other.
   * @example await df.stat.crosstab("dept", "grade").show();
   */
  crosstab(rows: string, columns: string): DataFrame {
    const [key, pivoted] = [rows, columns].map(name => F.coalesce(F.string(name), F.lit("null")));
    return this.#frame
      .groupBy(key.alias(`${rows}_${columns}`))
      .pivot(pivoted)
      .count()
      .fillna(0);
  }

  /**
   * One row with, for each column, an array of the values that at least the share `support` of the rows have.
   * It is exact, where Spark's may also have rarer ones.
   * @example df.stat.freqItems(["dept", "city"], 0.1)
   */
  freqItems(columns: string[], support = 0.01): DataFrame {
    if (!(support >= MIN_SUPPORT && support <= 1))
      throw badArgument("freqItems's support", `from ${MIN_SUPPORT} to 1`, support);
    if (!Array.isArray(columns) || columns.length === 0)
      throw badArgument("freqItems's columns", "an array of names", columns);
    const total = this.#frame.agg(F.count("*").alias("total"));
    // collect_list leaves out a null, but not a struct that holds one.
    const items = F.transform(F.collect_list(F.struct("item")), held => held.getField("item"));
    return columns
      .map(name =>
        this.#frame
          .groupBy(F.col(name).alias("item"))
          .count()
          .crossJoin(total)
          .where(F.col("count").div(F.col("total")).ge(support))
          .agg(items.alias(`${name}_freqItems`)),
      )
      .reduce((left, right) => left.crossJoin(right));
  }

  /**
   * The same as the DataFrame's `sampleBy`.
   * @example df.stat.sampleBy("dept", { sales: 0.1 })
   */
  sampleBy(...args: Parameters<DataFrame["sampleBy"]>): DataFrame {
    return this.#frame.sampleBy(...args);
  }

  #ofPair(name: string, ...columns: string[]): Promise<number | null> {
    const values = columns.map(column => call("zeroifnull", reference(column)));
    return this.#frame.onlyValue(name, select(this.#frame.relation, [call(name, ...values)]));
  }
}
