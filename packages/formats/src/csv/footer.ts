// Totals and notes below a table would pass for its data. Like titles, they are refused only on strong evidence.
import type { FooterCheck } from "#plan";
import type { Waiting } from "../reading.ts";
import { CR, LF, type LineChunks } from "../text/line-chunks.ts";
import { filled, holdsFigures, isFigure, isValue } from "./figures.ts";

const TOTAL = /^((grand|sub)[ -]?)?(totals?|sum|summe|gesamt|totale|totaal)( ?:| \(.*\))?$/i;
const ROW_COUNT = /^\(?\d+ (rows?|row\(s\)|records?)( affected| selected)?[.)]?$/i;
const NOTE = /^(sources?|notes?):|^(generated|exported|printed) (on|at|by)\b/i;

/** So many of a sample's last rows may be the footer itself. */
const FOOTER_ROWS = 3;

export const FOOTER_CURE = "Give the number of lines below the table as skipFooter, which is 0 if this row is data.";

export const isFooterLabel = (cell: string): boolean => [TOTAL, ROW_COUNT, NOTE].some(form => form.test(cell.trim()));

/** Which columns hold only figures, in the first rows of data. */
export function figureColumnsOf(rows: string[][], nullValue: string): boolean[] {
  const all = rows.filter(row => filled(row).length > 0);
  const body = all.slice(0, Math.max(2, all.length - FOOTER_ROWS));
  return (body[0] ?? []).map((_, column) => holdsFigures(body, column, nullValue));
}

/** The cell that shows a file's last row to be a footer, if one does. */
export function footerLabel(row: string[], check: FooterCheck, nullValue: string): string | undefined {
  const words = row.filter(cell => isValue(cell, nullValue) && !isFigure(cell));
  if (words.length !== 1) return undefined;
  const label = words[0].trim();
  const isAmongFigures = check.figureColumns[row.indexOf(words[0])];
  const isAlone = filled(row).length === 1 && check.figureColumns.length > 1;
  const isFooter = TOTAL.test(label)
    ? isAmongFigures || (check.refusesAnyTotal && row.some(isFigure))
    : isAlone
      ? isFooterLabel(label) || (isAmongFigures && /\s/.test(label))
      : isAmongFigures && ROW_COUNT.test(label);
  return isFooter ? label : undefined;
}

/** Where the last `count` lines that are not blank begin, or 0 if there are fewer. */
function lastLinesStart(bytes: Buffer, count: number): number {
  let position = bytes.length;
  for (let line = 0; line < count && position > 0; line++) {
    while (position > 0 && bytes[position - 1] <= 32) position--;
    while (position > 0 && bytes[position - 1] !== LF && bytes[position - 1] !== CR) position--;
  }
  return position;
}

/** As `lastLinesStart`. It splits from the start, since a separator such as || may overlap itself. */
function lastSeparatedStart(bytes: Buffer, count: number, lineSep: string): number {
  const mark = Buffer.from(lineSep).toString("latin1");
  const lines = bytes.toString("latin1").split(mark);
  for (let left = count; left > 0 && lines.length > 0; ) if (/[!-\xff]/.test(lines.pop()!)) left--;
  return lines.reduce((sum, line) => sum + line.length + mark.length, 0);
}

/** The chunks of a whole file, but for its last `count` lines that are not blank. */
export function withoutFooter(chunks: LineChunks, count: number, lineSep?: string): Pick<LineChunks, "next"> {
  let held = Buffer.alloc(0);
  return {
    *next(): Waiting<Buffer> {
      for (let chunk = yield* chunks.next(); chunk.length > 0; chunk = yield* chunks.next()) {
        const bytes = Buffer.concat([held, chunk]);
        const end = lineSep ? lastSeparatedStart(bytes, count, lineSep) : lastLinesStart(bytes, count);
        held = bytes.subarray(end);
        if (end > 0) return bytes.subarray(0, end);
      }
      return Buffer.alloc(0);
    },
  };
}
