// A query has one time zone, so rows that need another are a query of their own. The reader's columns and filters go into it.

import type { Filter } from "#plan";
import { type Field, isIntegral } from "#schema";
import type { Scannable } from "../execution/contract.ts";
import { alias, binary, castTo, type Expression, literal, ordinal } from "../model/expression.ts";
import { filter, type Relation, select } from "../model/relation.ts";
import type { CatalogHost } from "./metastore.ts";

/** For the types that tables are partitioned by. The reader checks every filter again. */
function testsOf(wanted: Filter, fields: Field[]): Expression[] {
  if (wanted.kind === "and") return wanted.filters.flatMap(part => testsOf(part, fields));
  if (wanted.kind !== "compare") return [];
  const { column, operator, value } = wanted;
  const { type } = fields[column];
  const isExact = isIntegral(type) || type.kind === "string" || (type.kind === "date" && /^[\d-]{10}$/.test(value));
  return isExact && operator !== "<>" ? [binary(operator, ordinal(column), castTo(literal(value), type))] : [];
}

export const scanInZone =
  (host: CatalogHost, timeZone: string, rows: Relation, fields: Field[]): Scannable["scan"] =>
  (positions, filters) =>
    host.inTimeZone(timeZone, async execution => {
      const kept = testsOf({ kind: "and", filters }, fields).reduce((input, test) => filter(input, test), rows);
      const items = (positions.length > 0 ? positions : [0]).map(place => alias(ordinal(place), fields[place].name));
      return execution.asBatches("view", await host.lower(select(kept, items)), false);
    });
