import { fail, TokenCursor } from "#schema";
import type { Expression } from "../model/expression.ts";

/** Values for `?` markers in order, or for `:name` markers by name. */
export type Parameters = Expression[] | Map<string, Expression>;

/** A place in a statement, with the values of its markers. */
export class Cursor extends TokenCursor {
  readonly #parameters?: Parameters;
  #markersRead = 0;

  constructor(text: string, parameters?: Parameters) {
    super(text);
    this.#parameters = parameters;
  }

  /** The value of the `?` or `:name` marker that comes next, if one does. */
  parameter(): Expression | undefined {
    const [at, given] = [this.position, this.#parameters];
    if (this.accept("?")) {
      const value = Array.isArray(given) ? given[this.#markersRead++] : undefined;
      return value ?? fail("No value is given for this parameter. Pass an array: spark.sql(text, [value]).", at);
    }
    if (!this.accept(":")) return undefined;
    const name = this.name();
    const value = given instanceof Map ? given.get(name) : undefined;
    return (
      value ?? fail(`No value is given for the parameter :${name}. Pass it: spark.sql(text, { ${name}: value }).`, at)
    );
  }
}
