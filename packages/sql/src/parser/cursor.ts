import { fail, TokenCursor } from "#schema";
import type { Expression, SortKey } from "../model/expression.ts";
import type { Relation } from "../model/relation.ts";

/** Values for `?` markers in order, or for `:name` markers by name. */
export type Parameters = Expression[] | Map<string, Expression>;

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
  #markersRead = 0;

  constructor(text: string, grammar: Grammar, parameters?: Parameters) {
    super(text);
    this.grammar = grammar;
    this.#parameters = parameters;
  }

  override restart(): void {
    super.restart();
    this.#markersRead = 0;
  }

  /** The value of the `?` or `:name` marker that comes next, if one does. */
  parameter(): Expression | undefined {
    const [at, given] = [this.position, this.#parameters];
    if (this.accept("?")) {
      const value = Array.isArray(given) ? given[this.#markersRead++] : undefined;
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
