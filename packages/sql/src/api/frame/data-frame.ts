import { badArgument, type RDD } from "#driver";
import { call, type Expression, STAR } from "../../model/expression.ts";
import { cube, rollup, select } from "../../model/relation.ts";
import { type Column, type ColumnOrName, columnsOf, type Several } from "../column.ts";
import { type Aggregates, GroupedData } from "../grouped-data.ts";
import { DataFrameNaFunctions } from "../missing-values.ts";
import { Observation } from "../observation.ts";
import { DataFramePlots } from "../plot/accessor.ts";
import { refuseMembers } from "../refusals.ts";
import { DataFrameStatFunctions, summaryOf } from "../statistics.ts";
import { ArrowMethods } from "./arrow.ts";

type Na<Method extends "drop" | "fill" | "replace"> = Parameters<DataFrameNaFunctions[Method]>;

/**
 * A table with named, typed columns, computed in parallel. Transformations are lazy and give new DataFrames.
 * Actions return promises, and a mistaken name or type is reported then, with the place of the call that had it.
 * @example await spark.read.parquet("orders").filter("total > 100").groupBy("country").count().show();
 */
export class DataFrame extends ArrowMethods {
  /**
   * Groups the rows, for an aggregate to follow.
   * @example df.groupBy("dept").agg(F.avg("pay"))
   */
  groupBy(...columns: Several<ColumnOrName>): GroupedData {
    const keys = columnsOf("groupBy", columns);
    return new GroupedData(this, keys, { groupBy: [keys] });
  }

  /**
   * Another name for `groupBy`.
   * @example df.groupby("dept").count()
   */
  groupby(...columns: Several<ColumnOrName>): GroupedData {
    return this.groupBy(...columns);
  }

  /**
   * Groups by the columns, and by each shorter list that they begin with, for subtotals and a total.
   * @example df.rollup("year", "month").sum("sold")
   */
  rollup(...columns: Several<ColumnOrName>): GroupedData {
    const keys = columnsOf("rollup", columns);
    return new GroupedData(this, keys, { groupBy: rollup(keys.map(key => [key])) });
  }

  /**
   * Groups by every combination of the columns.
   * @example df.cube("size", "colour").count()
   */
  cube(...columns: Several<ColumnOrName>): GroupedData {
    const keys = columnsOf("cube", columns);
    return new GroupedData(this, keys, { groupBy: cube(keys.map(key => [key])) });
  }

  /**
   * Groups by each of several lists of columns. `columns` are the keys that the result shows.
   * @example df.groupingSets([["city", "model"], ["city"], []], "city", "model").sum("sold")
   */
  groupingSets(sets: ColumnOrName[][], ...columns: Several<ColumnOrName>): GroupedData {
    const keysOf = (given: Several<ColumnOrName>): Expression[] => columnsOf("groupingSets", given);
    const [keys, groupBy] = [keysOf(columns), sets.map(keysOf)];
    // `grouping_id` has a bit for each key in this order.
    return new GroupedData(this, keys, { groupBy, listedKeys: [...keys, ...groupBy.flat()] });
  }

  /**
   * The same rows. The first action also computes these aggregates of them, for `observation.get`.
   * @example df.observe(seen, F.count("*").alias("rows"), F.max("pay").alias("top"))
   */
  observe(observation: Observation, ...metrics: Several<Column>): DataFrame {
    if (!(observation instanceof Observation))
      throw badArgument("observe's first argument", "an Observation", observation);
    const items = columnsOf("observe", metrics);
    if (items.length === 0) throw badArgument("observe's metric", 'an aggregate such as F.count("*")', undefined);
    return this.step("observe", observation.watch(this.workspace, this.relation, items));
  }

  /**
   * Aggregates all the rows into one.
   * @example df.agg(F.min("pay"), F.max("pay"))
   */
  agg(...aggregates: Aggregates): DataFrame {
    return this.groupBy().agg(...aggregates);
  }

  /**
   * Drops, fills or replaces missing values.
   * @example df.na.fill(0)
   */
  get na(): DataFrameNaFunctions {
    return new DataFrameNaFunctions(this);
  }

  /**
   * The same as `na.drop`.
   * @example df.dropna({ subset: ["email"] })
   */
  dropna(...args: Na<"drop">): DataFrame {
    return this.na.drop(...args);
  }

