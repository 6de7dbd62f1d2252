// Titles and second header rows, as spreadsheets save them, have as many fields as the table and would pass for its
// header or its data. They are refused only on strong evidence, since an ordinary file must never be.
import { HibanaError } from "#base";
import { filled, holdsFigures, isFigure, isValue } from "./figures.ts";

/** In brackets, a sign, or one of the commonest. */
const UNIT = /^([([].*[)\]]|[\p{Sc}%‰°].{0,3}|[kmcµ]?[gml]|ms|sec|min|kwh?|pcs|usd|eur|gbp|chf|jpy)$/iu;

/** What databases and Markdown draw below a header. */
const isRule = (row: string[]): boolean =>
  filled(row).every(cell => /^\s*:?[-=]+:?\s*$/.test(cell)) && row.some(cell => /[-=]{3}/.test(cell));

/** The cells of `row` that are words, where the rows below have only figures. None, if `row` has a figure itself. */
function wordsAboveFigures(row: string[], below: string[][], nullValue: string): string[] {
  if (row.some(isFigure)) return [];
  return row.filter((cell, index) => isValue(cell, nullValue) && holdsFigures(below, index, nullValue));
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
  const ifOrdinary = "If that row is data, set { skipRows: 0 }.";
  const refuse = (evidence: string): never => {
    throw new HibanaError(
      `The header of ${path} seems to have a second row, of names or units. ${evidence} Pass over that row ` +
        `with { headerRows: 2 }, or take the names from it with { skipRows: 1 }. ${ifOrdinary}`,
    );
  };
  if (second.length > 1 && isRule(second) && !rest.some(isRule)) refuse("The row below it is a line of dashes.");
  const words = wordsAboveFigures(second, rest, nullValue);
  if (words.length === 0 || filled(second).length > first.length) return;
  const evidence = `The row below it has ${JSON.stringify(words[0].slice(0, 100))} in a column of figures.`;
  if (hasMergedCells(first, second)) {
    throw new HibanaError(
      `The first row of ${path} looks like a title, or the upper row of a header of two. ${evidence} ` +
        `Give the number of lines above the columns' names as skipRows. ${ifOrdinary}`,
    );
  }
  const standsAlone = second.length > 2 && second.filter(cell => isValue(cell, nullValue)).length === 1;
  if (words.length > 1 || UNIT.test(words[0].trim()) || standsAlone) refuse(evidence);
}
