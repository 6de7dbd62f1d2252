import { badArgument } from "#driver";
import type { Assignment, Clause, Merge } from "../model/delta-statements.ts";
import { type Expression, reference } from "../model/expression.ts";
import { parseExpression } from "../parser/statements.ts";
import { Column } from "./column.ts";
import { type Literal, operandOf } from "./column-operators.ts";
import type { DataFrame } from "./frame/data-frame.ts";

/** A `Column`, or SQL as text. */
export type Condition = Column | string;

/** By the name of each column or field to set. As in Delta, a string is SQL, so a text value needs quotes or `lit`. */
export type NewValues = Record<string, Column | Literal>;

export function conditionOf(method: string, given: Condition | null | undefined): Expression | undefined {
  if (given === undefined || given === null) return undefined;
  if (given instanceof Column) return given.expression;
  if (typeof given === "string") return parseExpression(given);
  throw badArgument(`${method}'s condition`, "SQL text or a Column", given);
}

/** For a method that takes `(condition, values)`, or only the values. */
export function changeOf(
  method: string,
  first: Condition | NewValues | null,
  second?: NewValues,
): { condition?: Expression; assignments: Assignment[] } {
  const [condition, values] = second === undefined ? [undefined, first] : [first as Condition, second];
  if (typeof values !== "object" || values === null || values instanceof Column || Object.keys(values).length === 0)
    throw badArgument(`${method}'s values`, 'an object such as { price: "price * 2" }', values);
  const assignments = Object.entries(values).map(([name, value]) => {
    const column = reference(name);
    if (column.kind !== "column") throw badArgument(`${method}'s column`, "a name", name);
    return { path: column.path, value: typeof value === "string" ? parseExpression(value) : operandOf(value) };
  });
  return { condition: conditionOf(method, condition), assignments };
}

/**
 * The clauses of a merge. A row gets the first of its kind whose condition holds. Each method gives a new builder.
 * @example await table.as("t").merge(news.alias("s"), "t.id = s.id").whenMatchedUpdateAll().whenNotMatchedInsertAll().execute();
 */
export class DeltaMergeBuilder {
  readonly #merge: Merge;
  readonly #execute: (merge: Merge) => Promise<DataFrame>;

  /** @internal */
  constructor(merge: Merge, execute: (merge: Merge) => Promise<DataFrame>) {
    this.#merge = merge;
    this.#execute = execute;
  }

  /**
   * Sets columns of a row that has a partner in the source.
   * @example builder.whenMatchedUpdate("s.seen > t.seen", { seen: "s.seen" })
   */
  whenMatchedUpdate(conditionOrSet: Condition | NewValues | null, set?: NewValues): DeltaMergeBuilder {
    return this.#with("matched", { action: "update", ...changeOf("whenMatchedUpdate", conditionOrSet, set) });
  }

  /**
   * Gives each column of such a row the partner's value.
   * @example builder.whenMatchedUpdateAll()
   */
  whenMatchedUpdateAll(condition?: Condition): DeltaMergeBuilder {
    return this.#with("matched", {
      action: "update",
      condition: conditionOf("whenMatchedUpdateAll", condition),
      assignments: "all",
    });
  }

  /**
   * Deletes such a row.
   * @example builder.whenMatchedDelete("s.isGone")
   */
  whenMatchedDelete(condition?: Condition): DeltaMergeBuilder {
    return this.#with("matched", {
      action: "delete",
      condition: conditionOf("whenMatchedDelete", condition),
      assignments: [],
    });
  }

  /**
   * Adds a row for one of the source that has no partner. Columns that get no value are null.
   * @example builder.whenNotMatchedInsert({ id: "s.id", visits: 1 })
   */
  whenNotMatchedInsert(conditionOrValues: Condition | NewValues | null, values?: NewValues): DeltaMergeBuilder {
    return this.#with("notMatched", {
      action: "insert",
      ...changeOf("whenNotMatchedInsert", conditionOrValues, values),
    });
  }

  /**
   * Adds such a row as it is.
   * @example builder.whenNotMatchedInsertAll()
   */
  whenNotMatchedInsertAll(condition?: Condition): DeltaMergeBuilder {
    return this.#with("notMatched", {
      action: "insert",
      condition: conditionOf("whenNotMatchedInsertAll", condition),
      assignments: "all",
    });
  }

  /**
   * Sets columns of a row of the table that has no partner.
   * @example builder.whenNotMatchedBySourceUpdate({ isActive: false })
   */
  whenNotMatchedBySourceUpdate(conditionOrSet: Condition | NewValues | null, set?: NewValues): DeltaMergeBuilder {
    return this.#with("notMatchedBySource", {
      action: "update",
      ...changeOf("whenNotMatchedBySourceUpdate", conditionOrSet, set),
    });
  }

  /**
   * Deletes a row of the table that has no partner.
   * @example builder.whenNotMatchedBySourceDelete("t.day >= '2027-01-01'")
   */
  whenNotMatchedBySourceDelete(condition?: Condition): DeltaMergeBuilder {
    const test = conditionOf("whenNotMatchedBySourceDelete", condition);
    return this.#with("notMatchedBySource", { action: "delete", condition: test, assignments: [] });
  }

  /**
   * Adds to the table the source's columns that it lacks.
   * @example builder.withSchemaEvolution()
   */
  withSchemaEvolution(): DeltaMergeBuilder {
    return new DeltaMergeBuilder({ ...this.#merge, evolvesSchema: true }, this.#execute);
  }

  /**
   * Runs the merge as one commit. The result has one row, with the counts of the rows that it changed.
   * @example await builder.execute();
   */
  execute(): Promise<DataFrame> {
    return this.#execute(this.#merge);
  }

  #with(kind: "matched" | "notMatched" | "notMatchedBySource", clause: Clause): DeltaMergeBuilder {
    return new DeltaMergeBuilder({ ...this.#merge, [kind]: [...this.#merge[kind], clause] }, this.#execute);
  }
}
