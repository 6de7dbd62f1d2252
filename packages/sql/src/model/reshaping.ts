// Pivot and unpivot, as simpler steps.
import { fail } from "#schema";
import { alias, binary, call, type Expression, isNotNull, literal, ordinal, unaliased } from "./expression.ts";
import { type Described, derive, filter, type Relation, select } from "./relation.ts";

export interface Pivot {
  /** By default, every column that is neither pivoted nor aggregated. */
  keys?: Expression[];
  column: Expression;
  /** Constants. An alias names the value's columns. */
  values: Expression[];
  aggregates: Expression[];
}

function columnsNotIn(input: Described, expressions: Expression[]): Expression[] {
  const used = new Set(expressions.flatMap(input.reads));
  return input.fields.flatMap((_, index) => (used.has(index) ? [] : [ordinal(index)]));
}

export function pivot(relation: Relation, { keys: given, column, values, aggregates }: Pivot): Relation {
  return derive(relation, input => {
    const keys = given ?? columnsNotIn(input, [column, ...aggregates]);
    const labelOf = (value: Expression): string => {
      if (value.kind === "call" && value.name === "struct") return `{${value.args.map(labelOf).join(", ")}}`;
      return value.kind === "value" && value.value === null ? "null" : input.nameOf(value);
    };
    const cells = values.flatMap(value =>
      aggregates.map(aggregate => {
        const label = labelOf(value);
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
  /** With several names, each of `values` is a struct of as many. */
  valueColumn: string | string[];
  keepNulls: boolean;
}

export function unpivot(relation: Relation, how: Unpivot): Relation {
  return derive(relation, input => {
    const values = how.values ?? columnsNotIn(input, how.ids ?? []);
    const ids = how.ids ?? columnsNotIn(input, values);
    const names = [how.valueColumn].flat();
    const entries = values.map(value => {
      const inner = unaliased(value);
      const parts = names.length > 1 && inner.kind === "call" ? inner.args : [inner];
      if (parts.length !== names.length)
        fail(
          "UNPIVOT_VALUE_SIZE_MISMATCH",
          `Each group of UNPIVOT must have ${names.length} columns, but this has ${parts.length}.`,
          value.at,
        );
      const label = (value === inner ? parts : [value]).map(input.nameOf).join("_");
      return call("struct", alias(literal(label), how.nameColumn), ...parts.map((part, i) => alias(part, names[i])));
    });
    const rows = select(input.relation, [...ids, call("inline", call("array", ...entries))]);
    if (how.keepNulls) return rows;
    const known = names.map((_, i) => isNotNull(ordinal(ids.length + 1 + i)));
    return filter(
      rows,
      known.reduce((a, b) => binary("OR", a, b)),
    );
  });
}
