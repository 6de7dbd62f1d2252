// Generates the loop that prints a batch of flat rows as lines (see records/src/flat-rows.ts). Room for the whole batch is
// made first, so the usual values need no check, and the text around them is written as constant words.
import { CodeCache, compileTemplate, digitCount, type FlatColumn, NULL_ROW, writeDigits } from "#records";
import { type Escapes, GIVE_UP, MAX_NUMBER_BYTES, Piece, type TextBuilder } from "./text-builder.ts";

/** A column, or a field that the rows lack, and how to print it. */
export interface PrintedField {
  column: FlatColumn | undefined;
  /** What comes before a value. */
  label: string;
  /** What stands for both the label and the value. */
  ifNull: string;
  ifUndefined: string;
}

export interface LineStyle {
  fields: PrintedField[];
  /** Each of these writes a value at `at`, and gives its end. */
  string(to: DataView, at: number, column: FlatColumn, index: number): number;
  double(at: number, value: number): number;
  /** Finishes the line from `start` to `at`, and gives its end. */
  close(to: DataView, start: number, at: number): number;
  lineSep: string | undefined;
  /** The most that `string` or `close` may add, apart from escapes. */
  extraBytes: number;
}

/** What JSON makes of a control character. */
const MAX_BYTES_PER_CHARACTER = 6;

/** Writes a string of a flat column, and gives its end, or -1 where it gives up. It may write a little too much. */
export function writeEscaped(to: DataView, first: number, column: FlatColumn, index: number, escapes: Escapes): number {
  const { view: from, ints: ends } = column;
  const end = ends[index + 1];
  let at = first;
  let next = ends[index];
  // The bytes after the string are arbitrary. At worst they send the last word through the second loop.
  for (; next < end; next += 4, at += 4) {
    const word = from.getInt32(next, true) & 0x7f7f7f7f;
    if (escapes[word & 127] | escapes[(word >> 8) & 127] | escapes[(word >> 16) & 127] | escapes[word >> 24]) break;
    to.setInt32(at, word, true);
  }
  if (next >= end) return at - (next - end);
  for (; next < end; next++) {
    const code = from.getUint8(next);
    const action = escapes[code];
    if (action === GIVE_UP) return -1;
    if (action !== 0) to.setUint8(at++, action);
    to.setUint8(at++, code);
  }
  return at;
}

export const stringAt = ({ bytes, ints: ends }: FlatColumn, index: number): string =>
  bytes.toString("latin1", ends[index], ends[index + 1]);

function constantText(text: string): string {
  const { words, length } = new Piece(text);
  return `${words.map((word, i) => `to.setInt32(at + ${4 * i}, ${word}, true);`).join(" ")} at += ${length};`;
}

function valueSource({ kind }: FlatColumn, i: number): string {
  switch (kind) {
    case "none":
      return "";
    case "int":
      return `const value = ints${i}[index];
        if (value < 0) at = double(at, value);
        else { const digits = digitCount(value); writeDigits(to, at, value, digits); at += digits; }`;
    case "double":
      return `at = double(at, doubles${i}[index]);`;
    case "boolean":
      return `if (ints${i}[index] === 1) { ${constantText("true")} } else { ${constantText("false")} }`;
    case "string":
      return `at = string(to, at, column${i}, index);`;
  }
}

function fieldSource({ column, label, ifNull, ifUndefined }: PrintedField, i: number): string {
  if (!column) return constantText(ifUndefined);
  const present = `${constantText(label)} ${valueSource(column, i)}`;
  if (!column.indexes) return `{ const index = row; ${present} }`;
  return `{ const index = indexes${i}[row];
    if (index >= 0) { ${present} }
    else if (index === ${NULL_ROW}) { ${constantText(ifNull)} }
    else { ${constantText(ifUndefined)} } }`;
}

function printerSource({ fields, lineSep = "\n" }: LineStyle): string {
  const declare = ({ column }: PrintedField, i: number): string =>
    column
      ? `const column${i} = fields[${i}].column, { indexes: indexes${i}, ints: ints${i}, doubles: doubles${i} } = column${i};`
      : "";
  return `return (to, at, rows, { fields, string, double, close }) => {
    ${fields.map(declare).join("\n")}
    for (let row = 0; row < rows; row++) {
      const start = at;
      ${fields.map(fieldSource).join("\n")}
      at = close(to, start, at);
      ${constantText(lineSep)}
    }
    return at;
  };`;
}

const printers = new CodeCache<(to: DataView, at: number, rows: number, style: LineStyle) => number>();

export function printLines(out: TextBuilder, rows: number, style: LineStyle): void {
  const { fields, lineSep = "\n" } = style;
  const key = JSON.stringify([lineSep, fields.map(({ column, ...texts }) => [column?.kind, !column?.indexes, texts])]);
  const print = printers.get(key, () => compileTemplate("lines", printerSource(style), { digitCount, writeDigits }));
  const texts = fields.map(({ label, ifNull, ifUndefined }) => label + ifNull + ifUndefined).join("") + lineSep;
  const rowBytes = Buffer.byteLength(texts) + (fields.length + 1) * (MAX_NUMBER_BYTES + style.extraBytes);
  const characters = fields.reduce((sum, { column }) => sum + (column?.characters ?? 0), 0);
  const to = out.viewWithRoom(rows * rowBytes + MAX_BYTES_PER_CHARACTER * characters);
  out.length = print(to, out.length, rows, style);
  if (out.viewWithRoom(0) !== to) throw new Error("A batch of lines took more room than was made for it.");
}
