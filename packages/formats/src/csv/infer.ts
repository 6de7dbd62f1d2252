// The types of a CSV file's columns, from all their values.
//
// Beside its plain type, a column keeps every local form, such as a decimal comma or `d/M/yyyy`, that has fitted all its
// values so far. A column that is not plain takes the one form that is left. With several it stays text, and we say so.
import { once } from "#base";
import {
  type DataType,
  type DecimalMark,
  dateParser,
  type FieldSyntax,
  isIntegral,
  isNumeric,
  isRoundedWhole,
  NULL,
  STRING,
  TypeGuess,
  widerTextType,
} from "#schema";

/** What some of a column's values show. It is plain data, which tasks send to the driver. */
export interface ColumnEvidence {
  plain: DataType;
  /** The type that it has if its numbers are written with each mark. */
  byMark: Record<DecimalMark, DataType>;
  /** The keys of `timeForms` that fit. */
  timePatterns: string[];
  /** The first value that made it text. */
  example?: string;
  /** How many more of its values are figures than are not. */
  figureLead: number;
  /** A whole number among them that a double would change. */
  rounded?: string;
}

export interface RangeEvidence {
  columns: ColumnEvidence[];
  /** Rows of bare separators. */
  emptyRows: number;
}

export interface InferredColumn {
  type: DataType;
  syntax?: Partial<FieldSyntax>;
  /** Why a column that seems to hold figures is text, and the cure. It follows the column's name. */
  doubt?: string;
}

const DATE_PATTERNS = [
  ...["d/M/yyyy", "M/d/yyyy", "d-M-yyyy", "M-d-yyyy", "d.M.yyyy", "yyyy/M/d", "yyyy.MM.dd"],
  ...["d MMMM yyyy", "d-MMMM-yyyy", "MMMM d[,] yyyy"],
];
const ANY_TIME = "[[,] h:mm[:ss] a][[,] H:mm[:ss[.SSSSSSSSS]]]";

const timeForms = once(
  () => new Map(DATE_PATTERNS.flatMap(date => [date, date + ANY_TIME]).map(pattern => [pattern, dateParser(pattern)])),
);

const MARKS = [".", ","] as const;

/** A number with any sign, currency or unit, or a date. */
const FIGURE =
  /^ *[-+−(]?\p{Sc}? ?[-−]?\p{Nd}+([,.\s]\p{Nd}{3})*([.,．]\p{Nd}+)?(\s?[%\p{Sc})-]|\s[\p{L}°]{1,3})? *$|^\d{4}-\d\d-\d\d|^\d\d?([/.-])(\d\d|[a-z]{3}|\d(?=\/))\4\d\d/iu;

/** Once this many more values are words than figures, a column is plainly text. */
const PLAINLY_TEXT = -20;

