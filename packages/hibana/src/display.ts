import { inspect } from "node:util";
import { currentNotebook, hasRichOutput, type MimeBundle, RICH_OUTPUT } from "#base";
import { RDD, requireInteger, requireOptions } from "#driver";
import { DataFrame, Plot, showHtml, showText } from "#sql";

export interface DisplayOptions {
  /** The most rows of a table. By default 20. */
  rows?: number;
  /** The longest cell, or 0 for no limit. By default 200. */
  truncate?: number;
}

interface Table {
  names: string[];
  cells: (string | null)[][];
}

function cellOf(value: unknown): string | null {
  if (value === null || typeof value === "string") return value;
  return inspect(value, { breakLength: Number.POSITIVE_INFINITY, compact: true });
}

/** Objects have a column for each field, and tuples of one length a column for each place, as in `toDF`. */
function tableOf(records: unknown[]): Table {
  const [first] = records;
  const isTuple = (record: unknown): record is unknown[] =>
    Array.isArray(record) && record.length === Object(first).length;
  if (Array.isArray(first) && first.length > 0 && records.every(isTuple)) {
    return { names: first.map((_, index) => `_${index + 1}`), cells: records.map(record => record.map(cellOf)) };
  }
  const hasFields = records.every(record => Object.prototype.toString.call(record) === "[object Object]");
  const names = hasFields ? [...new Set(records.flatMap(record => Object.keys(record as object)))] : [];
  if (names.length === 0) return { names: ["value"], cells: records.map(record => [cellOf(record)]) };
  const fieldsOf = (record: Record<string, unknown>) => names.map(name => (name in record ? cellOf(record[name]) : ""));
  return { names, cells: (records as Record<string, unknown>[]).map(fieldsOf) };
}

/** With one row more than is shown, if there is one. */
async function firstRows(value: unknown, rows: number): Promise<Table | undefined> {
  if (value instanceof DataFrame) return value.shownCells(rows);
  if (value instanceof RDD) return tableOf(await value.take(rows + 1));
  return Array.isArray(value) ? tableOf(value.slice(0, rows + 1)) : undefined;
}

async function outputOf(given: unknown, rows: number, truncate: number): Promise<MimeBundle> {
  const value = await given;
  if (hasRichOutput(value)) return value[RICH_OUTPUT]();
  const table = await firstRows(value, rows);
  if (!table) return { "text/plain": typeof value === "string" ? value : inspect(value) };
  return {
    "text/plain": showText(table.names, table.cells, rows, { truncate, vertical: false }).trimEnd(),
    // Jupyter would set the text between two dollar signs as a formula.
    "text/html": `<div class="tex2jax_ignore mathjax_ignore">${showHtml(table.names, table.cells, rows, truncate)}</div>`,
  };
}

/**
 * Shows a DataFrame, an RDD or an array as a table, and draws a plot. Outside a notebook, it prints the table.
 * @example await display(df, { rows: 100 });
 */
export async function display(value: unknown, options: DisplayOptions = {}): Promise<void> {
  const { rows = 20, truncate = 200 } = requireOptions("display", options, ["rows", "truncate"]);
  if (value instanceof Plot) return value.show();
  const output = outputOf(
    value,
    requireInteger("display's rows", rows, 0),
    requireInteger("display's truncate", truncate, 0),
  );
  const notebook = currentNotebook();
  if (notebook) await notebook.show(output);
  else console.log((await output)["text/plain"] ?? value);
}
