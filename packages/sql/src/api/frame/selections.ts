import { badArgument, partitionCount, requireInteger, requireNonNegative, requireOptions, seedOrRandom } from "#driver";
import {
  alias,
  asSortKey,
  binary,
  call,
  type Expression,
  literal,
  ordinal,
  plainColumn,
  type SortKey,
  STAR,
  sortKey,
} from "../../model/expression.ts";
import { derive, filter, type Relation, select } from "../../model/relation.ts";
import { parseExpression } from "../../parser/statements.ts";
import { Column, type ColumnOrName, columnOf, columnsOf, type Several } from "../column.ts";
import { type Literal, operandOf } from "../column-operators.ts";
import type { DataFrame } from "./data-frame.ts";
import { Projections } from "./projections.ts";

/** It may follow the columns to sort by. */
export interface SortOptions {
  ascending: boolean | boolean[];
}

type SortArgument = ColumnOrName | readonly ColumnOrName[] | SortOptions;

export interface SampleOptions {
  fraction: number;
  withReplacement?: boolean;
  seed?: number;
}

function sortKeysOf(method: string, given: SortArgument[]): SortKey[] {
  const last = given.at(-1);
  const hasOptions = last?.constructor === Object;
  const keys = columnsOf(method, (hasOptions ? given.slice(0, -1) : given) as Several<ColumnOrName>).map(asSortKey);
  if (keys.length === 0) throw badArgument(`${method}'s column`, "a name or a Column", undefined);
  const { ascending = true } = hasOptions ? requireOptions(method, last as SortOptions, ["ascending"]) : {};
  const directions = Array.isArray(ascending) ? ascending : keys.map(() => ascending);
  if (directions.length !== keys.length)
    throw badArgument(`${method}'s ascending`, `${keys.length} booleans`, ascending);
  return keys.map((key, i) => (directions[i] ? key : sortKey(key.value, true)));
}

/** The transformations that choose, order and place rows. */
export abstract class Selections extends Projections {
  /**
   * The rows for which a condition is true, and not false or null. A string is SQL.
   * @example df.filter(F.col("pay").gt(5000)).filter("dept <> 'lab'")
   */
  filter(condition: Column | string): DataFrame {
    if (typeof condition !== "string" && !(condition instanceof Column)) {
      throw badArgument(
        "filter's condition",
        "a Column or SQL",
        condition,
        'Write F.col("a").eq(1), or use df.rdd.filter for a function.',
      );
    }
    return this.step(
      "filter",
      filter(this.relation, typeof condition === "string" ? parseExpression(condition) : condition.expression),
    );
  }

  /**
   * Another name for `filter`.
   * @example df.where("pay > 5000")
   */
  where(condition: Column | string): DataFrame {
    return this.filter(condition);
  }

  /**
   * Sorts all the rows.
   * @example df.orderBy("dept", F.desc("pay")).orderBy("id", { ascending: false })
   */
  orderBy(...columns: SortArgument[]): DataFrame {
    return this.step("orderBy", { kind: "sort", input: this.relation, keys: sortKeysOf("orderBy", columns) });
  }

  /**
   * Another name for `orderBy`.
   * @example df.sort("name")
   */
  sort(...columns: SortArgument[]): DataFrame {
    return this.orderBy(...columns);
  }

  /**
   * Sorts each partition by itself, with no shuffle.
   * @example df.repartition("day").sortWithinPartitions("time")
   */
  sortWithinPartitions(...columns: SortArgument[]): DataFrame {
    const keys = sortKeysOf("sortWithinPartitions", columns);
    return this.step("sortWithinPartitions", { kind: "sort", input: this.relation, keys, withinPartitions: true });
  }

  /**
   * The first rows.
   * @example df.orderBy(F.desc("pay")).limit(10)
   */
  limit(count: number): DataFrame {
    return this.step("limit", this.limited("limit", count));
  }

  /**
   * All but the first rows.
   * @example df.orderBy("id").offset(20).limit(10)
   */
  offset(count: number): DataFrame {
    return this.step("offset", {
      kind: "limit",
      input: this.relation,
      offset: literal(requireInteger("offset's count", count, 0)),
    });
  }

  /**
   * Each different row once.
   * @example df.select("dept").distinct()
   */
  distinct(): DataFrame {
    return this.step("distinct", { kind: "distinct", input: this.relation });
  }

  /**
   * One row, any one, for each value of these columns. With none, it is `distinct`.
   * @example df.dropDuplicates(["email"])
   */
  dropDuplicates(...names: Several<string>): DataFrame {
    const keys = names.flat().map(plainColumn);
    return this.step("dropDuplicates", {
      kind: "distinct",
      input: this.relation,
      keys: keys.length > 0 ? keys : undefined,
    });
  }

  /**
   * Another name for `dropDuplicates`.
   * @example df.drop_duplicates(["email"])
   */
  drop_duplicates(...names: Several<string>): DataFrame {
    return this.dropDuplicates(...names);
  }