  /**
   * The same as `na.fill`.
   * @example df.fillna({ dept: "none", pay: 0 })
   */
  fillna(...args: Na<"fill">): DataFrame {
    return this.na.fill(...args);
  }

  /**
   * The same as `na.replace`.
   * @example df.replace("n/a", null)
   */
  replace(...args: Na<"replace">): DataFrame {
    return this.na.replace(...args);
  }

  /**
   * Charts, for a notebook or a web page.
   * @example await df.plot.bar("dept", "pay").show();
   */
  get plot(): DataFramePlots {
    return new DataFramePlots(this);
  }

  /**
   * Correlations, quantiles and cross tables.
   * @example await df.stat.corr("pay", "bonus")
   */
  get stat(): DataFrameStatFunctions {
    return new DataFrameStatFunctions(this);
  }

  /**
   * The same as `stat.corr`.
   * @example await df.corr("pay", "bonus")
   */
  corr(a: string, b: string, method?: "pearson"): Promise<number> {
    return this.stat.corr(a, b, method);
  }

  /**
   * The same as `stat.cov`.
   * @example await df.cov("pay", "bonus")
   */
  cov(a: string, b: string): Promise<number> {
    return this.stat.cov(a, b);
  }

  /**
   * The same as `stat.crosstab`.
   * @example df.crosstab("dept", "grade")
   */
  crosstab(rows: string, columns: string): DataFrame {
    return this.stat.crosstab(rows, columns);
  }

  /**
   * The same as `stat.freqItems`.
   * @example df.freqItems(["dept", "city"], 0.1)
   */
  freqItems(columns: string[], support?: number): DataFrame {
    return this.stat.freqItems(columns, support);
  }

  /**
   * The same as `stat.approxQuantile`.
   * @example await df.approxQuantile("pay", [0.5, 0.9], 0)
   */
  approxQuantile<Names extends string | string[]>(
    columns: Names,
    shares: number[],
    relativeError?: number,
  ): Promise<Names extends string ? number[] : number[][]> {
    return this.stat.approxQuantile(columns, shares, relativeError);
  }

  /**
   * The count, mean, standard deviation, least and greatest of numeric and string columns, as text.
   * @example await df.describe("pay").show();
   */
  describe(...names: Several<string>): DataFrame {
    const input = names.flat().length > 0 ? this.select(...names) : this;
    return this.step("describe", summaryOf(input.relation, ["count", "mean", "stddev", "min", "max"]));
  }

  /**
   * As `describe`, with quartiles or with the statistics named.
   * @example await df.summary("min", "90%", "max").show();
   */
  summary(...statistics: Several<string>): DataFrame {
    const given = statistics.flat();
    const names = given.length > 0 ? given : ["count", "mean", "stddev", "min", "25%", "50%", "75%", "max"];
    return this.step("summary", summaryOf(this.relation, names));
  }

  /**
   * Each row as a line of JSON.
   * @example await df.toJSON().first()
   */
  toJSON(): RDD<string> {
    const lines = this.step("toJSON", select(this.relation, [call("to_json", call("struct", STAR))]));
    return lines.toDF("line").rdd.map(row => row.line);
  }

  /**
   * Gives this DataFrame back. Joins and partitions are planned from measured sizes.
   * @example countries.hint("broadcast")
   */
  hint(_name: string, ..._parameters: unknown[]): DataFrame {
    return this;
  }

  /**
   * Applies a function to this DataFrame, so that your own steps chain like the others.
   * @example df.transform(withTax, 0.2).select("total")
   */
  transform<Args extends unknown[]>(f: (frame: DataFrame, ...args: Args) => DataFrame, ...args: Args): DataFrame {
    return f(this, ...args);
  }
}

refuseMembers(DataFrame, {
  "toPandas pandas_api": "Use toArrow() or collect().",
  mapInPandas: "Use mapInArrow.",
  "writeStream withWatermark dropDuplicatesWithinWatermark": "It runs batch queries, and no streams.",
  repartitionById: "Use repartition, or rdd.partitionBy.",
  asTable: "Use flatMapGroups or lateralJoin in place of a table function.",
  executionInfo: "Use explain(), or the job's page in the web UI.",
  mergeInto: "Use MERGE INTO in spark.sql.",
  registerTempTable: "Use createOrReplaceTempView.",
});
