import { fail, isIntegral, type Token, TokenCursor, tokenize } from "#schema";
import type { Expression, SortKey } from "../model/expression.ts";
import type { Relation } from "../model/relation.ts";
import { refuse } from "./missing.ts";

/** Values for `?` markers in order, or for `:name` markers by name. */
export type Parameters = Expression[] | Map<string, Expression>;

/** The string that a variable holds, if that is known. */
export type VariableTexts = (path: string[]) => string | undefined;

/** The rules that the rules below them call back, as a subquery does the rule of queries. */
export interface Grammar {
  expression(cursor: Cursor): Expression;
  operation(cursor: Cursor): Expression;
  namedExpression(cursor: Cursor): Expression;
  sortKeys(cursor: Cursor): SortKey[];
  query(cursor: Cursor): Relation;
}

/** A place in a statement, with the values of its markers. */
export class Cursor extends TokenCursor {
  readonly grammar: Grammar;
  readonly #parameters?: Parameters;
  readonly #variables?: VariableTexts;
  /** The place of each `?` among the others, by its offset. */
  readonly #markers = new Map<number, number>();

  constructor(text: string, grammar: Grammar, parameters?: Parameters, variables?: VariableTexts) {
    super(text);
    this.grammar = grammar;
    this.#parameters = parameters;
    this.#variables = variables;
    for (let ahead = 0; this.peek(ahead).kind !== "end"; ahead++)
      if (this.peek(ahead).key === "?") this.#markers.set(this.peek(ahead).offset, this.#markers.size);
    this.rewrite(() => (this.#seesIdentifier() ? this.#identifier() : [this.next()]));
  }

  /** A collation may be named after a type, a table, a database or a sort key. */
  override unexpected(wanted: string): never {
    if (this.sees("COLLATE") || this.sees("DEFAULT", "COLLATION")) refuse("collation", this);
    return super.unexpected(wanted);
  }

  /** The string that an expression gives, if it only joins strings, whole numbers, markers and variables. */
  textOf(expression: Expression, isPart = false): string | undefined {
    switch (expression.kind) {
      case "value": {
        const { value } = expression;
        return typeof value === "string" || (isPart && Number.isSafeInteger(value)) ? String(value) : undefined;
      }
      case "number":
        return isPart && isIntegral(expression.type) ? String(BigInt(expression.digits)) : undefined;
      case "closed":
        return this.textOf(expression.value, isPart);
      case "column":
        return this.#variables?.(expression.path);
      case "call": {
        if (expression.name.toLowerCase() !== "concat") return undefined;
        const parts = expression.args.map(arg => this.textOf(arg, true));
        return parts.includes(undefined) ? undefined : parts.join("");
      }
      default:
        return undefined;
    }
  }

  /** A table may be called `identifier`, and be followed by its columns. */
  #seesIdentifier(): boolean {
    const listsColumns = this.seesName(2) && (this.seesName(3) || this.peek(3).key === ",");
    return this.sees("IDENTIFIER", "(") && !listsColumns;
  }

  /** `IDENTIFIER('a.b')` becomes quoted names with dots between them, so it can stand wherever a name can. */
  #identifier(): Token[] {
    const at = this.position;
    this.next();
    const text =
      this.textOf(this.enclosed(() => this.grammar.expression(this))) ??
      fail(
        "IDENTIFIER takes strings, markers and string variables, joined by ||. Compute anything else into a " +
          "variable, and await that statement.",
        at,
      );
    const tokens = tokenize(text).slice(0, -1);
    const fits = ({ kind, key }: Token, i: number): boolean =>
      i % 2 ? key === "." : kind === "word" || kind === "name";
    if (tokens.length % 2 === 0 || !tokens.every(fits))
      fail("PARSE_SYNTAX_ERROR", `'${text}' is not a name. One with spaces or marks needs backticks around it.`, at);
    return tokens.map((token, i) => ({ ...token, ...(i % 2 === 0 && { kind: "name", key: "" }), offset: at.offset }));
  }

  /** The value of the `?` or `:name` marker that comes next, if one does. */
  parameter(): Expression | undefined {
    const [at, given] = [this.position, this.#parameters];
    if (this.accept("?")) {
      const value = Array.isArray(given) ? given[this.#markers.get(at.offset)!] : undefined;
      return (
        value ??
        fail(
          "UNBOUND_SQL_PARAMETER",
          "No value is given for this parameter. Pass an array: spark.sql(text, [value]).",
          at,
        )
      );
    }
    if (!this.accept(":")) return undefined;
    const name = this.name();
    const value = given instanceof Map ? given.get(name) : undefined;
    return (
      value ??
      fail(
        "UNBOUND_SQL_PARAMETER",
        `No value is given for the parameter :${name}. Pass it: spark.sql(text, { ${name}: value }).`,
        at,
      )
    );
  }
}
