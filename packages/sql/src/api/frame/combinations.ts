import { badArgument, type Optional } from "#driver";
import { binary } from "../../model/expression.ts";
import { derive, type JoinType, type Relation, type SetOperator } from "../../model/relation.ts";
import { Column, columnsOf } from "../column.ts";
import { unionByName } from "../union-by-name.ts";
import type { DataFrame } from "./data-frame.ts";
import { Selections } from "./selections.ts";

/** By Spark's names for them, in lower case and without underscores. */
const JOIN_TYPES = new Map<string, JoinType>(
  Object.entries({
    inner: "inner",
    cross: "cross",
    outer: "full",
    full: "full",
    fullouter: "full",
    left: "left",
    leftouter: "left",
    right: "right",
    rightouter: "right",
    semi: "semi",
    leftsemi: "semi",
    anti: "anti",
    leftanti: "anti",
  } as const),
);

/** The transformations of two DataFrames. */
export abstract class Combinations extends Selections {
  /**
   * Pairs rows by a condition, or by columns that both sides have, which then come first and once.
   * `how` is inner, cross, left, right, full, left_semi or left_anti, or another of Spark's names for one.
   * @example staff.join(depts, "dept", "left")
   */
  join(other: DataFrame, on?: Optional<string | string[] | Column | Column[]>, how = "inner"): DataFrame {
    return this.#join("join", other, on, how);
  }

  /**
   * Joins each row to a DataFrame that is computed for it, and so can use its columns. `how` is inner, cross or left.
   * @example depts.alias("d").lateralJoin(staff.where(F.col("dept").eq(F.col("d.id").outer())).limit(2))
   */
  lateralJoin(other: DataFrame, on?: Optional<Column>, how = "inner"): DataFrame {
    return this.#join("lateralJoin", other, on, how);
  }

  /**
   * This DataFrame's one value, as a subquery. It is null if there is no row.
   * @example staff.where(F.col("pay").gt(staff.select(F.avg("pay")).scalar()))
   */
  scalar(): Column {
    return new Column({ kind: "subquery", use: "scalar", query: this.relation });
  }

  /**
   * Whether this DataFrame has a row, as a subquery.
   * @example depts.alias("d").where(staff.where(F.col("dept").eq(F.col("d.id").outer())).exists())
   */
  exists(): Column {
    return new Column({ kind: "subquery", use: "exists", query: this.relation });
  }

  /**
   * Every row beside every row of the other.
   * @example sizes.crossJoin(colours)
   */
  crossJoin(other: DataFrame): DataFrame {
    return this.join(other, null, "cross");
  }

  /**
   * The rows of both, with columns matched by position. Duplicates stay.
   * @example january.union(february)
   */
  union(other: DataFrame): DataFrame {
    return this.#set("union", "UNION", true, other);
  }

  /**
   * Another name for `union`.
   * @example january.unionAll(february)
   */
  unionAll(other: DataFrame): DataFrame {
    return this.union(other);
  }

  /**
   * `union`, with columns matched by name. With `allowMissingColumns`, one that a side lacks is null there.
   * @example january.unionByName(february, true)
   */
  unionByName(other: DataFrame, allowMissingColumns: boolean | { allowMissingColumns: boolean } = false): DataFrame {
    const second = this.relationOf("unionByName", other);
    const allowMissing =
      typeof allowMissingColumns === "object" ? allowMissingColumns.allowMissingColumns : allowMissingColumns;
    return this.step(
      "unionByName",
      derive(this.relation, left => derive(second, right => unionByName(left, right, allowMissing))),
    );
  }

  /**
   * The different rows that both have.
   * @example january.intersect(february)
   */
  intersect(other: DataFrame): DataFrame {
    return this.#set("intersect", "INTERSECT", false, other);
  }

  /**
   * The rows that both have, each as often as the side with fewer has it.
   * @example january.intersectAll(february)
   */
  intersectAll(other: DataFrame): DataFrame {
    return this.#set("intersectAll", "INTERSECT", true, other);
  }

  /**
   * The different rows that the other does not have.
   * @example january.subtract(february)
   */
  subtract(other: DataFrame): DataFrame {
    return this.#set("subtract", "EXCEPT", false, other);
  }

  /**
   * These rows, less one for each equal row of the other.
   * @example january.exceptAll(february)
   */
  exceptAll(other: DataFrame): DataFrame {
    return this.#set("exceptAll", "EXCEPT", true, other);
  }

  #join(method: string, other: DataFrame, on: Optional<string | string[] | Column | Column[]>, how: string): DataFrame {
    const type = JOIN_TYPES.get(String(how).toLowerCase().replaceAll("_", ""));
    if (!type) throw badArgument(`${method}'s type`, "inner, cross, left, right, full, left_semi or left_anti", how);
    const lateral = method === "lateralJoin";
    if (lateral && !["inner", "cross", "left"].includes(type))
      throw badArgument("lateralJoin's type", "inner, cross or left", how);
    const join: Relation = { kind: "join", type, lateral, left: this.relation, right: this.relationOf(method, other) };
    const given = [on ?? []].flat();
    if (given.every(each => typeof each === "string")) return this.step(method, { ...join, using: given });
    if (!given.every(each => each instanceof Column))
      throw badArgument(`${method}'s condition`, "names or Columns", on);
    return this.step(method, { ...join, on: columnsOf(method, given).reduce((a, b) => binary("AND", a, b)) });
  }

  #set(method: string, operator: SetOperator, all: boolean, other: DataFrame): DataFrame {
    return this.step(method, {
      kind: "set",
      operator,
      all,
      left: this.relation,
      right: this.relationOf(method, other),
    });
  }
}
