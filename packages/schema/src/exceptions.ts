// The errors of queries, under PySpark's names. The condition decides the class and the SQLSTATE, so it is all that
// has to travel from a task.
import { HibanaError } from "#base";
import { CONDITIONS, type Condition, type ExceptionName } from "./conditions.ts";

const KNOWN = new Map(
  Object.entries(CONDITIONS).flatMap(([name, states]) =>
    Object.entries(states).map(([condition, state]) => [condition, { name: name as ExceptionName, state }] as const),
  ),
);

export const isCondition = (code: unknown): code is Condition => KNOWN.has(code as string);

/**
 * An error of a query, with Spark's name for what went wrong.
 * @example df.collect().catch(error => error instanceof SparkThrowable && error.getCondition())
 */
export class SparkThrowable extends HibanaError {
  /** The condition, where Node's own errors have their codes. */
  readonly code: string | undefined;

  /** @internal */
  constructor(message: string, condition?: Condition, options?: ErrorOptions) {
    super(message, options);
    this.code = condition;
  }

  /**
   * Spark's error condition, or null if the error has none.
   * @example error.getCondition() // "DIVIDE_BY_ZERO"
   */
  getCondition(): string | null {
    return this.code ?? null;
  }

  /**
   * The older name of `getCondition`.
   * @example error.getErrorClass() // "DIVIDE_BY_ZERO"
   */
  getErrorClass(): string | null {
    return this.getCondition();
  }

  /**
   * The condition's SQLSTATE.
   * @example error.getSqlState() // "22012"
   */
  getSqlState(): string | null {
    return KNOWN.get(this.code!)?.state ?? null;
  }
}

/**
 * A query that cannot be run as it is written.
 * @example df.select("absent").collect().catch(error => error instanceof AnalysisException)
 */
export class AnalysisException extends SparkThrowable {
  override name = "AnalysisException";
}

/**
 * Text that is not SQL.
 * @example try { spark.sql("SELEC 1"); } catch (error) { console.log(error instanceof ParseException); }
 */
export class ParseException extends AnalysisException {
  override name = "ParseException";
}

/**
 * An overflow, or a division by zero.
 * @example spark.sql("SELECT 1 / 0").collect().catch(error => error instanceof ArithmeticException)
 */
export class ArithmeticException extends SparkThrowable {
  override name = "ArithmeticException";
}

/**
 * An index that an array lacks.
 * @example spark.sql("SELECT array(1)[5]").collect().catch(error => error instanceof ArrayIndexOutOfBoundsException)
 */
export class ArrayIndexOutOfBoundsException extends SparkThrowable {
  override name = "ArrayIndexOutOfBoundsException";
}

/**
 * A date or a time that does not exist, or text that is not one.
 * @example spark.sql("SELECT make_date(2027, 13, 1)").collect().catch(error => error instanceof DateTimeException)
 */
export class DateTimeException extends SparkThrowable {
  override name = "DateTimeException";
}

/**
 * A value that a function does not take.
 * @example spark.sql("SELECT to_number('x', '9')").collect().catch(error => error instanceof IllegalArgumentException)
 */
export class IllegalArgumentException extends SparkThrowable {
  override name = "IllegalArgumentException";
}

/**
 * Text that cannot be cast.
 * @example spark.sql("SELECT int('x')").collect().catch(error => error instanceof NumberFormatException)
 */
export class NumberFormatException extends IllegalArgumentException {
  override name = "NumberFormatException";
}

/**
 * Any other fault in the rows of a query.
 * @example spark.sql("SELECT raise_error('no')").collect().catch(error => error instanceof SparkRuntimeException)
 */
export class SparkRuntimeException extends SparkThrowable {
  override name = "SparkRuntimeException";
}

/**
 * Something that Spark has and hibana lacks.
 * @example try { df.toPandas(); } catch (error) { console.log(error instanceof UnsupportedOperationException); }
 */
export class UnsupportedOperationException extends SparkThrowable {
  override name = "UnsupportedOperationException";
}

const CLASSES: Record<ExceptionName, typeof SparkThrowable> = {
  AnalysisException,
  ParseException,
  ArithmeticException,
  ArrayIndexOutOfBoundsException,
  DateTimeException,
  IllegalArgumentException,
  NumberFormatException,
  SparkRuntimeException,
  UnsupportedOperationException,
};

/** An error of the class that has the condition. */
export const sparkError = (condition: Condition, message: string, options?: ErrorOptions): SparkThrowable =>
  new CLASSES[KNOWN.get(condition)!.name](message, condition, options);
