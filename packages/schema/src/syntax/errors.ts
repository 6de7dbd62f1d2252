import { editDistance, HibanaError } from "#base";

/** A place in SQL text, for error messages. */
export interface Position {
  text: string;
  offset: number;
}

/** Says in words where a fault is, when it is in no text. */
export interface Remark {
  text: string;
}

const MAX_SUGGESTIONS = 5;
const EXCERPT_MARGIN = 60;

/** The line of SQL around a position, with a mark under it. */
function excerpt({ text, offset }: Position): string {
  const before = text.slice(0, offset).split("\n");
  const column = before.at(-1)!.length;
  const line = text.slice(offset - column).split("\n", 1)[0];
  const start = Math.max(0, column - EXCERPT_MARGIN);
  const shown = line.slice(start, column + EXCERPT_MARGIN).replaceAll("\t", " ");
  return `\nAt line ${before.length}, column ${column + 1}:\n  ${shown}\n  ${" ".repeat(column - start)}^`;
}

/** A query that cannot be run as it is written. */
export class QueryError extends HibanaError {
  #placed = false;

  constructor(message: string, at?: Position) {
    super(message);
    this.place(at);
  }

  /** Says where the fault is, unless something further in has already. */
  place(at: Position | Remark | undefined): void {
    if (this.#placed || !at) return;
    this.#placed = true;
    this.message += "offset" in at ? excerpt(at) : at.text;
  }
}

export function fail(message: string, at?: Position): never {
  throw new QueryError(message, at);
}

/** A sentence that offers the known names nearest to a mistaken one. */
export function suggest(name: string, known: Iterable<string>): string {
  const nearest = [...new Set(known)]
    .map(other => ({ other, edits: editDistance(name.toLowerCase(), other.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits)
    .slice(0, MAX_SUGGESTIONS);
  return nearest.length > 0 ? ` The nearest names are ${nearest.map(({ other }) => `\`${other}\``).join(", ")}.` : "";
}
