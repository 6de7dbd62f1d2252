// Pivot and unpivot, as simpler steps.
import { alias, binary, call, type Expression, literal, ordinal } from "./expression.ts";
import { type Described, derive, filter, type Relation, select } from "./relation.ts";

export interface Pivot {
  /** By default, every column that is neither pivoted nor aggregated. */
  keys?: Expression[];
  column: Expression;
  /** Constants. An alias names the value's columns. */
  values: Expression[];
  aggregates: Expression[];
}

const unaliased = (item: Expression): Expression => (item.kind === "alias" ? item.value : item);

function columnsNotIn(input: Described, expressions: Expression[]): Expression[] {
  const used = new Set(expressions.flatMap(input.reads));
  return input.fields.flatMap((_, index) => (used.has(index) ? [] : [ordinal(index)]));
}

export function pivot(relation: Relation, { keys: given, column, values, aggregates }: Pivot): Relation {
  return derive(relation, input => {
    const keys = given ?? columnsNotIn(input, [column, ...aggregates]);
    const cells = values.flatMap(value =>
      aggregates.map(aggregate => {
        const label = value.kind === "value" && value.value === null ? "null" : input.nameOf(value);
        const name = aggregates.length > 1 ? `${label}_${input.nameOf(aggregate)}` : label;
        return alias(
          { kind: "restricted", value: unaliased(aggregate), where: binary("<=>", column, unaliased(value)) },
          name,
        );
      }),
    );
    return { ...select(input.relation, [...keys, ...cells]), groupBy: [keys] };
  });
}

export interface Unpivot {
  /** Whichever of `ids` and `values` is left out is all the other columns. */
  ids?: Expression[];
  values?: Expression[];
  nameColumn: string;
  valueColumn: string;
  keepNulls: boolean;
}

export function unpivot(relation: Relation, how: Unpivot): Relation {
  return derive(relation, input => {
    const values = how.values ?? columnsNotIn(input, how.ids ?? []);
    const ids = how.ids ?? columnsNotIn(input, values);
    const pairs = values.map(value =>
      call("struct", alias(literal(input.nameOf(value)), how.nameColumn), alias(unaliased(value), how.valueColumn)),
    );
    const rows = select(input.relation, [...ids, call("inline", call("array", ...pairs))]);
    return how.keepNulls
      ? rows
      : filter(rows, { kind: "unary", operator: "IS NOT NULL", value: ordinal(ids.length + 1) });
  });
}
