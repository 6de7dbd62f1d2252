import { inspect } from "node:util";
import { escapeHtml, HibanaError, hasRichOutput, type MimeBundle, RICH_OUTPUT } from "#base";
import type { SparkContext } from "#hibana";
import { splitStatements } from "#schema";
import { IncompleteInput } from "../cells/compile.ts";
import { complete } from "../cells/completion.ts";
import type { Evaluator } from "../cells/evaluator.ts";
import type { Output } from "./output.ts";

export type Library = typeof import("#hibana");

const MAGIC = /^\s*(%%?\w+)/;

function greeting({ version, master, uiWebUrl }: SparkContext): MimeBundle {
  const text = `hibana ${version} on ${master}.`;
  if (!uiWebUrl) return { "text/plain": text };
  // No login code: it would be saved in the notebook, and let in whoever reads that.
  const link = `<a href="${escapeHtml(uiWebUrl)}" target="_blank">Web UI</a>`;
  return {
    "text/plain": `${text} Web UI: ${uiWebUrl}`,
    "text/html": `${escapeHtml(text)} ${link} (log in with what <code>hibana token</code> prints)`,
  };
}

/** What a notebook's cells mean, apart from the messages that carry them. */
export class Workbench {
  readonly #hibana: Library;
  readonly #evaluator: Evaluator;
  readonly #output: Output;
  #hasSession = false;
  #greeting?: MimeBundle;

  constructor(hibana: Library, evaluator: Evaluator, output: Output) {
    this.#hibana = hibana;
    this.#evaluator = evaluator;
    this.#output = output;
  }

  /** Runs a cell, and gives its result if it has one. */
  async execute(code: string, name: string): Promise<MimeBundle | undefined> {
    if (code.trim() === "") return undefined;
    await this.#evaluator.run(() => this.#startSession());
    if (this.#greeting) await this.#output.show(Promise.resolve(this.#greeting));
    this.#greeting = undefined;
    const { value } = await this.#prepare(code, name)();
    const { value: result } = await this.#evaluator.run(async () => {
      await this.#output.allShown();
      if (value === undefined) return undefined;
      return [hasRichOutput(value) ? await value[RICH_OUTPUT]() : { "text/plain": inspect(value) }];
    });
    return result as MimeBundle | undefined;
  }

  async complete(before: string): Promise<{ typed: string; matches: string[] }> {
    if (MAGIC.test(before)) return { typed: "", matches: [] };
    await this.#startSession();
    const { DataFrame, RDD, Column, functions, SparkSession } = this.#hibana;
    return complete(before, {
      variable: name => this.#evaluator.variable(name),
      likelyResults: [DataFrame.prototype, RDD.prototype, Column.prototype],
      async unlistedMembers(owner) {
        const listed = owner === functions ? await SparkSession.getActiveSession()?.catalog.listFunctions() : [];
        return listed?.map(({ name }) => name) ?? [];
      },
    });
  }

  /** Whether a console should run this, or ask for another line. */
  completeness(code: string): "complete" | "incomplete" | "invalid" {
    if (MAGIC.test(code)) return /(;|\n)\s*$/.test(code) ? "complete" : "incomplete";
    try {
      this.#evaluator.check(code);
      return "complete";
    } catch (error) {
      return error instanceof IncompleteInput ? "incomplete" : "invalid";
    }
  }

  /** Not before it is needed, so that a notebook that is only read starts no application, and a failure has a cell. */
  async #startSession(): Promise<undefined> {
    if (this.#hasSession) return;
    const spark = await this.#hibana.SparkSession.builder().getOrCreate();
    Object.assign(globalThis, { spark, sc: spark.sparkContext });
    this.#greeting = greeting(spark.sparkContext);
    this.#hasSession = true;
  }

  #prepare(code: string, name: string): () => Promise<{ value: unknown }> {
    const [start, magic] = MAGIC.exec(code) ?? [];
    if (!start) return this.#evaluator.prepare(code, name);
    if (magic !== "%%sql")
      throw new HibanaError(`There is no ${magic}. The only magic is %%sql, on a cell's first line.`);
    // Blanked and not cut, so that an error names the cell's own line.
    const { complete: statements, rest } = splitStatements(start.replace(/\S/g, " ") + code.slice(start.length));
    return () =>
      this.#evaluator.run(async resume => {
        const spark = await this.#hibana.SparkSession.builder().getOrCreate();
        for (const statement of rest ? [...statements, rest] : statements) {
          const result = resume(await spark.sql(statement));
          if (resume(await result.columns()).length > 0) resume(await this.#hibana.display(result));
        }
        return undefined;
      });
  }
}
