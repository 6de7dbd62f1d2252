import { editDistance } from "#base";
import type { Condition } from "../conditions.ts";
import { AnalysisException, SparkThrowable, sparkError } from "../exceptions.ts";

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

/** The value of an option, a URL's property, or the part of a URL before its host. */
const PASSWORDS =
  /(?<=(?:(?<!['"])password|'password'|"password")\s{0,9}=?\s{0,9}['"])[^'"]+|(?<=[?&]password=)[^&'"]+|(?<=:\/\/[^\s:/]{0,99}:)[^\s'"]+(?=@)/gi;

/** The line of SQL around a position, with a mark under it. */
function excerpt({ text, offset }: Position): string {
  const before = text.slice(0, offset).split("\n");
  const column = before.at(-1)!.length;
  const [own] = text.slice(offset - column).split("\n", 1);
  const line = own.replace(PASSWORDS, password => "*".repeat(password.length));
  const start = Math.max(0, column - EXCERPT_MARGIN);
  const shown = line.slice(start, column + EXCERPT_MARGIN).replaceAll("\t", " ");
  return `\nAt line ${before.length}, column ${column + 1}:\n  ${shown}\n  ${" ".repeat(column - start)}^`;
}

const placed = new WeakSet<Error>();

/** Says where the fault of a query is, unless something further in has already. */
export function place(error: unknown, at: Position | Remark | undefined): void {
  if (!at || !(error instanceof SparkThrowable) || placed.has(error)) return;
  placed.add(error);
  error.message += "offset" in at ? excerpt(at) : at.text;
}

/** Refuses a query. With no condition, the error is an `AnalysisException`. */
export function fail(message: string, at?: Position): never;
export function fail(condition: Condition, message: string, at?: Position): never;
export function fail(first: string, second?: string | Position, third?: Position): never {
  const hasCondition = typeof second === "string";
  const error = hasCondition ? sparkError(first as Condition, second) : new AnalysisException(first);
  place(error, hasCondition ? third : second);
  throw error;
}

/** A sentence that offers the known names nearest to a mistaken one. */
export function suggest(name: string, known: Iterable<string>): string {
  const nearest = [...new Set(known)]
    // A noncharacter begins the name of a column that a statement adds for its own use.
    .filter(other => !/^\p{Noncharacter_Code_Point}/u.test(other))
    .map(other => ({ other, edits: editDistance(name.toLowerCase(), other.toLowerCase()) }))
    .sort((a, b) => a.edits - b.edits)
    .slice(0, MAX_SUGGESTIONS);
  return nearest.length > 0 ? ` The nearest names are ${nearest.map(({ other }) => `\`${other}\``).join(", ")}.` : "";
}
