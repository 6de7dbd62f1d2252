import { HibanaError } from "#base";
import { badArgument } from "#driver";
import { binary, call, type Expression, isNotNull, isNull, literal, not, type Operator } from "../model/expression.ts";

/** A value that can stand for itself in a query. A whole number is an INT or a BIGINT, and any other a DOUBLE. */
export type Literal = string | number | bigint | boolean | null | Date | Uint8Array | object;
/** A column, or a value. A string is a value here, never a name. */
export type Operand = ColumnOperators | Literal;

/** A copy, so that the query does not change when the caller's array or date does. */
export function operandOf(given: unknown): Expression {
  if (given instanceof ColumnOperators) return given.expression;
  if (given === undefined || typeof given === "function" || given instanceof Promise) {
    throw badArgument("A value in a query", 'a Column or a value such as 1, "text" or null', given);
  }
  return Array.isArray(given) ? call("array", ...given.map(operandOf)) : literal(structuredClone(given));
}

/** The part of `Column` that takes the place of Python's operators. */
export abstract class ColumnOperators {
  /** @internal */
  readonly expression: Expression;

  /** @internal */
  constructor(expression: Expression) {
    this.expression = expression;
  }

  /**
   * Adds.
   * @example F.col("pay").plus(100)
   */
  plus(other: Operand): this {
    return this.#binary("+", other);
  }

  /**
   * Subtracts.
   * @example F.col("pay").minus(F.col("tax"))
   */
  minus(other: Operand): this {
    return this.#binary("-", other);
  }

  /**
   * Multiplies.
   * @example F.col("pay").times(12)
   */
  times(other: Operand): this {
    return this.#binary("*", other);
  }

  /**
   * Divides. Whole numbers give a double, and a zero divisor is an error.
   * @example F.col("pay").div(12)
   */
  div(other: Operand): this {
    return this.#binary("/", other);
  }

  /**
   * The remainder, with the sign of this column.
   * @example F.col("id").mod(2)
   */
  mod(other: Operand): this {
    return this.#binary("%", other);
  }

  /**
   * Equals. It is null if either side is.
   * @example F.col("dept").eq("lab")
   */
  eq(other: Operand): this {
    return this.#binary("=", other);
  }

  /**
   * Equals, with null equal to null.
   * @example F.col("dept").eqNullSafe(null)
   */
  eqNullSafe(other: Operand): this {
    return this.#binary("<=>", other);
  }

  /**
   * Is less than.
   * @example F.col("pay").lt(4000)
   */
  lt(other: Operand): this {
    return this.#binary("<", other);
  }

  /**
   * Is at most.
   * @example F.col("pay").le(4000)
   */
  le(other: Operand): this {
    return this.#binary("<=", other);
  }

  /**
   * Is greater than.
   * @example F.col("pay").gt(4000)
   */
  gt(other: Operand): this {
    return this.#binary(">", other);
  }

  /**
   * Is at least.
   * @example F.col("pay").ge(4000)
   */
  ge(other: Operand): this {
    return this.#binary(">=", other);
  }

  /**
   * Both are true.
   * @example F.col("paid").and(F.col("sent"))
   */
  and(other: Operand): this {
    return this.#binary("AND", other);
  }

  /**
   * Either is true.
   * @example F.col("paid").or(F.col("free"))
   */
  or(other: Operand): this {
    return this.#binary("OR", other);
  }

  /**
   * The bits that both have.
   * @example F.col("flags").bitwiseAND(4)
   */
  bitwiseAND(other: Operand): this {
    return this.#binary("&", other);
  }

  /**
   * The bits that either has.
   * @example F.col("flags").bitwiseOR(4)
   */
  bitwiseOR(other: Operand): this {
    return this.#binary("|", other);
  }

  /**
   * The bits that just one has.
   * @example F.col("flags").bitwiseXOR(4)
   */
  bitwiseXOR(other: Operand): this {
    return this.#binary("^", other);
  }

  /**
   * Differs from. It is null if either side is.
   * @example F.col("dept").ne("lab")
   */
  ne(other: Operand): this {
    return this.eq(other).not();
  }

  /**
   * Is false.
   * @example F.col("paid").not()
   */
  not(): this {
    return this.#with(not(this.expression));
  }

  /**
   * Has no value.
   * @example F.col("dept").isNull()
   */
  isNull(): this {
    return this.#with(isNull(this.expression));
  }

  /**
   * Has a value.
   * @example F.col("dept").isNotNull()
   */
  isNotNull(): this {
    return this.#with(isNotNull(this.expression));
  }

  /**
   * Lies between two values, both included.
   * @example F.col("pay").between(4000, 5000)
   */
  between(low: Operand, high: Operand): this {
    return this.ge(low).and(this.le(high));
  }

  /** @internal JavaScript's own operators would otherwise give a wrong answer quietly. */
  [Symbol.toPrimitive](hint: string): string {
    if (hint === "string") return "[Column]";
    throw new HibanaError("JavaScript's operators do not work on a Column. Use .plus, .minus, .eq, .gt and so on.");
  }

  #binary(operator: Operator, other: Operand): this {
    return this.#with(binary(operator, this.expression, operandOf(other)));
  }

  #with(expression: Expression): this {
    const make = this.constructor as new (expression: Expression) => this;
    return new make(expression);
  }
}
