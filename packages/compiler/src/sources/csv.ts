// A line of a CSV file as its row. A field is converted where it lies, and a string is made only if something needs it.
// A line that is odd in any way is left to the file's reader.
import type { CsvLineFormat, LineColumn } from "#plan";
import type { Operand } from "../ir/nodes.ts";
import { constant, literal, ownConstant } from "../ir/operands.ts";
import { Chunk } from "../support/chunk.ts";
import { decimalIn, integerIn } from "../support/numbers.ts";
import { ChunkSplitter, MAX_ITEMS, QuotedSplitter, withSingleQuotes } from "../support/splitters.ts";
import { findText } from "../support/text.ts";
import { newFields } from "../values/aggregates.ts";
import type { Attempt } from "../values/attempt.ts";
import { rangeOf } from "../values/conversions.ts";
import { real } from "../values/making.ts";
import { andThen, strictlyEqual } from "../values/operators.ts";
import { choose, textOf } from "../values/storage.ts";
import { primitive, type Site, scalar, type Text, type Value } from "../values/value.ts";

const SITE = "source";
const UNDOUBLED = "source undoubled";

function converted(attempt: Attempt, { parse, plain }: LineColumn, text: Text): Value {
  if (!parse) return text;
  const { code } = attempt;
  const byParser = (): Operand => code.call("any", "reads", parse, real(attempt, text));
  if (!plain) {
    const value = byParser();
    attempt.guard(code.binary(value, "!==", literal(undefined)));
    return scalar(value);
  }
  const number = code.call(
    "number",
    "none",
    plain.kind === "integer" ? integerIn : decimalIn,
    ...rangeOf(attempt, text),
  );
  if (plain.kind === "integer") {
    attempt.guard(code.all(code.binary(number, ">=", -plain.limit), code.binary(number, "<", plain.limit)));
    return scalar(number);
  }
  const result = code.declare("number", number);
  code.if(code.binary(number, "!==", number), () => {
    const value = byParser();
    attempt.guard(code.isTypeOf(value, "number"));
    code.assign(result, code.narrow(value, "number"));
  });
  return scalar(code.now(result));
}

/** The value of a field in which quotes may be doubled. */
function undoubled(
  attempt: Attempt,
  site: Site,
  column: LineColumn,
  text: Text,
  isQuoted: Operand,
  quote: number,
): Value {
  const { code } = attempt;
  const mark = String.fromCharCode(quote);
  const hasQuote = andThen(attempt, isQuoted, () => {
    const place = code.call("int", "none", findText, ...rangeOf(attempt, text), ...rangeOf(attempt, textOf(mark)));
    return code.binary(place, ">=", 0);
  });
  if (column.parse) {
    attempt.guard(code.unary("!", hasQuote));
    return converted(attempt, column, text);
  }
  const replaced = (): Value => scalar(code.call("string", "none", withSingleQuotes, real(attempt, text), mark));
  return choose(attempt, `${site} doubled`, hasQuote, replaced, () => text);
}

/** The columns in which some sample line seems to have a null. */
function nullableColumns({ separator, nullValue, quote }: CsvLineFormat, samples: string[]): Set<number> {
  const quoteText = quote === undefined ? "" : String.fromCharCode(quote);
  const nulls = ["", nullValue, quoteText.repeat(2)];
  const rows = samples.map(line => line.split(String.fromCharCode(separator)));
  return new Set(rows.flatMap(row => [...row.keys()].filter(index => nulls.includes(row[index]))));
}

export function csvRow(attempt: Attempt, format: CsvLineFormat, line: Text): Value {
  const { code } = attempt;
  const { separator, quote, columns, nullValue, quotedEmpty } = format;
  const [view, start, end] = rangeOf(attempt, line);
  const ends = ownConstant(() => new Int32Array(MAX_ITEMS + 2));
  // Until some have been met, no field is taken to have doubled quotes, and so each is just a range of the line.
  const hasDoubled = Boolean(format.doublesQuotes) && !attempt.guesses(UNDOUBLED);
  const splitter = ownConstant(() =>
    quote === undefined
      ? new ChunkSplitter(Chunk.only, separator)
      : new QuotedSplitter(Chunk.only, separator, quote, hasDoubled),
  );
  const count = code.method("int", "reads", splitter, "split", ends, constant(Chunk.only.places), start, end);
  attempt.guard(code.binary(count, "===", columns.length), format.doublesQuotes && !hasDoubled ? UNDOUBLED : undefined);
  attempt.gains = true;
  const nullable = nullableColumns(format, line.samples!());
  const fields = columns.map((column, index): [string, Value] => {
    const site = `${SITE} ${index}`;
    const [from, to] = [code.plus(code.load("int", ends, index), 1), code.load("int", ends, index + 1)];
    const isQuoted =
      quote === undefined
        ? literal(false)
        : code.binary(code.method("int", "none", view, "getUint8", from), "===", quote);
    const margin = code.select(isQuoted, 1, 0);
    const text: Text = { ...line, samples: undefined, start: code.plus(from, margin), end: code.minus(to, margin) };
    const isEmpty = code.binary(text.start, "===", text.end);
    const isNull = nullValue ? code.any(isEmpty, strictlyEqual(attempt, site, text, primitive(nullValue))) : isEmpty;
    const value = (): Value =>
      hasDoubled ? undoubled(attempt, site, column, text, isQuoted, quote!) : converted(attempt, column, text);
    if (!nullable.has(index) && attempt.guesses(SITE)) {
      attempt.guard(code.unary("!", isNull), SITE);
      return [column.name, value()];
    }
    const standsForText = column.parse || quotedEmpty === null ? literal(false) : code.all(isEmpty, isQuoted);
    const absent = (): Value =>
      choose(
        attempt,
        `${site} empty`,
        standsForText,
        () => primitive(quotedEmpty),
        () => primitive(null),
      );
    return [column.name, choose(attempt, site, isNull, absent, value)];
  });
  return newFields(attempt, SITE, fields);
}
