// Titles and second header rows, as spreadsheets save them, have as many fields as the table and would pass for its
// header or its data. They are refused only on strong evidence, since an ordinary file must never be.
import { HibanaError } from "#base";

/** A number, a bound such as `<0.5`, an amount, a date or a time, in any local form. */
const FIGURE = /^[-+($€£<>=≤≥~]*\s*\.?\d[\d\s.,:/+\-%)€TZeE]*$/;
const MISSING_SIGN = /^(|[-–—?.*]+|#.*[!?]|\\N|[-+]?inf(inity)?)$/i;
const MISSING_WORD =
  /^[#([<]?(n[./]?[ad]\.?|na[nt]|null|nil|none|undefined|unknown|missing|blank|empty|no data|not \w+|tb[acd])[)\]>]?$/i;
const BRACKETED = /^[([].*[)\]]$/;

/** With fewer figures below it, a word proves nothing about its column. */
const LEAST_FIGURES = 2;

const isMissing = (cell: string): boolean => MISSING_SIGN.test(cell) || MISSING_WORD.test(cell);

const filled = (row: string[]): string[] => row.filter(cell => cell.trim() !== "");

/** The cells of `row` that are words, where the rows below have only figures. None, if `row` has a figure itself. */
function wordsAboveFigures(row: string[], below: string[][], nullValue: string): string[] {
  const isValue = (cell: string): boolean => cell !== nullValue && !isMissing(cell.trim());
  const isFigure = (cell: string): boolean => FIGURE.test(cell.trim());
  if (row.some(isFigure)) return [];
  return row.filter((cell, index) => {
    const values = below.map(other => other[index] ?? "").filter(isValue);
    return isValue(cell) && values.length >= LEAST_FIGURES && values.every(isFigure);
  });
}

/** Whether a row leaves out or repeats a name for a column that the next row names, as merged cells do. An index has none. */
const hasMergedCells = (row: string[], next: string[]): boolean =>
  row.some((cell, index) => index > 0 && (next[index] ?? "") !== "" && (cell === "" || cell === row[index - 1]));

/** A spreadsheet pads a title to the width of its table. */
export function refuseTitleAsHeader([first = []]: string[][], path: string): void {
  if (first.length < 2 || filled(first.slice(1)).length > 0) return;
  throw new HibanaError(
    `The first row of ${path} looks like a title or a blank row, not a header. ` +
      "Give the number of lines above the header as skipRows, which is 0 if this is the header.",
  );
}

export function refuseTitleAsRow([first = [], ...rest]: string[][], path: string, nullValue: string): void {
  if (first.length < 3 || filled(first).length > 1 || wordsAboveFigures(first, rest, nullValue).length === 0) return;
  throw new HibanaError(
    `The first row of ${path} looks like a title, not data. ` +
      "Give the number of lines above the table as skipRows, which is 0 if this row is data.",
  );
}

export function refuseSecondHeader(rows: string[][], path: string, nullValue: string): void {
  const [first, ...others] = rows;
  const [second = [], ...rest] = others.filter(row => filled(row).length > 0);
  const words = wordsAboveFigures(second, rest, nullValue);
  if (words.length === 0 || filled(second).length > first.length) return;
  const evidence = `The row below it has ${JSON.stringify(words[0].slice(0, 100))} in a column of figures.`;
  const ifOrdinary = "If that row is data, set { skipRows: 0 }.";
  if (hasMergedCells(first, second)) {
    throw new HibanaError(
      `The first row of ${path} looks like a title, or the upper row of a header of two. ${evidence} ` +
        `Give the number of lines above the columns' names as skipRows. ${ifOrdinary}`,
    );
  }
  if (words.length > 1 || BRACKETED.test(words[0].trim()) || (second.length > 2 && filled(second).length === 1)) {
    throw new HibanaError(
      `The header of ${path} seems to have a second row, of names or units. ${evidence} Take the names from that row ` +
        `with { skipRows: 1 }, or pass over both with { skipRows: 2, header: false } and a schema. ${ifOrdinary}`,
    );
  }
}