/** A double holds any whole number of this many characters. */
const LONGEST_EXACT = 15;
const WHOLE = /^ *[-+−]?(\d+|\d{1,3}(?:[,.'’\s]\d{3}){2,}) *$/;

export class ColumnGuess {
  readonly #plain: TypeGuess;
  /** They are spared the whole numbers with which a column begins, which every form reads alike. */
  readonly #byMark: TypeGuess[];
  #timePatterns: string[];
  #example?: string;
  #figureLead = 0;
  #rounded?: string;
  /** Whether no further value can change the evidence. */
  isSettled = false;

  /** What the user has said of the form of numbers, or of times, is not guessed at. */
  constructor(syntax: FieldSyntax) {
    this.#plain = new TypeGuess(syntax);
    this.#byMark = MARKS.map(decimalMark => new TypeGuess({ ...syntax, decimalMark }));
    if (syntax.decimalMark) for (const guess of this.#byMark) guess.type = STRING;
    this.#timePatterns = (syntax.dateFormat ?? syntax.timestampFormat) ? [] : [...timeForms().keys()];
  }

  see(text: string): void {
    const [point, comma] = this.#byMark;
    this.#plain.see(text);
    if (text.length > LONGEST_EXACT && this.#rounded === undefined) this.#seeLong(text);
    const { type } = this.#plain;
    if (this.#timePatterns.length > 0) {
      this.#timePatterns = this.#timePatterns.filter(pattern => timeForms().get(pattern)!(text));
    }
    if (type.kind !== "string") {
      this.#figureLead += type.kind === "boolean" ? 0 : 1;
      if (point.type.kind !== "string") point.type = type;
      if (comma.type.kind === "string") return;
      if (isIntegral(type)) comma.type = type;
      else if (isNumeric(type)) comma.see(text);
      else comma.type = STRING;
      return;
    }
    this.#example ??= text.slice(0, 100);
    if (point.type.kind !== "string") point.see(text);
    if (comma.type.kind !== "string") comma.see(text);
    if (this.#figureLead > PLAINLY_TEXT) this.#figureLead += FIGURE.test(text) ? 1 : -1;
    else this.isSettled = this.#timePatterns.length === 0 && this.#byMark.every(({ type }) => type.kind === "string");
  }

  #seeLong(text: string): void {
    if (WHOLE.test(text) && isRoundedWhole(text.replace(/\D/g, ""))) this.#rounded = text.slice(0, 100);
  }

  get evidence(): ColumnEvidence {
    const [point, comma] = this.#byMark;
    return {
      plain: this.#plain.type,
      byMark: { ".": point.type, ",": comma.type },
      timePatterns: this.#timePatterns,
      example: this.#example,
      figureLead: this.#figureLead,
      rounded: this.#rounded,
    };
  }
}

const merged = (a: ColumnEvidence, b: ColumnEvidence): ColumnEvidence => ({
  plain: widerTextType(a.plain, b.plain),
  byMark: { ".": widerTextType(a.byMark["."], b.byMark["."]), ",": widerTextType(a.byMark[","], b.byMark[","]) },
  timePatterns: a.timePatterns.filter(pattern => b.timePatterns.includes(pattern)),
  example: a.example ?? b.example,
  figureLead: a.figureLead + b.figureLead,
  rounded: a.rounded ?? b.rounded,
});

const LOCALE_CURE = 'Say how its numbers are written, as in { locale: "en-US" } for 1,234.5 or "de-DE" for 1.234,5.';

function localTimes({ timePatterns, example }: ColumnEvidence): InferredColumn {
  const dates = timePatterns.filter(pattern => DATE_PATTERNS.includes(pattern));
  const [pattern, other] = dates.length > 0 ? dates : timePatterns;
  const [kind, option] =
    dates.length > 0 ? (["date", "dateFormat"] as const) : (["timestamp", "timestampFormat"] as const);
  if (!other) return { type: { kind }, syntax: { dateFormat: dates[0], timestampFormat: timePatterns.at(-1) } };
  const [one, another] = [pattern, other].map(each => each.replace(ANY_TIME, " H:mm[:ss]"));
  const doubt = `"${example}" may have its day or its month first. Say which, as in { ${option}: "${one}" } or "${another}".`;
  return { type: STRING, doubt };
}

function localNumbers({ byMark, example = "" }: ColumnEvidence, separator: string): InferredColumn {
  const [decimalMark, other] = MARKS.filter(mark => isNumeric(byMark[mark]));
  const hasFractions = byMark[decimalMark].kind === "double";
  // Groups with no fraction may be an address or a telephone number, and where commas separate, 1,5 may be a list.
  const isSure = decimalMark === "." ? hasFractions || example.includes(",") : hasFractions && separator !== ",";
  if (isSure && !other) return { type: byMark[decimalMark], syntax: { decimalMark } };
  // With a typographic minus, whole numbers are the same in both.
  if (/^−\d+$/.test(example) && isIntegral(byMark["."])) return { type: byMark["."], syntax: { decimalMark: "." } };
  return { type: STRING, doubt: `"${example}" can be read in more than one way. ${LOCALE_CURE}` };
}

function inferColumn(evidence: ColumnEvidence, separator: string): InferredColumn {
  const { plain, byMark, timePatterns, example, figureLead } = evidence;
  if (plain.kind !== "string") return { type: plain };
  if (timePatterns.length > 0) return localTimes(evidence);
  if (MARKS.some(mark => isNumeric(byMark[mark]))) return localNumbers(evidence, separator);
  if (figureLead <= 0 || example === undefined) return { type: STRING };
  const cure =
    "If that stands for no value, set nullValue. Else give a schema and a dateFormat, or convert the column.";
  return {
    type: STRING,
    doubt: `most of its values are figures, but "${example}" is no plain number or date. ${cure}`,
  };
}

function unlessRounded(inferred: InferredColumn, { rounded }: ColumnEvidence): InferredColumn {
  if (inferred.type.kind !== "double" || rounded === undefined) return inferred;
  const doubt = `a double would round "${rounded}". Give a schema that makes it a DECIMAL, or a DOUBLE if that does no harm.`;
  return { type: STRING, doubt };
}

/** A column with no values has the null type. */
export function inferColumns(ranges: RangeEvidence[], count: number, separator: string): InferredColumn[] {
  if (ranges.length === 0) return Array.from({ length: count }, () => ({ type: NULL }));
  const evidence = ranges
    .map(range => range.columns)
    .reduce((all, next) => all.map((column, index) => merged(column, next[index])));
  const columns = evidence.map(column => unlessRounded(inferColumn(column, separator), column));
  if (!columns.some(({ syntax }) => syntax?.decimalMark === ",")) return columns;
  const doubt = `its points may mark thousands, since other columns have decimal commas. ${LOCALE_CURE}`;
  return columns.map((column, index) => {
    const { plain, byMark } = evidence[index];
    return plain.kind === "double" && isNumeric(byMark[","]) ? { type: STRING, doubt } : column;
  });
}
