import { HibanaError } from "#base";
import { badArgument } from "#driver";
import { asSortKey, type FrameBound, literal, type WindowDefinition } from "../model/expression.ts";
import { type ColumnOrName, columnsOf, type Several } from "./column.ts";

function frameBound(offset: number, outward: 1 | -1): FrameBound {
  if (offset * outward >= Number.MAX_SAFE_INTEGER) return "unbounded";
  if (!Number.isSafeInteger(offset)) throw badArgument("The edge of a frame", "a whole number", offset);
  return offset === 0
    ? "current"
    : { offset: literal(Math.abs(offset)), direction: offset < 0 ? "PRECEDING" : "FOLLOWING" };
}

/**
 * The rows that a window function sees beside each row.
 * @example Window.partitionBy("dept").orderBy("day").rowsBetween(-6, 0)
 */
export class WindowSpec {
  /** @internal */
  readonly definition: WindowDefinition;

  /** @internal */
  constructor(definition: WindowDefinition) {
    this.definition = definition;
  }

  /**
   * Only rows with the same values of these columns.
   * @example Window.partitionBy("dept")
   */
  partitionBy(...columns: Several<ColumnOrName>): WindowSpec {
    return new WindowSpec({ ...this.definition, partitionBy: columnsOf("partitionBy", columns) });
  }

  /**
   * Their order. Unless a frame is given, it then runs from the first row to this one and its ties.
   * @example Window.orderBy(F.desc("pay"))
   */
  orderBy(...columns: Several<ColumnOrName>): WindowSpec {
    return new WindowSpec({ ...this.definition, orderBy: columnsOf("orderBy", columns).map(asSortKey) });
  }

  /**
   * A frame counted in rows from this one, both ends included.
   * @example Window.orderBy("day").rowsBetween(Window.unboundedPreceding, Window.currentRow)
   */
  rowsBetween(start: number, end: number): WindowSpec {
    return this.#framed("ROWS", start, end);
  }

  /**
   * A frame measured in the sort key's value from this row's, both ends included.
   * @example Window.orderBy("second").rangeBetween(-60, 0)
   */
  rangeBetween(start: number, end: number): WindowSpec {
    return this.#framed("RANGE", start, end);
  }

  #framed(unit: "ROWS" | "RANGE", start: number, end: number): WindowSpec {
    if (start > end) throw new HibanaError(`A frame cannot start at ${start}, after its end at ${end}.`);
    return new WindowSpec({
      ...this.definition,
      frame: { unit, start: frameBound(start, -1), end: frameBound(end, 1) },
    });
  }
}

/**
 * The window of all rows, from which others are made.
 * @example F.sum("pay").over(Window.partitionBy("dept"))
 */
export const Window: WindowSpec & Readonly<Record<"unboundedPreceding" | "unboundedFollowing" | "currentRow", number>> =
  Object.assign(new WindowSpec({ partitionBy: [], orderBy: [] }), {
    unboundedPreceding: Number.NEGATIVE_INFINITY,
    unboundedFollowing: Number.POSITIVE_INFINITY,
    currentRow: 0,
  });
