// Which fields a CSV file quotes. The writer of records and the SQL that writes a DataFrame both follow these rules.
import { escapeRegExp } from "#base";
import type { CsvOutput } from "#plan";

/** These are quoted beside the file's own marks, so that a reader that sniffs cannot take one for a separator. */
const ALWAYS_QUOTED = ",;|\t\r\n";

/** A field that begins with one of these could be trimmed, or taken for a comment or a byte order mark. */
export const QUOTED_FIRST = " #\ufeff";

/** A field that holds one of these is quoted. */
export const quotedAnywhere = ({ dialect, lineSep = "" }: CsvOutput): string =>
  [...new Set(dialect.separator + dialect.quote + lineSep + ALWAYS_QUOTED)].join("");

/** Whether numbers, times and booleans never need quotes. */
export const wordsAreBare = (output: CsvOutput): boolean =>
  !output.quoteAll && !/[\w.:+-]/.test(quotedAnywhere(output));

/** What `ignoreLeadingWhiteSpace` and `ignoreTrailingWhiteSpace` take off. */
export const TRIMMED = " \t\r\n";

/** How each kind of field is written. */
export class CsvQuoting {
  readonly emptyText: string;
  readonly nullText: string;
  readonly #output: CsvOutput;
  readonly #needsQuotes: RegExp;
  readonly #needsMark: RegExp;

  constructor(output: CsvOutput) {
    const { quote, escape: mark } = output.dialect;
    this.#output = output;
    this.#needsQuotes = new RegExp(`[${escapeRegExp(quotedAnywhere(output))}]|^[${QUOTED_FIRST}]`);
    this.#needsMark = new RegExp(`[${escapeRegExp(quote + mark)}]`, "g");
    const standIn = (text: string): string => (this.#needsQuotes.test(text) ? this.#quoted(text) : text);
    const { emptyValue = quote + quote } = output;
    this.emptyText = emptyValue === quote + quote ? emptyValue : standIn(emptyValue);
    this.nullText = standIn(output.nullValue);
  }

  #quoted(text: string): string {
    const { quote, escape: mark } = this.#output.dialect;
    return quote + text.replace(this.#needsMark, found => mark + found) + quote;
  }

  needsQuotes(text: string): boolean {
    return this.#needsQuotes.test(text);
  }

  field(text: string): string {
    if (text === "") return this.emptyText;
    return this.#output.quoteAll || this.#needsQuotes.test(text) ? this.#quoted(text) : text;
  }

  /** A reader takes spaces after a header's names for padding. */
  name(text: string): string {
    return text === "" || text.endsWith(" ") ? this.#quoted(text) : this.field(text);
  }
}