  /**
   * A sample with its own fraction for each value of a column. A value with none gives no rows.
   * @example df.sampleBy("label", new Map([[0, 0.1], [1, 1]]), 42)
   */
  sampleBy(column: ColumnOrName, fractions: Map<Literal, number> | Record<string, number>, seed?: number): DataFrame {
    const key = columnOf("sampleBy", column);
    const pairs = fractions instanceof Map ? [...fractions] : Object.entries(fractions);
    const branches = pairs.map(([value, fraction]): [Expression, Expression] => [
      binary("<=>", key, operandOf(value)),
      literal(requireNonNegative("sampleBy's fraction", fraction)),
    ]);
    const share = branches.length > 0 ? { kind: "case" as const, branches } : literal(0);
    return this.step(
      "sampleBy",
      filter(this.relation, binary("<", call("rand", literal(seedOrRandom("sampleBy", seed))), share)),
    );
  }

  /**
   * About a fraction of the rows. The same seed picks the same rows, though not those that Spark picks.
   * @example df.sample(0.1, 42); df.sample(true, 2.5); df.sample({ fraction: 0.1, seed: 42 })
   */
  sample(fraction: number, seed?: number): DataFrame;
  sample(withReplacement: boolean, fraction: number, seed?: number): DataFrame;
  sample(options: SampleOptions): DataFrame;
  sample(first: number | boolean | SampleOptions, second?: number, third?: number): DataFrame {
    let options: SampleOptions;
    if (typeof first === "number") options = { fraction: first, seed: second };
    else if (typeof first === "boolean") options = { withReplacement: first, fraction: second!, seed: third };
    else options = requireOptions("sample", first, ["fraction", "withReplacement", "seed"]);
    const { fraction, withReplacement = false, seed } = options;
    if (requireNonNegative("sample's fraction", fraction) > 1 && !withReplacement) {
      throw badArgument("sample's fraction", "at most 1 without replacement", fraction);
    }
    return this.step("sample", {
      kind: "sample",
      input: this.relation,
      fraction,
      withReplacement,
      seed: seedOrRandom("sample", seed),
    });
  }

  /**
   * Deals the rows out at random, in proportion to the weights. Each row is in just one of the results.
   * @example const [train, test] = df.randomSplit([0.8, 0.2], 42);
   */
  randomSplit(weights: number[], seed?: number): DataFrame[] {
    const edges = [0];
    for (const weight of weights) edges.push(edges.at(-1)! + requireNonNegative("randomSplit's weight", weight));
    const total = edges.at(-1)!;
    if (total === 0) throw badArgument("randomSplit's weights", "not all zero", weights);
    const draw = alias(call("rand", literal(seedOrRandom("randomSplit", seed))), "draw");
    // One step draws for all the parts, so that they cannot disagree.
    const { relation: drawn } = this.step("randomSplit", select(this.relation, [STAR, draw]));
    const between = (low: number, high: number): Relation =>
      derive(drawn, ({ relation, fields }) => {
        const places = fields.map((_, i) => ordinal(i));
        const last = places.pop()!;
        const test = binary("AND", binary(">=", last, literal(low / total)), binary("<", last, literal(high / total)));
        return select(filter(relation, test), places);
      });
    return weights.map((_, i) => this.step("randomSplit", between(edges[i], edges[i + 1])));
  }

  /**
   * Shuffles the rows into partitions: evenly, or so that equal values of the columns meet.
   * @example df.repartition(8); df.repartition("day"); df.repartition(8, "day")
   */
  repartition(countOrColumn: number | ColumnOrName, ...columns: Several<ColumnOrName>): DataFrame {
    const hasCount = typeof countOrColumn === "number";
    const partitions = hasCount ? partitionCount("repartition", countOrColumn) : undefined;
    const keys = columnsOf("repartition", hasCount ? columns : [countOrColumn, ...columns]);
    return this.step("repartition", { kind: "repartition", input: this.relation, partitions, keys });
  }

  /**
   * Shuffles the rows into partitions of about equal size, each with a range of the columns' values. It sorts none of them.
   * @example df.repartitionByRange(8, "day"); df.repartitionByRange(F.desc("pay"))
   */
  repartitionByRange(countOrColumn: number | ColumnOrName, ...columns: Several<ColumnOrName>): DataFrame {
    const method = "repartitionByRange";
    const hasCount = typeof countOrColumn === "number";
    const partitions = hasCount ? partitionCount(method, countOrColumn) : undefined;
    const keys = sortKeysOf(method, hasCount ? columns : [countOrColumn, ...columns]);
    return this.step(method, { kind: "ranges", input: this.relation, partitions, keys });
  }

  /**
   * Joins partitions into fewer, with no shuffle.
   * @example await df.coalesce(1).write.csv("out");
   */
  coalesce(count: number): DataFrame {
    return this.step("coalesce", {
      kind: "coalesce",
      input: this.relation,
      partitions: partitionCount("coalesce", count),
    });
  }
}
