// Plots of y against x. Their data has fixed field names, because Vega-Lite reads dots and brackets in a name as a path.
// Column names are the titles of axes and legends alone: it pastes a field's title into its tooltip's code unescaped.
import { formatCount } from "#base";
import { isDatetime, isNumeric } from "#schema";
import type { Column } from "../column.ts";
import type { Row } from "../frame/base.ts";
import type { DataFrame } from "../frame/data-frame.ts";
import { functions as F } from "../functions.ts";
import { asLabel, finite, type Plotted } from "./columns.ts";
import type { VegaLiteSpec } from "./plot.ts";

/** A specification without its size and title. `note` says what it leaves out. */
export type Chart = VegaLiteSpec & { note?: string };

/** Fixed, so that a cell draws the same points again. Unusual, since a column made with the same seed would be biased. */
const SAMPLE_SEED = 1_846_207_393;

export const maxRowsOf = (frame: DataFrame): number =>
  frame.workspace.config.settings["spark.sql.pyspark.plotting.max_rows"];

/** A colour for each column, if there are several. */
export const colorBySeries = (columns: Plotted[]): object =>
  columns.length > 1 ? { color: { field: "series", type: "nominal", title: null, sort: null } } : {};

export const valueTitle = (columns: Plotted[]): string => (columns.length === 1 ? columns[0].name : "value");

/** A point for each row and series. */
const pointsOf = (rows: Row[], ys: Plotted[]): Row[] =>
  rows.flatMap(({ x, y }) => ys.map(({ name }, index) => ({ x, y: y[index], series: name })));

function axisOf(x: Plotted): { value: Column; encoding: object } {
  if (isNumeric(x.type)) return { value: finite(x), encoding: { type: "quantitative", scale: { zero: false } } };
  if (!isDatetime(x.type)) return { value: asLabel(x), encoding: { type: "nominal", sort: null } };
  // The session's clock time, drawn as UTC, so that the zone of the reader's browser moves nothing.
  return { value: x.column.cast("timestamp_ntz"), encoding: { type: "temporal", scale: { type: "utc" } } };
}

/** Marks for every row, or for a random sample of them, in the DataFrame's order. */
export async function sampledChart(frame: DataFrame, mark: string, x: Plotted, ys: Plotted[]): Promise<Chart> {
  const most = maxRowsOf(frame);
  const { value, encoding } = axisOf(x);
  const drawn = await frame
    .select(value.alias("x"), F.array(ys.map(finite)).alias("y"), F.monotonically_increasing_id().alias("place"))
    .orderBy(F.rand(SAMPLE_SEED))
    .limit(most + 1)
    .collect();
  const rows = drawn
    .slice(0, most)
    .sort((a, b) => (a.place < b.place ? -1 : 1))
    .map(({ x, y }) => ({ x: x instanceof Date ? x.getTime() : x, y }));
  return {
    note: drawn.length > most ? `A random sample of ${formatCount(most)} rows` : undefined,
    data: { values: pointsOf(rows, ys) },
    mark: { type: mark, tooltip: true },
    encoding: {
      x: { field: "x", axis: { title: x.name }, ...encoding },
      y: { field: "y", axis: { title: valueTitle(ys) }, type: "quantitative", scale: { zero: mark === "area" } },
      ...colorBySeries(ys),
    },
  };
}

/** The sum of each y for each x, in the order in which the DataFrame first has them. */
export async function summedChart(
  frame: DataFrame,
  kind: "bar" | "barh" | "pie",
  x: Plotted,
  ys: Plotted[],
): Promise<Chart> {
  const most = maxRowsOf(frame);
  const values = ys.map((y, index) => finite(y).alias(`y${index}`));
  const rows = await frame
    .select(asLabel(x).alias("x"), F.monotonically_increasing_id().alias("place"), ...values)
    .groupBy("x")
    .agg(F.min("place").alias("place"), F.array(ys.map((_, index) => F.sum(`y${index}`))).alias("y"))
    .orderBy("place")
    .take(most + 1);
  const label = { field: "x", type: "nominal", sort: null };
  const size = { field: "y", type: "quantitative" };
  const labelAxis = { ...label, axis: { title: x.name } };
  const sizeAxis = { ...size, axis: { title: valueTitle(ys) } };
  const encodings = {
    bar: { x: labelAxis, y: sizeAxis, ...colorBySeries(ys) },
    barh: { y: labelAxis, x: sizeAxis, ...colorBySeries(ys) },
    pie: { color: { ...label, legend: { title: x.name } }, theta: size },
  };
  return {
    note: rows.length > most ? `Only the first ${formatCount(most)} values of ${x.name}` : undefined,
    data: { values: pointsOf(rows.slice(0, most), ys) },
    mark: { type: kind === "pie" ? "arc" : "bar", tooltip: true },
    encoding: encodings[kind],
  };
}
