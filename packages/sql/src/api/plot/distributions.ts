// Histograms and box plots. Tasks compute them from every row, and only the figures reach the driver.
import { formatCount } from "#base";
import type { Column } from "../column.ts";
import type { Row } from "../frame/base.ts";
import type { DataFrame } from "../frame/data-frame.ts";
import { functions as F } from "../functions.ts";
import { type Chart, colorBySeries, maxRowsOf, valueTitle } from "./charts.ts";
import { finite, type Plotted } from "./columns.ts";

/** How far from the box, in its own lengths, a whisker may reach. */
const WHISKER_REACH = 1.5;

const double = (value: number): Column => F.lit(value).cast("double");

/** A row for each finite value, with the index of its column. */
const valuesOf = (frame: DataFrame, columns: Plotted[]): DataFrame =>
  frame
    .select(F.posexplode(F.array(columns.map(finite))))
    .toDF("series", "value")
    .where(F.col("value").isNotNull());

/** Bins of equal width that all the columns share. Each holds its lower edge, and the last its upper one too. */
export async function histogram(frame: DataFrame, columns: Plotted[], bins: number): Promise<Chart> {
  const values = valuesOf(frame, columns);
  const { least, most } = (await values.agg(F.min("value").alias("least"), F.max("value").alias("most")).first())!;
  const [from, to] = least === most ? [least - 0.5, most + 0.5] : [least, most];
  const width = (to - from) / bins;
  const value = F.col("value");
  const edge = (bin: Column): Column => bin.times(double(width)).plus(double(from));
  // The division may round a value that lies at an edge into the bin beside its own.
  const guess = F.floor(value.minus(double(from)).div(double(width)));
  const bin = F.when(value.lt(edge(guess)), guess.minus(1))
    .when(value.ge(edge(guess.plus(1))), guess.plus(1))
    .otherwise(guess);
  const counts = await values
    .groupBy("series", F.least(bin, F.lit(bins - 1)).alias("bin"))
    .count()
    .orderBy("bin", "series")
    .collect();
  const bars = counts.map(({ series, bin, count }) => ({
    series: columns[series].name,
    from: from + bin * width,
    to: bin === bins - 1 ? to : from + (bin + 1) * width,
    count,
  }));
  return {
    data: { values: bars },
    mark: { type: "bar", tooltip: true },
    encoding: {
      x: { field: "from", axis: { title: valueTitle(columns) }, type: "quantitative", bin: { binned: true } },
      x2: { field: "to" },
      y: { field: "count", type: "quantitative", stack: "zero" },
      ...colorBySeries(columns),
    },
  };
}

async function boxOf(values: DataFrame, [q1, median, q3]: number[], mostOutliers: number): Promise<Row> {
  const value = F.col("value");
  const reach = WHISKER_REACH * (q3 - q1);
  const isNear = value.between(double(q1 - reach), double(q3 + reach));
  const near = F.when(isNear, value);
  const { lower, upper, outlierCount } = (await values
    .agg(F.min(near).alias("lower"), F.max(near).alias("upper"), F.count_if(isNear.not()).alias("outlierCount"))
    .first())!;
  const farthestFirst = values.where(isNear.not()).orderBy(F.abs(value.minus(double(median))).desc(), value);
  const outliers = outlierCount > 0 ? (await farthestFirst.take(mostOutliers)).map(row => row.value) : [];
  return { lower, q1, median, q3, upper, outliers, outlierCount };
}

export async function boxPlot(frame: DataFrame, columns: Plotted[]): Promise<Chart> {
  const most = maxRowsOf(frame);
  const quartiles: (number[] | null)[] = await frame.onlyValue(
    "box",
    frame.select(F.array(columns.map(column => F.percentile_approx(finite(column), [0.25, 0.5, 0.75])))).relation,
  );
  const boxes: Row[] = [];
  for (const [index, column] of columns.entries()) {
    const own = quartiles[index];
    if (own) boxes.push({ series: column.name, ...(await boxOf(valuesOf(frame, [column]), own, most)) });
  }
  const y = (field: string): object => ({ field, type: "quantitative", title: "value", scale: { zero: false } });
  const tooltip = ["upper", "q3", "median", "q1", "lower"].map(field => ({ field, type: "quantitative" }));
  const isCut = boxes.some(box => box.outlierCount > most);
  return {
    note: isCut ? `Only the ${formatCount(most)} farthest outliers of a column` : undefined,
    data: { values: boxes },
    encoding: { x: { field: "series", type: "nominal", title: null, sort: null, axis: { labelAngle: 0 } } },
    layer: [
      { mark: "rule", encoding: { y: y("lower"), y2: { field: "upper" } } },
      { mark: { type: "bar", size: 40 }, encoding: { y: y("q1"), y2: { field: "q3" }, tooltip } },
      { mark: { type: "tick", size: 40, color: "black" }, encoding: { y: y("median") } },
      { transform: [{ flatten: ["outliers"] }], mark: "point", encoding: { y: y("outliers") } },
    ],
  };
}
