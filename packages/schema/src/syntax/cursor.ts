import { fail, type Position } from "./errors.ts";
import { type Token, tokenize } from "./lexer.ts";

const MAX_NESTING = 200;

/** A place in a list of tokens. Keywords and symbols are named by their `key`. */
export class TokenCursor {
  readonly text: string;
  #tokens: Token[];
  #index = 0;
  #nesting = 0;

  constructor(text: string) {
    this.text = text;
    this.#tokens = tokenize(text);
    const invalid = this.#tokens.find(token => token.kind === "invalid");
    if (invalid) fail("PARSE_SYNTAX_ERROR", `Syntax error: ${invalid.value}.`, { text, offset: invalid.offset });
  }

  get position(): Position {
    return { text: this.text, offset: this.peek().offset };
  }

  peek(ahead = 0): Token {
    return this.#tokens[Math.min(this.#index + ahead, this.#tokens.length - 1)];
  }

  next(): Token {
    const token = this.peek();
    this.#index++;
    return token;
  }

  /** Goes back to the first token. */
  restart(): void {
    this.#index = 0;
  }

  /** Reads through the text, and keeps for each stretch that `read` passes the tokens that it gives. */
  protected rewrite(read: () => Token[]): void {
    const tokens: Token[] = [];
    while (this.peek().kind !== "end") tokens.push(...read());
    this.#tokens = [...tokens, this.peek()];
    this.#index = 0;
  }

  /** Whether these come next, in order. */
  sees(...keys: string[]): boolean {
    return keys.every((key, ahead) => this.peek(ahead).key === key);
  }

  /** Passes these if they come next, in order. */
  accept(...keys: string[]): boolean {
    if (!this.sees(...keys)) return false;
    this.#index += keys.length;
    return true;
  }

  /** Passes whichever of these comes next. */
  acceptAny<Key extends string>(...keys: Key[]): Key | undefined {
    return keys.find(key => this.accept(key));
  }

  expect(...keys: string[]): void {
    for (const key of keys) if (!this.accept(key)) this.unexpected(/^\w/.test(key) ? key : `"${key}"`);
  }

  expectEnd(): void {
    let wanted = "nothing more";
    while (this.accept(";")) wanted = "nothing after the semicolon, since a call runs one statement";
    if (this.peek().kind !== "end") this.unexpected(wanted);
  }

  unexpected(wanted: string): never {
    const { kind, value } = this.peek();
    const found = kind === "end" ? "the text ends" : `found ${kind === "string" ? "a string" : `"${value}"`}`;
    return fail("PARSE_SYNTAX_ERROR", `Syntax error: expected ${wanted}, but ${found}.`, this.position);
  }

  seesName(ahead = 0): boolean {
    const { kind } = this.peek(ahead);
    return kind === "word" || kind === "name";
  }

  name(): string {
    return this.seesName() ? this.next().value : this.unexpected("a name");
  }

  string(): string {
    return this.peek().kind === "string" ? this.next().value : this.unexpected("a string");
  }

  number(): number {
    const value = Number(this.peek().value);
    if (this.peek().kind !== "number" || Number.isNaN(value)) this.unexpected("a number");
    this.next();
    return value;
  }

  list<T>(item: () => T, separator = ","): T[] {
    const items = [item()];
    while (this.accept(separator)) items.push(item());
    return items;
  }

  enclosed<T>(inside: () => T): T {
    this.expect("(");
    const result = inside();
    this.expect(")");
    return result;
  }

  /** A list in parentheses, which may be empty. */
  enclosedList<T>(item: () => T): T[] {
    return this.enclosed(() => (this.sees(")") ? [] : this.list(item)));
  }

  nested<T>(inside: () => T): T {
    if (++this.#nesting > MAX_NESTING) fail(`This is nested more than ${MAX_NESTING} deep.`, this.position);
    const result = inside();
    this.#nesting--;
    return result;
  }
}
