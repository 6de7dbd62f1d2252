// When a chunk of a CSV file can go to a compiled loop as it is: each row is one line, and its fields lie between separators.
import type { CsvLineFormat, CsvSource, LineColumn, LineFormat } from "#plan";
import { type Field, type FieldSyntax, fieldParser, INTEGER_BITS } from "#schema";
import { CR, LF } from "../text/line-chunks.ts";

function lineColumn({ name, type }: Field, syntax: FieldSyntax): LineColumn {
  if (type.kind === "string") return { name };
  const parse = fieldParser(type, syntax);
  if (syntax.decimalMark === "," || syntax.specialNumbers?.length) return { name, parse };
  if (type.kind === "double") return { name, parse, plain: { kind: "decimal" } };
  const bits = INTEGER_BITS[type.kind as keyof typeof INTEGER_BITS];
  return { name, parse, plain: bits ? { kind: "integer", limit: 2 ** (bits - 1) } : undefined };
}

/** Whether each quote opens a field, or closes one on the same line, or is doubled within one. */
function quotesStayInLines(chunk: Buffer, separator: number, quote: number): boolean {
  const { length } = chunk;
  const view = new DataView(chunk.buffer, chunk.byteOffset, length);
  const fourQuotes = Math.imul(quote, 0x01010101);
  for (let at = 0; at < length; at++) {
    for (; at + 4 < length; at += 4) {
      const others = view.getInt32(at, true) ^ fourQuotes;
      const hasZeroByte = ((others - 0x01010101) & ~others & 0x80808080) !== 0;
      if (hasZeroByte) break;
    }
    while (at < length && chunk[at] !== quote) at++;
    if (at === length) break;
    const before = at > 0 ? chunk[at - 1] : LF;
    if (before !== separator && before !== LF && before !== quote) return false;
    for (let byte = 0; ; ) {
      if (++at === length || (byte = chunk[at]) === LF || byte === CR) return false;
      if (byte === quote) break;
    }
  }
  return true;
}

/** Gives a function from a chunk that begins with a row to its format, unless no chunk can have one. */
export function lineFormats(source: CsvSource): ((chunk: Buffer) => LineFormat | undefined) | undefined {
  const { dialect, syntax, columns, columnSyntax, emptyValue = "" } = source;
  const isSimple = !dialect.comment && !dialect.lineSep && !dialect.trimsStart && !dialect.trimsEnd;
  const areBytes = /^[\t -~]$/.test(dialect.separator) && /^[!-~]?$/.test(dialect.quote);
  if (!isSimple || !areBytes || columns.length < 2 || source.infersTypes || source.corruptColumn !== undefined)
    return undefined;
  const { nullValue } = syntax;
  const separator = dialect.separator.charCodeAt(0);
  const key = JSON.stringify([dialect, syntax, columns, columnSyntax, emptyValue]);
  const common: CsvLineFormat = {
    kind: "csv",
    separator,
    nullValue,
    quotedEmpty: emptyValue === nullValue ? null : emptyValue,
    columns: columns.map((column, index) => lineColumn(column, { ...syntax, ...columnSyntax?.[index] })),
  };
  const quote = dialect.quote.charCodeAt(0);
  const [unquoted, quoted] = [
    { ...common, key },
    {
      ...common,
      quote,
      doublesQuotes: dialect.escape === dialect.quote && !nullValue.includes(dialect.quote),
      key: `quoted ${key}`,
    },
  ];
  return chunk => {
    if (!dialect.quote || !chunk.includes(quote)) return unquoted;
    const hasMarks = dialect.escape !== dialect.quote && chunk.includes(dialect.escape);
    return !hasMarks && quotesStayInLines(chunk, separator, quote) ? quoted : undefined;
  };
}
