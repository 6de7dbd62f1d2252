import type { CsvSource } from "#plan";
import type { FileTask } from "../task.ts";
import { ColumnGuess, type RangeEvidence } from "./infer.ts";
import { BadRow, QUOTE_CURE, rowReader } from "./read-row.ts";
import { CsvTokenizer, MAX_MULTILINE_ROW_BYTES } from "./tokenizer.ts";

/** In place of `MAX_MULTILINE_ROW_BYTES`, where files are not split. */
const MAX_UNSPLIT_ROW_BYTES = 2 ** 28;

function checkHeader(tokenizer: CsvTokenizer, { headerNames }: CsvSource): void {
  const names = tokenizer.row;
  if (!headerNames || JSON.stringify(names).toLowerCase() === JSON.stringify(headerNames).toLowerCase()) return;
  throw new BadRow(
    `has the header (${names.join(", ")}), but the first file has (${headerNames.join(", ")}). ` +
      "Read the files separately, or take columns by position with { enforceSchema: true }.",
  );
}

function isFilled({ fields, count }: CsvTokenizer): boolean {
  for (let i = 0; i < count; i++) if (fields[i].length > 0) return true;
  return false;
}

/** Makes records of a range's text, which comes in chunks of whole lines. A row with quotes may span several. */
export class RangeRows {
  /** From the last row that is not blank on, since that may be a footer. */
  lastText = "";
  readonly #source: CsvSource;
  readonly #tokenizer: CsvTokenizer;
  readonly #guesses?: ColumnGuess[];
  readonly #readRow: () => unknown;
  #linesToSkip: number;
  #needsHeader: boolean;
  #headerRowsToSkip: number;
  #emptyRows = 0;
  /** The text of a row whose quotes are still open. */
  #unfinished = "";
  #unfinishedBytes = 0;

  constructor(task: FileTask, source: CsvSource, startsFile: boolean) {
    this.#source = source;
    this.#tokenizer = new CsvTokenizer(source.dialect);
    this.#guesses = source.infersTypes ? source.columns.map(() => new ColumnGuess(source.syntax)) : undefined;
    this.#readRow = rowReader(task, source, this.#tokenizer, this.#guesses);
    this.#linesToSkip = startsFile ? source.skipRows : 0;
    this.#needsHeader = startsFile && source.hasHeader;
    this.#headerRowsToSkip = this.#needsHeader ? (source.extraHeaderRows ?? 0) : 0;
  }

  /** Whether the next chunk begins with a row of data. */
  get isBetweenRows(): boolean {
    return this.#linesToSkip + this.#headerRowsToSkip === 0 && !this.#needsHeader && this.#unfinished === "";
  }

  /** From the start of the latest row to the end of what has been given. */
  get textSinceRow(): string {
    return this.#tokenizer.text.slice(this.#tokenizer.rowStart);
  }

  /** Only while types are inferred. */
  get evidence(): RangeEvidence | undefined {
    return this.#guesses && { columns: this.#guesses.map(guess => guess.evidence), emptyRows: this.#emptyRows };
  }

  /** The fields of a text's first row, unless all are empty. */
  filledRowOf(text: string): string[] | undefined {
    const tokenizer = this.#tokenizer;
    return tokenizer.reset(text).next() && isFilled(tokenizer) ? tokenizer.row : undefined;
  }

  /** Gives the records of the rows that end in the next chunk. `bytes` is its size in the file. */
  readChunk(text: string, bytes: number): unknown[] {
    const tokenizer = this.#tokenizer;
    // With no quote the open row cannot end here, and to look again for each chunk would take quadratic time.
    if (this.#unfinished !== "" && !text.includes(this.#source.dialect.quote)) {
      tokenizer.text += text;
      this.#unfinished += text;
      this.#unfinishedBytes += bytes;
      return [];
    }
    const records = this.readText(this.#unfinished + text, []);
    this.#unfinished = tokenizer.text.slice(tokenizer.position);
    this.#unfinishedBytes = Buffer.byteLength(this.#unfinished);
    return records;
  }

  /** Adds the records of a text's whole rows. */
  readText(text: string, records: unknown[]): unknown[] {
    const tokenizer = this.#tokenizer.reset(text);
    const readRow = this.#readRow;
    this.#passHeader();
    let lastStart = -1;
    while (tokenizer.next()) {
      if (isFilled(tokenizer)) lastStart = tokenizer.rowStart;
      else if (tokenizer.count > 1) this.#emptyRows++;
      const record = readRow();
      if (record !== undefined) records.push(record);
    }
    if (lastStart >= 0) this.lastText = text.slice(lastStart);
    return records;
  }

  #passHeader(): void {
    const tokenizer = this.#tokenizer;
    for (; this.#linesToSkip > 0 && tokenizer.position < tokenizer.text.length; this.#linesToSkip--)
      tokenizer.skipLine();
    if (this.#needsHeader && tokenizer.next()) {
      this.#needsHeader = false;
      checkHeader(tokenizer, this.#source);
    }
    while (this.#headerRowsToSkip > 0 && tokenizer.next()) this.#headerRowsToSkip--;
  }

  refuseEndlessQuote(): void {
    if (this.#unfinishedBytes <= (this.#source.multiLine ? MAX_UNSPLIT_ROW_BYTES : MAX_MULTILINE_ROW_BYTES)) return;
    throw new BadRow(
      `opens a quote that is not closed for megabytes. If the field is that long, use { multiLine: true }. ${QUOTE_CURE}`,
    );
  }

  /** For the end of the range. */
  refuseOpenQuote(): void {
    if (this.#unfinished !== "") throw new BadRow(`opens a quote that is never closed. ${QUOTE_CURE}`);
  }
}
