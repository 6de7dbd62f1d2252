// Finds how a CSV file was saved from its first lines.

import { escapeRegExp, HibanaError } from "#base";
import type { CsvDialect, ListedFile, TextDecoding } from "#plan";
import type { InputFile } from "#storage";
import { awaiting, type Waiting } from "../reading.ts";
import { isCsvPart } from "../staged-part.ts";
import { LineChunks } from "../text/line-chunks.ts";
import { checkStart, openUtf8 } from "../text/utf8.ts";
import { refuseSecondHeader, refuseTitleAsHeader, refuseTitleAsRow } from "./check-top.ts";
import { figureColumnsOf } from "./footer.ts";
import { CsvTokenizer, MAX_MULTILINE_ROW_BYTES } from "./tokenizer.ts";

const SAMPLE_BYTES = 2 ** 18;
const SEPARATORS = [",", ";", "\t", "|"];

/** Any but the comma must explain most of the rows, or it is only text that some fields hold. */
const LEAST_SCORE = 0.6;

const MAX_TITLE_ROWS = 10;
const TOP_ROWS = 1000;

/** What the user has said of a file. The rest is to be found. */
export interface GivenCsv extends Omit<CsvDialect, "separator" | "escape" | "trimsStart" | "trimsEnd"> {
  separator?: string;
  escape?: string;
  trimsStart?: boolean;
  trimsEnd?: boolean;
  /** Whether spaces that stand beside every separator are found, and trimmed. */
  findsSpacing: boolean;
  skipRows?: number;
  hasHeader: boolean;
  /** How many rows the header has, with that of its names. */
  headerRows?: number;
  nullValue: string;
  /** Whether no `mode` says what to do with a row that does not belong. */
  isStrict: boolean;
}

export interface SniffedCsv {
  dialect: CsvDialect;
  skipRows: number;
  /** Missing if the file has no row. */
  firstRow?: string[];
  figureColumns: boolean[];
  /** The file, unless the user gave its separator. */
  separatorFrom?: string;
}

interface Trial {
  dialect: CsvDialect;
  topRows: string[][];
  widths: number[];
  strayRows: number;
  /** Whether a field that is not quoted holds a quote, as one does if a quoted field has been cut up. */
  hasLooseQuotes: boolean;
}

function tryDialect(text: string, dialect: CsvDialect, skipRows: number): Trial {
  const tokenizer = new CsvTokenizer(dialect).reset(text);
  const trial: Trial = { dialect, topRows: [], widths: [], strayRows: 0, hasLooseQuotes: false };
  for (let i = 0; i < skipRows && tokenizer.position < text.length; i++) tokenizer.skipLine();
  while (tokenizer.next()) {
    if (trial.topRows.length < TOP_ROWS) {
      const { row } = tokenizer;
      trial.topRows.push(row);
      trial.hasLooseQuotes ||= row.some((field, i) => !tokenizer.isQuoted(i) && field.includes(dialect.quote));
    }
    trial.widths.push(tokenizer.hasStrayText ? 0 : tokenizer.count);
    if (tokenizer.hasStrayText) trial.strayRows++;
  }
  // The sample may end within a row, so this counts for less.
  if (tokenizer.isInQuotes) trial.strayRows += 0.5;
  return trial;
}

/** The share of rows that have the commonest number of fields above one, and a little more if the first has several. */
function score({ widths }: Trial, hasHeader: boolean): number {
  // Lines with no separator above a header and a row may be a title, and must not hide the table's separator.
  const first = widths.findIndex(width => width > 1);
  const titleRows =
    hasHeader && first > 0 && first <= MAX_TITLE_ROWS && widths[first] === widths[first + 1] ? first : 0;
  const counts = new Map<number, number>();
  for (const width of widths) if (width > 1) counts.set(width, (counts.get(width) ?? 0) + 1);
  return Math.max(0, ...counts.values()) / (widths.length - titleRows || 1) + (widths[0] > 1 ? 0.25 : 0);
}

/** The dialect that the user gave, with the usual choice for what they left out. */
export function givenDialect(given: GivenCsv): CsvDialect {
  const {
    separator = ",",
    quote,
    escape: mark = quote,
    comment,
    trimsStart = false,
    trimsEnd = false,
    lineSep,
  } = given;
  return { separator, quote, escape: mark, comment, trimsStart, trimsEnd, lineSep };
}

/** Trims if a space follows every separator, as in `a, b`, or if one comes before each in the header, as padding does. */
function withSpacing(text: string, dialect: CsvDialect, given: GivenCsv, skipRows: number): CsvDialect {
  if (!given.findsSpacing || dialect.separator.includes(" ")) return dialect;
  const [quote, separator] = [dialect.quote, dialect.separator].map(escapeRegExp);
  const table = text
    .split(dialect.lineSep ?? /\r\n?|\n/)
    .slice(skipRows)
    .join("\n")
    .trimStart();
  const bare = quote ? table.replace(new RegExp(`${quote}[^${quote}]*${quote}`, "g"), dialect.quote) : table;
  const isSpaced = !new RegExp(`${separator}(?!${separator}|[\\s${quote}]|$)`).test(bare);
  const names = bare.split("\n", 1)[0].split(dialect.separator);
  const isPadded = given.hasHeader && names.length > 1 && names.slice(0, -1).every(name => name.endsWith(" "));
  return {
    ...dialect,
    trimsStart: given.trimsStart ?? (isSpaced && bare.includes(`${dialect.separator} `)),
    trimsEnd: given.trimsEnd ?? isPadded,
  };
}

