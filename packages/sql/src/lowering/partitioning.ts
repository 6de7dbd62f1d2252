import type { OrderKey, Query, Source } from "../execution/contract.ts";
import type { SortKey } from "../model/expression.ts";
import type { RelationOf } from "../model/relation.ts";
import { checkOrderable, direction, orderKey } from "../values/ordering.ts";
import { columnNamed, print, type SqlTree } from "../values/sql.ts";
import type { Attribute } from "../values/value.ts";
import type { Context, Scope } from "./context.ts";
import { lowerAll, lowerExpression, partsOf } from "./descent.ts";
import { metadataOf } from "./file-metadata.ts";
import type { LoweredRelation } from "./lowered-relation.ts";
import { RowNumbers } from "./row-numbers.ts";
import { candidates } from "./scope.ts";

type Step = RelationOf<"through" | "coalesce" | "ranges" | "repartition" | "sort">;

const columnAt = (place: number): SqlTree => columnNamed(`c${place}`);

function orderKeys(keys: SortKey[], scope: Scope, what: string): OrderKey[] {
  return keys.map(key => {
    const value = lowerExpression(key.value, scope);
    checkOrderable(value, what);
    return { sql: print(orderKey(value)), label: value.name, direction: direction(key) };
  });
}

/** Lowers the step's keys, and gives what makes its source. */
function sourceMaker(step: Step, scope: Omit<Scope, "place">): (query: Query) => Source {
  const { execution } = scope.context.lowering.environment;
  switch (step.kind) {
    case "through":
      return step.through;
    case "coalesce":
      return query => execution.coalesce(query, step.partitions);
    case "sort": {
      const keys = orderKeys(step.keys, { ...scope, place: "a sort" }, "sort by");
      return query => execution.sortWithinPartitions(query, keys);
    }
    case "ranges": {
      const ranges = orderKeys(step.keys, { ...scope, place: "repartitionByRange" }, "make ranges of");
      return query => execution.repartition(query, { partitions: step.partitions, ranges });
    }
    case "repartition": {
      const keys = lowerAll(step.keys, { ...scope, place: "repartition" }).map(print);
      return query =>
        execution.repartition(query, { partitions: step.partitions, keys: keys.length > 0 ? keys : undefined });
    }
  }
}

/** The columns that an earlier select left out, and that the step's keys name. */
function unselectedKeys(step: Step, table: LoweredRelation): Attribute[] {
  const parts = "keys" in step ? partsOf(step.keys) : [];
  const named = parts.flatMap(part => (part.kind === "column" ? candidates(part, { table, seesHidden: true })[0] : []));
  return table.hidden.filter(column => named.includes(column) && !column.isMetadata);
}

export function lowerPartitioning(step: Step, table: LoweredRelation, context: Context): LoweredRelation {
  const { lowering } = context;
  if (step.kind === "through" && !step.keepsColumns) return lowering.read(step.through(lowering.query(table)));
  const carried = [...table.columns, ...unselectedKeys(step, table)];
  const { length } = carried;
  const byPlace = carried.map((column, i) => ({ ...column, value: column.value.with({ sql: columnAt(i) }) }));
  // If a key draws, the rows' numbers follow the columns.
  const rows = new RowNumbers(context, "input", [columnAt(length), columnAt(length + 1)]);
  const makeSource = sourceMaker(step, { context, table: { columns: byPlace, hidden: [] }, rows });
  const { from, columns, hidden } = rows.addTo({ ...table, columns: carried, hidden: metadataOf(table) });
  const all = [...columns, ...rows.attributes, ...hidden];
  const read = lowering.read(makeSource(lowering.query({ from, columns: all, hidden: [] })), all);
  const selected = table.columns.length;
  const unseen = [...read.columns.slice(selected, length), ...read.columns.slice(all.length - hidden.length)];
  return { ...read, columns: read.columns.slice(0, selected), hidden: unseen };
}
