import type { CsvDialect } from "#plan";
import { CR, LF } from "../text/line-chunks.ts";

const SPACE = 32;
const TAB = 9;

/** A row of many lines may be this long, unless its file is read whole. It bounds the search for where a row starts. */
export const MAX_MULTILINE_ROW_BYTES: number = 4 * 2 ** 20;

/**
 * Cuts text into rows of fields. The text must end where a line does. A quote opens a field only at its start,
 * and blank lines and comments are passed over.
 */
export class CsvTokenizer {
  text = "";
  position = 0;
  /** Where the latest row began. */
  rowStart = 0;
  /** The latest row is the first `count` of these. */
  readonly fields: string[] = [];
  count = 0;
  /** Whether text followed a closing quote in the latest row. That field is then given as it was written. */
  hasStrayText = false;
  readonly #dialect: CsvDialect;
  readonly #separator: number;
  readonly #quote: number;
  readonly #comment: number;
  /** No line end begins with a higher code. */
  readonly #lineEndLimit: number;
  #rowEnd = 0;
  /** Counts the rows, and has for each field the latest in which it was quoted. */
  #row = 0;
  readonly #quotedIn: number[] = [];

  constructor(dialect: CsvDialect) {
    this.#dialect = dialect;
    this.#separator = dialect.separator.charCodeAt(0);
    this.#quote = dialect.quote ? dialect.quote.charCodeAt(0) : -1;
    this.#comment = dialect.comment ? dialect.comment.charCodeAt(0) : -1;
    this.#lineEndLimit = dialect.lineSep ? dialect.lineSep.charCodeAt(0) : CR;
  }

  reset(text: string): this {
    this.text = text;
    this.position = 0;
    return this;
  }

  /** Whether the text ended within a quoted field, once `next` has given false. The row begins at `position`. */
  get isInQuotes(): boolean {
    return this.position < this.text.length;
  }

  /** The latest row as it was written. */
  get rowText(): string {
    return this.text.slice(this.rowStart, this.#rowEnd);
  }

  /** The latest row's fields, to keep. */
  get row(): string[] {
    return this.fields.slice(0, this.count);
  }

  isQuoted(index: number): boolean {
    return this.#quotedIn[index] === this.#row;
  }

  skipLine(): void {
    const { text } = this;
    let end = this.position;
    while (end < text.length && !this.#endsLine(end)) end++;
    this.#passLineEnd(end);
  }

  /** Reads the next whole row. */
  next(): boolean {
    const { text, fields } = this;
    if (!this.#findRow()) return false;
    const { trimsStart, trimsEnd, separator, lineSep } = this.#dialect;
    let position = (this.rowStart = this.position);
    let count = 0;
    this.hasStrayText = false;
    this.#row++;
    for (;;) {
      if (trimsStart) position = this.#pastBlanks(position);
      let end: number;
      if (position < text.length && text.charCodeAt(position) === this.#quote) {
        end = this.#quotedField(position, count++);
        if (end < 0) return false;
      } else {
        end = this.#fieldEnd(position);
        fields[count++] = trimsEnd ? text.slice(position, end).trimEnd() : text.slice(position, end);
      }
      // A line end may begin as the separator does, as `|\n` does beside `|`.
      if (
        end === text.length ||
        text.charCodeAt(end) !== this.#separator ||
        (lineSep !== undefined && this.#endsLine(end))
      ) {
        this.count = count;
        this.#rowEnd = end;
        this.#passLineEnd(end);
        return true;
      }
      position = end + separator.length;
    }
  }

  #endsLine(position: number): boolean {
    const { lineSep } = this.#dialect;
    const code = this.text.charCodeAt(position);
    return lineSep ? this.text.startsWith(lineSep, position) : code === LF || code === CR;
  }

  #passLineEnd(end: number): void {
    const { text } = this;
    const isPair = end + 1 < text.length && text.charCodeAt(end) === CR && text.charCodeAt(end + 1) === LF;
    this.position = Math.min(text.length, end + (this.#dialect.lineSep?.length ?? (isPair ? 2 : 1)));
  }

  #pastBlanks(from: number): number {
    const { text } = this;
    let position = from;
    for (; position < text.length; position++) {
      const code = text.charCodeAt(position);
      if ((code !== SPACE && code !== TAB) || code === this.#separator || this.#endsLine(position)) break;
    }
    return position;
  }

  #findRow(): boolean {
    const { text } = this;
    while (this.position < text.length) {
      const first = this.#pastBlanks(this.position);
      const isBlank = first === text.length || this.#endsLine(first) || this.#isLastLineEnd(first);
      if (!isBlank && text.charCodeAt(this.position) !== this.#comment) return true;
      this.skipLine();
    }
    return false;
  }

  /** An editor ends a file with a line end, whatever separates its rows. */
  #isLastLineEnd(position: number): boolean {
    return position >= this.text.length - 2 && /^\r?\n$/.test(this.text.slice(position));
  }

  #fieldEnd(from: number): number {
    const { text } = this;
    const { separator } = this.#dialect;
    const first = this.#separator;
    const lineEndLimit = this.#lineEndLimit;
    for (let end = from; end < text.length; end++) {
      const code = text.charCodeAt(end);
      if (code === first && (separator.length === 1 || text.startsWith(separator, end))) return end;
      if (code <= lineEndLimit && this.#endsLine(end)) return end;
    }
    return text.length;
  }

  /** Sets a field, and gives where it ends, or -1 if its quote is not closed. */
  #quotedField(open: number, index: number): number {
    const { text } = this;
    const { quote, escape: mark } = this.#dialect;
    let value = "";
    let from = open + 1;
    let close = text.indexOf(quote, from);
    if (mark === quote) {
      for (; close >= 0 && close + 1 < text.length && text[close + 1] === quote; close = text.indexOf(quote, from)) {
        value += text.slice(from, close + 1);
        from = close + 2;
      }
    } else {
      // The mark escapes only a quote or itself, so that a path such as C:\data keeps its backslash.
      for (let i = from; close >= 0 && i < close; i++) {
        if (text[i] !== mark || (text[i + 1] !== quote && text[i + 1] !== mark)) continue;
        value += text.slice(from, i);
        from = ++i;
        if (i === close) close = text.indexOf(quote, i + 1);
      }
    }
    if (close < 0) return -1;
    const end = this.#fieldEnd(close + 1);
    const isStray = end > close + 1 && this.#pastBlanks(close + 1) < end;
    this.hasStrayText ||= isStray;
    this.#quotedIn[index] = this.#row;
    this.fields[index] = isStray ? text.slice(open, end) : value + text.slice(from, close);
    return end;
  }
}