function bestTrial(text: string, path: string, given: GivenCsv, separators: string[], skipRows: number): Trial {
  const { quote } = given;
  const marks =
    given.escape !== undefined ? [given.escape] : quote && text.includes(`\\${quote}`) ? [quote, "\\"] : [quote];
  const trials = separators.map(separator => {
    const dialect = withSpacing(text, { ...givenDialect(given), separator }, given, skipRows);
    return marks
      .map(mark => tryDialect(text, { ...dialect, escape: mark }, skipRows))
      .reduce((best, next) => (next.strayRows < best.strayRows ? next : best));
  });
  const scores = trials.map(trial => score(trial, given.hasHeader));
  const top = Math.max(...scores);
  if (top < LEAST_SCORE) return trials[0];
  const tied = trials.filter((_, index) => scores[index] === top);
  const best = tied.every(trial => trial.hasLooseQuotes) ? tied : tied.filter(trial => !trial.hasLooseQuotes);
  const chosen = best.length === 1 ? best[0] : best.find(({ dialect }) => dialect.separator === "\t");
  if (chosen) return chosen;
  const [one, other] = best.map(({ dialect }) => JSON.stringify(dialect.separator));
  throw new HibanaError(
    `The fields of ${path} could be separated by ${one} or by ${other}. Say which, as in { sep: ${one} }.`,
  );
}

/** Enough rows to show a file's separator. */
const CHECKED_CHARACTERS = 2 ** 13;

/** The separator that the start of a file seems to have, if that of `dialect` does not give its rows `width` fields. */
export function otherSeparator(
  start: string,
  dialect: CsvDialect,
  skipRows: number,
  width: number,
): string | undefined {
  const text = start.slice(0, CHECKED_CHARACTERS);
  const others = SEPARATORS.filter(separator => separator !== dialect.separator && text.includes(separator));
  if (others.length === 0) return undefined;
  const fit = ({ widths }: Trial): number => widths.filter(each => each === width).length / widths.length;
  const own = tryDialect(text, dialect, skipRows);
  if (width > 1 && fit(own) >= LEAST_SCORE) return undefined;
  return others.find(separator => {
    const other = tryDialect(text, { ...dialect, separator }, skipRows);
    return score(other, false) >= LEAST_SCORE && (score(other, false) > score(own, false) || fit(other) > fit(own));
  });
}

function checkTop({ topRows }: Trial, path: string, { hasHeader, headerRows, isStrict, nullValue }: GivenCsv): void {
  if (hasHeader) refuseTitleAsHeader(topRows, path);
  if (isStrict && headerRows === undefined)
    (hasHeader ? refuseSecondHeader : refuseTitleAsRow)(topRows, path, nullValue);
}

function sniffText(text: string, path: string, given: GivenCsv): SniffedCsv {
  // Excel's way to name the separator.
  const hint = isCsvPart(path) ? undefined : /^sep=(\W)[\r\n]/i.exec(text)?.[1];
  const skipRows = given.skipRows ?? (hint ? 1 : 0);
  const separator = given.separator ?? hint;
  const trial = bestTrial(text, path, given, separator ? [separator] : SEPARATORS, skipRows);
  if (given.skipRows === undefined && !isCsvPart(path)) checkTop(trial, path, given);
  const rows = trial.topRows.slice(given.hasHeader ? (given.headerRows ?? 1) : 0);
  const separatorFrom = given.separator === undefined ? path : undefined;
  const figureColumns = figureColumnsOf(rows, given.nullValue);
  return { dialect: trial.dialect, skipRows, firstRow: trial.topRows[0], figureColumns, separatorFrom };
}

function* sniff(input: InputFile, file: ListedFile, decoding: TextDecoding, given: GivenCsv): Waiting<SniffedCsv> {
  const reader = yield* openUtf8(input, file, decoding, 0, file.size);
  try {
    const chunks = new LineChunks(reader, file.path, decoding.lineSep, {
      chunkBytes: SAMPLE_BYTES,
      dropsEndMark: true,
    });
    let chunk = yield* chunks.next();
    let text = chunk.toString("utf8", checkStart(chunk, file.path, decoding));
    for (;;) {
      const sniffed = sniffText(text, file.path, given);
      if (sniffed.firstRow || text.length > 2 * MAX_MULTILINE_ROW_BYTES) return sniffed;
      chunk = yield* chunks.next();
      if (chunk.length === 0) return sniffed;
      text += chunk.toString();
    }
  } finally {
    reader.close();
  }
}

export const sniffCsv = (
  input: InputFile,
  file: ListedFile,
  decoding: TextDecoding,
  given: GivenCsv,
): Promise<SniffedCsv> => awaiting(sniff(input, file, decoding, given));

/** As in Spark, a name that is missing becomes `_c` and its position, and each of a repeated name gets its position. */
export function columnNames(firstRow: string[], hasHeader: boolean): string[] {
  const lower = firstRow.map(name => name.toLowerCase());
  const used = new Set<string>();
  return firstRow.map((given, index) => {
    const isRepeated = lower.indexOf(lower[index]) !== lower.lastIndexOf(lower[index]);
    let name = !hasHeader || given === "" ? `_c${index}` : isRepeated ? given + index : given;
    while (used.has(name.toLowerCase())) name += `_${index}`;
    used.add(name.toLowerCase());
    return name;
  });
}
