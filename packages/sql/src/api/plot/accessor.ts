import { requireInteger, requireOptions, requireText } from "#driver";
import type { DataFrame } from "../frame/data-frame.ts";
import { refuseMembers } from "../refusals.ts";
import { type Chart, sampledChart, summedChart } from "./charts.ts";
import { PlotColumns } from "./columns.ts";
import { boxPlot, histogram } from "./distributions.ts";
import { Plot } from "./plot.ts";

export interface PlotOptions {
  title?: string;
  /** In pixels, without the axes. By default 600 by 300. */
  width?: number;
  height?: number;
}

type Names = string | string[];

const MAX_BINS = 10_000;

/**
 * Charts of a DataFrame. Tasks aggregate or sample the rows, so it may be of any size.
 * @example df.plot.line("day", ["sold", "returned"], { title: "Orders" })
 */
export class DataFramePlots {
  readonly #frame: DataFrame;

  /** @internal */
  constructor(frame: DataFrame) {
    this.#frame = frame;
  }

  /**
   * A line for each column of `y`, through a sample of the rows.
   * @example df.plot.line("day", "sold")
   */
  line(x: string, y: Names, options?: PlotOptions): Plot {
    return this.#sampled("line", "line", x, y, options);
  }

  /**
   * As `line`, with the areas filled and stacked.
   * @example df.plot.area("day", ["web", "shop"])
   */
  area(x: string, y: Names, options?: PlotOptions): Plot {
    return this.#sampled("area", "area", x, y, options);
  }

  /**
   * A point for each row of a sample.
   * @example df.plot.scatter("pay", "bonus")
   */
  scatter(x: string, y: Names, options?: PlotOptions): Plot {
    return this.#sampled("scatter", "circle", x, y, options);
  }

  /**
   * A bar for each value of `x`, as high as the sum of its `y`.
   * @example df.plot.bar("dept", "pay")
   */
  bar(x: string, y: Names, options?: PlotOptions): Plot {
    return this.#summed("bar", x, y, options);
  }

  /**
   * As `bar`, with the bars lying down.
   * @example df.plot.barh("dept", "pay")
   */
  barh(x: string, y: Names, options?: PlotOptions): Plot {
    return this.#summed("barh", x, y, options);
  }

  /**
   * A slice for each value of `x`, as large as the sum of its `y`.
   * @example df.plot.pie("dept", "pay")
   */
  pie(x: string, y: string, options?: PlotOptions): Plot {
    return this.#summed("pie", x, requireText("plot.pie's y", y), options);
  }

  /**
   * Counts the values of these columns, or of all the numeric ones, in bins of equal width.
   * @example df.plot.hist("pay", 20)
   */
  hist(column?: Names | null, bins = 10, options?: PlotOptions): Plot {
    requireInteger("plot.hist's bins", bins, 1, MAX_BINS);
    return this.#plot("hist", options, columns => histogram(this.#frame, columns.numeric(column), bins));
  }

  /**
   * The quartiles, whiskers and outliers of these columns, or of all the numeric ones.
   * @example df.plot.box(["pay", "bonus"])
   */
  box(column?: Names | null, options?: PlotOptions): Plot {
    return this.#plot("box", options, columns => boxPlot(this.#frame, columns.numeric(column)));
  }

  #sampled(kind: string, mark: string, x: string, y: Names, options?: PlotOptions): Plot {
    return this.#plot(kind, options, columns =>
      sampledChart(this.#frame, mark, columns.named(x), columns.numeric([y].flat())),
    );
  }

  #summed(kind: "bar" | "barh" | "pie", x: string, y: Names, options?: PlotOptions): Plot {
    return this.#plot(kind, options, columns =>
      summedChart(this.#frame, kind, columns.named(x), columns.numeric([y].flat())),
    );
  }

  #plot(kind: string, options: PlotOptions = {}, draw: (columns: PlotColumns) => Promise<Chart>): Plot {
    const method = `plot.${kind}`;
    const { title = "", width = 600, height = 300 } = requireOptions(method, options, ["title", "width", "height"]);
    const size = {
      width: requireInteger(`${method}'s width`, width, 1),
      height: requireInteger(`${method}'s height`, height, 1),
    };
    if (title !== "") requireText(`${method}'s title`, title);
    return new Plot(title || `A ${kind} plot`, async () => {
      const { note, ...chart } = await draw(await PlotColumns.of(this.#frame));
      // Vega-Lite draws no subtitle without a title.
      const heading = title ? { text: title, ...(note && { subtitle: note }) } : note;
      return { ...(heading && { title: heading }), ...size, ...chart };
    });
  }
}

refuseMembers(DataFramePlots, { kde: "Use plot.hist." });
