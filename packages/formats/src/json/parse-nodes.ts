// The parser that gives JSON its meaning here. `JSON.parse` is faster, but it forgets how numbers were written and knows
// none of the forms that Spark also reads. So it is used only where the result is sure to be the same.
import type { JsonDialect } from "#plan";
import { JsonArray, type JsonNode, JsonNumber, JsonObject } from "./nodes.ts";

const MAX_DEPTH = 1000;

const [TAB, LF, CR, SPACE, QUOTE, APOSTROPHE, BACKSLASH, SLASH, COMMA, COLON] = Buffer.from("\t\n\r \"'\\/,:");
const [OPEN_ARRAY, CLOSE_ARRAY, OPEN_OBJECT, CLOSE_OBJECT, MINUS, PLUS, POINT, ZERO, NINE, E, SMALL_E] =
  Buffer.from("[]{}-+.09Ee");

const ESCAPES = new Map(
  Object.entries({ '"': '"', "\\": "\\", "/": "/", b: "\b", f: "\f", n: "\n", r: "\r", t: "\t" }),
);
const NON_NUMERIC = /NaN|[+-]?Infinity|[+-]INF/y;
const BARE_NAME = /[\p{ID_Continue}$@#*+-]+/uy;
const COMMENT = /\/\/[^\r\n]*|\/\*.*?\*\//sy;
const CODE_UNIT = /u[\da-fA-F]{4}/y;

/** The text is not JSON. */
export class JsonSyntaxError {
  readonly problem: string;
  /** Where in the text. */
  readonly position: number;
  /** Whether cutting the file into texts in the other way, by lines or not, might be the cure. */
  readonly mayBeMiscut: boolean;

  constructor(problem: string, position: number, mayBeMiscut = false) {
    this.problem = problem;
    this.position = position;
    this.mayBeMiscut = mayBeMiscut;
  }
}

export class JsonParser {
  readonly #dialect: JsonDialect;
  #text = "";
  #at = 0;

  constructor(dialect: JsonDialect) {
    this.#dialect = dialect;
  }

  /** Gives undefined for a text of only spaces and comments. With `ignoresRest`, anything may follow a whole value. */
  parse(text: string, ignoresRest = false): JsonNode | undefined {
    this.#text = text;
    this.#at = 0;
    if (this.#peek() < 0) return undefined;
    const node = this.#value(0);
    // A number ends only at a space, so `2024-01-05` is not 2024. Nor is `nullable` null.
    const isWord = node === null || typeof node === "boolean";
    const goesOn = (isWord ? /\w/ : node instanceof JsonNumber ? /\S/ : undefined)?.test(text.charAt(this.#at));
    return (ignoresRest && !goesOn) || this.#peek() < 0 ? node : this.#unexpected("after the end of the value");
  }

  #fail(problem: string, option?: keyof JsonDialect): never {
    throw new JsonSyntaxError(option ? `${problem}, which needs { ${option}: true }` : problem, this.#at);
  }

  #unexpected(where: string): never {
    const rest = this.#text.slice(this.#at, this.#at + 20);
    if (rest.startsWith("```")) this.#fail("it has a Markdown fence, which must be removed");
    if (/^[\]}]/.test(rest) && this.#text.slice(0, this.#at).trimEnd().endsWith(",")) {
      this.#fail(`it has a trailing comma before ${rest[0]}`);
    }
    const problem = rest === "" ? `it ends ${where}` : `it has ${JSON.stringify(rest)} ${where}`;
    throw new JsonSyntaxError(problem, this.#at, true);
  }

  /** Passes over what a sticky expression matches here. */
  #take(expression: RegExp): string | undefined {
    expression.lastIndex = this.#at;
    const match = expression.exec(this.#text)?.[0];
    this.#at += match?.length ?? 0;
    return match;
  }

  /** The next character that is no space or comment, or -1. */
  #peek(): number {
    const text = this.#text;
    while (this.#at < text.length) {
      const code = text.charCodeAt(this.#at);
      if (code > SLASH) return code;
      if (code === SPACE || code === LF || code === CR || code === TAB) this.#at++;
      else if (code !== SLASH || !this.#take(COMMENT)) return code;
      else if (!this.#dialect.allowComments) this.#fail("it has a comment", "allowComments");
    }
    return -1;
  }

  #value(depth: number): JsonNode {
    const code = this.#peek();
    if (code === QUOTE || code === APOSTROPHE) return this.#string(code);
    if (code >= ZERO && code <= NINE) return this.#number();
    if (depth > MAX_DEPTH) this.#fail(`it is nested more than ${MAX_DEPTH} deep`);
    if (code === OPEN_OBJECT) return this.#object(depth + 1);
    if (code === OPEN_ARRAY) return this.#array(depth + 1);
    if (code === MINUS && this.#isDigit(this.#at + 1)) return this.#number();
    if (this.#takeWord("null")) return null;
    if (this.#takeWord("true")) return true;
    if (this.#takeWord("false")) return false;
    const word = this.#take(NON_NUMERIC) ?? this.#unexpected("where a value should be");
    if (!this.#dialect.allowNonNumericNumbers) this.#fail(`it has ${word}`, "allowNonNumericNumbers");
    return new JsonNumber(word, false);
  }

  #takeWord(word: string): boolean {
    const isHere = this.#text.startsWith(word, this.#at);
    if (isHere) this.#at += word.length;
    return isHere;
  }

  /** Passes over a comma or `close`, and gives whether it was the comma. */
  #goesOn(close: number): boolean {
    const code = this.#peek();
    if (code !== COMMA && code !== close) this.#unexpected(`where , or ${String.fromCharCode(close)} should be`);
    this.#at++;
    return code === COMMA;
  }

  #array(depth: number): JsonArray {
    const start = this.#at++;
    const array = new JsonArray();
    if (this.#peek() === CLOSE_ARRAY) this.#at++;
    else {
      do array.items.push(this.#value(depth));
      while (this.#goesOn(CLOSE_ARRAY));
    }
    array.text = this.#text.slice(start, this.#at);
    return array;
  }

  #object(depth: number): JsonObject {
    const start = this.#at++;
    const object = new JsonObject();
    if (this.#peek() === CLOSE_OBJECT) this.#at++;
    else {
      do {
        object.keys.push(this.#key());
        if (this.#peek() !== COLON) this.#unexpected("where : should be");
        this.#at++;
        object.values.push(this.#value(depth));
      } while (this.#goesOn(CLOSE_OBJECT));
    }
    object.text = this.#text.slice(start, this.#at);
    return object;
  }

  #key(): string {
    const code = this.#peek();
    if (code === QUOTE || code === APOSTROPHE) return this.#string(code);
    const name = this.#take(BARE_NAME) ?? this.#unexpected("where a key should be");
    if (!this.#dialect.allowUnquotedFieldNames) this.#fail(`it has the bare key ${name}`, "allowUnquotedFieldNames");
    return name;
  }

  #string(quote: number): string {
    if (quote === APOSTROPHE && !this.#dialect.allowSingleQuotes)
      this.#fail("it has a single quote", "allowSingleQuotes");
    const text = this.#text;
    let result = "";
    let start = this.#at + 1;
    for (let at = start; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === quote) {
        this.#at = at + 1;
        return result + text.slice(start, at);
      }
      if (code === BACKSLASH) {
        this.#at = at + 1;
        result += text.slice(start, at) + this.#escaped();
        start = this.#at;
        at = start - 1;
      } else if (code < SPACE && !this.#dialect.allowUnquotedControlChars) {
        this.#at = at;
        this.#fail("a string holds a bare tab, line end or other control character", "allowUnquotedControlChars");
      }
    }
    this.#at = text.length;
    return this.#unexpected("within a string");
  }

  #escaped(): string {
    const letter = this.#text[this.#at] ?? this.#unexpected("within a string");
    if (letter === "u") {
      const unit = this.#take(CODE_UNIT) ?? this.#unexpected("after a backslash");
      return String.fromCharCode(Number.parseInt(unit.slice(1), 16));
    }
    const { allowSingleQuotes, allowBackslashEscapingAnyCharacter: allowsAny } = this.#dialect;
    const isItself = allowsAny || (letter === "'" && allowSingleQuotes);
    this.#at++;
    return (
      ESCAPES.get(letter) ??
      (isItself ? letter : this.#fail(`it has \\${letter}`, "allowBackslashEscapingAnyCharacter"))
    );
  }

  #codeAt(at: number): number {
    return at < this.#text.length ? this.#text.charCodeAt(at) : -1;
  }

  #isDigit(at: number): boolean {
    const code = this.#codeAt(at);
    return code >= ZERO && code <= NINE;
  }

  #digits(): void {
    if (!this.#isDigit(this.#at)) this.#unexpected("where a digit should be");
    while (this.#isDigit(++this.#at));
  }

  #number(): JsonNumber {
    const start = this.#at;
    if (this.#codeAt(start) === MINUS) this.#at++;
    if (this.#codeAt(this.#at) === ZERO && this.#isDigit(this.#at + 1) && !this.#dialect.allowNumericLeadingZeros) {
      this.#fail("a number begins with 0", "allowNumericLeadingZeros");
    }
    this.#digits();
    const wholeEnd = this.#at;
    if (this.#codeAt(this.#at) === POINT) {
      this.#at++;
      this.#digits();
    }
    const mark = this.#codeAt(this.#at);
    if (mark === E || mark === SMALL_E) {
      const sign = this.#codeAt(++this.#at);
      if (sign === PLUS || sign === MINUS) this.#at++;
      this.#digits();
    }
    return new JsonNumber(this.#text.slice(start, this.#at), this.#at === wholeEnd);
  }
}
