// Rows as text, laid out as Spark's `show` does.

import { escapeHtml } from "#base";

export interface Layout {
  /** Longer cells are cut, and cells are aligned right. With 0, none is cut, and they are aligned left. */
  truncate: number;
  vertical: boolean;
}

const MIN_WIDTH = 3;
/** The characters that Spark gives two places. */
const WIDE =
  /[\u1100-\u115f\u2e80-\ua4cf\uac00-\ud7a3\uf900-\ufaff\ufe10-\ufe19\ufe30-\ufe6f\uff00-\uff60\uffe0-\uffe6]/g;
const ESCAPES: Record<string, string> = {
  "\n": "n",
  "\r": "r",
  "\t": "t",
  "\f": "f",
  "\b": "b",
  "\v": "v",
  "\x07": "a",
};

const widthOf = (text: string): number => text.length + (text.match(WIDE)?.length ?? 0);
const widest = (texts: string[]): number => texts.reduce((most, text) => Math.max(most, widthOf(text)), MIN_WIDTH);
const filler = (text: string, width: number): string => " ".repeat(width - widthOf(text));

/** Control characters are spelled out, so that data cannot steer a terminal. */
const escaped = (text: string): string =>
  text.replace(/\p{Cc}/gu, mark => `\\${ESCAPES[mark] ?? `x${mark.charCodeAt(0).toString(16).padStart(2, "0")}`}`);

function shortened(text: string, limit: number): string {
  if (limit === 0 || text.length <= limit) return text;
  return limit < 4 ? text.slice(0, limit) : `${text.slice(0, limit - 3)}...`;
}

function grid(header: string[], rows: string[][], alignsRight: boolean): string[] {
  const widths = header.map((name, i) => widest([name, ...rows.map(row => row[i])]));
  const rule = `+${widths.map(width => "-".repeat(width)).join("+")}+`;
  const line = (cells: string[]): string =>
    `|${cells.map((cell, i) => (alignsRight ? filler(cell, widths[i]) + cell : cell + filler(cell, widths[i]))).join("|")}|`;
  return [rule, line(header), rule, ...rows.map(line), rule];
}

function records(header: string[], rows: string[][]): string[] {
  if (rows.length === 0) return ["(0 rows)"];
  const [left, right] = [widest(header), widest(rows.flat())];
  return rows.flatMap((row, index) => [
    `-RECORD ${index}`.padEnd(left + right + 5, "-"),
    ...row.map((cell, i) => ` ${header[i]}${filler(header[i], left)} | ${cell}${filler(cell, right)} `),
  ]);
}

const cellTexts = (rows: (string | null)[][], limit: number, truncate: number): string[][] =>
  rows.slice(0, limit).map(row => row.map(cell => shortened(escaped(cell ?? "NULL"), truncate)));

const noteOf = (rows: unknown[], limit: number): string =>
  rows.length > limit ? `only showing top ${limit} ${limit === 1 ? "row" : "rows"}` : "";

/** `rows` has one more than `limit` if some are left out. */
export function showText(
  names: string[],
  rows: (string | null)[][],
  limit: number,
  { truncate, vertical }: Layout,
): string {
  const header = names.map(escaped);
  const cells = cellTexts(rows, limit, truncate);
  const lines = vertical ? records(header, cells) : grid(header, cells, truncate > 0);
  return [...lines, noteOf(rows, limit)].join("\n");
}

/** As `showText`, for a notebook. */
export function showHtml(names: string[], rows: (string | null)[][], limit: number, truncate: number): string {
  const line = (tag: string, cells: string[]): string =>
    `<tr>${cells.map(cell => `<${tag}>${escapeHtml(cell)}</${tag}>`).join("")}</tr>`;
  const body = cellTexts(rows, limit, truncate).map(cells => line("td", cells));
  return ["<table border='1'>", line("th", names.map(escaped)), ...body, "</table>", noteOf(rows, limit)].join("\n");
}
