import fs from "node:fs/promises";
import os from "node:os";
import path from "node:path";
import { currentNotebook, escapeHtml, type MimeBundle, RICH_OUTPUT } from "#base";
import { requireText } from "#driver";

/** A Vega-Lite 5 specification, with its data inside. */
// biome-ignore lint/suspicious/noExplicitAny: Vega-Lite's own types would be a dependency
export type VegaLiteSpec = Record<string, any>;

/** JupyterLab 4 draws no later version. */
const MEDIA_TYPE = "application/vnd.vegalite.v5+json";
const SCRIPTS = ["vega@5.30.0", "vega-lite@5.21.0", "vega-embed@6.26.0"];

function pageOf(spec: VegaLiteSpec, title: string): string {
  return `<!doctype html>
<meta charset="utf-8">
<title>${escapeHtml(title)}</title>
<div id="plot" data-spec="${escapeHtml(JSON.stringify(spec))}">This plot is drawn by scripts from cdn.jsdelivr.net.</div>
${SCRIPTS.map(name => `<script src="https://cdn.jsdelivr.net/npm/${name}"></script>`).join("\n")}
<script>
  const plot = document.getElementById("plot");
  vegaEmbed(plot, JSON.parse(plot.dataset.spec), { renderer: "svg", actions: { editor: false } });
</script>
`;
}

/**
 * A chart. Its query runs when it is first shown or saved. A notebook draws one that ends a cell.
 * @example await df.plot.bar("dept", "pay").writeHtml("pay.html");
 */
export class Plot {
  readonly #name: string;
  readonly #compute: () => Promise<VegaLiteSpec>;
  #spec?: VegaLiteSpec;

  /** @internal */
  constructor(name: string, compute: () => Promise<VegaLiteSpec>) {
    this.#name = name;
    this.#compute = compute;
  }

  /**
   * The chart as Vega-Lite, to change it or to draw it elsewhere.
   * @example (await df.plot.hist("pay").toVegaLite()).data.values
   */
  async toVegaLite(): Promise<VegaLiteSpec> {
    this.#spec ??= { $schema: "https://vega.github.io/schema/vega-lite/v5.json", ...(await this.#compute()) };
    return structuredClone(this.#spec);
  }

  /**
   * Saves a web page on the driver. It holds the data, and loads Vega from cdn.jsdelivr.net when it is opened.
   * @example await df.plot.line("day", "sold").writeHtml("sold.html");
   */
  async writeHtml(file: string): Promise<void> {
    await fs.writeFile(requireText("writeHtml's path", file), pageOf(await this.toVegaLite(), this.#name));
  }

  /**
   * Draws the chart in a notebook. Elsewhere, saves a web page in a temporary folder and prints its path.
   * @example await df.plot.box("pay").show();
   */
  async show(): Promise<void> {
    const notebook = currentNotebook();
    if (notebook) return notebook.show(this[RICH_OUTPUT]());
    // Before the folder is made, so that a query that fails leaves none.
    await this.toVegaLite();
    const file = path.join(await fs.mkdtemp(path.join(os.tmpdir(), "hibana-plot-")), "plot.html");
    await this.writeHtml(file);
    console.log(`${this.#name}: ${file}`);
  }

  /** @internal */
  async [RICH_OUTPUT](): Promise<MimeBundle> {
    return { [MEDIA_TYPE]: await this.toVegaLite(), "text/plain": this.#name };
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return `${this.#name} (use await plot.show() or plot.writeHtml(path) to see it)`;
  }
}
