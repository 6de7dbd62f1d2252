// The way into lowering. It is loaded, with the function table, by the first query.
import { HibanaError } from "#base";
import { QUERY_TOO_DEEP } from "#plan";
import type { Query } from "../execution/contract.ts";
import { untilReady } from "../model/deferred.ts";
import type { Catalog, Relation } from "../model/relation.ts";
import type { Descent } from "./context.ts";
import { type Environment, Lowering } from "./context.ts";
import { lowerRelation } from "./descent.ts";
import { expressionValue } from "./expressions.ts";
import { NeedsMetadata } from "./file-metadata.ts";
import { columnsFor, type Destination } from "./output.ts";
import { relationTable } from "./relations.ts";
import { occasionOf } from "./sites.ts";

export { functionNames } from "../functions/table.ts";

const DESCENT: Descent = { expression: expressionValue, relation: relationTable };

export function lowerQuery(
  relation: Relation,
  environment: Environment,
  catalog: Catalog,
  destination?: Destination,
): Promise<Query> {
  const lower = (hasMetadata: boolean): Query => {
    const lowering = new Lowering(environment, hasMetadata);
    const table = lowerRelation(relation, {
      lowering,
      descent: DESCENT,
      catalog,
      commonTables: new Map(),
      openViews: [],
      occasion: occasionOf(relation, 0),
      lookUps: [],
      instance: [],
    });
    return lowering.query(destination ? { ...table, columns: columnsFor(destination, table.columns) } : table);
  };
  const lowered = untilReady(() => lower(false)).catch(error => {
    if (error instanceof NeedsMetadata) return untilReady(() => lower(true));
    throw error;
  });
  return lowered.catch(error => {
    if (error instanceof RangeError && error.message.includes("call stack")) throw new HibanaError(QUERY_TOO_DEEP);
    throw error;
  });
}
