// Tells a table's figures from the words that stand above and below them.

/** A number, a bound such as `<0.5`, an amount, a date or a time, in any local form. */
const FIGURE = /^[-+($€£<>=≤≥~]*\s*\.?\d[\d\s.,:/+\-%)€TZeE]*$/;
const MISSING_SIGN = /^(|[-–—?.*]+|#.*[!?]|\\N|[-+]?inf(inity)?)$/i;
const MISSING_WORD =
  /^[#([<]?(n[./]?[ad]\.?|na[nt]|null|nil|none|undefined|unknown|missing|blank|empty|no data|not \w+|tb[acd])[)\]>]?$/i;

/** With fewer figures in it, a word proves nothing about its column. */
const LEAST_FIGURES = 2;

export const isFigure = (cell: string): boolean => FIGURE.test(cell.trim());

export const isValue = (cell: string, nullValue: string): boolean =>
  cell !== nullValue && !MISSING_SIGN.test(cell.trim()) && !MISSING_WORD.test(cell.trim());

export const filled = (row: string[]): string[] => row.filter(cell => cell.trim() !== "");

export function holdsFigures(rows: string[][], column: number, nullValue: string): boolean {
  const values = rows.map(row => row[column] ?? "").filter(cell => isValue(cell, nullValue));
  return values.length >= LEAST_FIGURES && values.every(isFigure);
}
