// The way into lowering. It is loaded, with the function table, by the first query.
import { HibanaError } from "#base";
import { QUERY_TOO_DEEP } from "#plan";
import type { Query } from "../execution/contract.ts";
import { untilReady } from "../model/deferred.ts";
import type { Catalog, Relation } from "../model/relation.ts";
import { columnsFor, type Destination } from "./output.ts";
import { lowerRelation } from "./relations.ts";
import { type Environment, Lowering } from "./table.ts";

export { functionNames } from "../functions/table.ts";

export function lowerQuery(
  relation: Relation,
  environment: Environment,
  catalog: Catalog,
  destination?: Destination,
): Promise<Query> {
  const lower = (): Query => {
    const lowering = new Lowering(environment);
    const table = lowerRelation(relation, { lowering, catalog, commonTables: new Map(), openViews: [] });
    return lowering.query(destination ? { ...table, columns: columnsFor(destination, table.columns) } : table);
  };
  return untilReady(lower).catch(error => {
    if (error instanceof RangeError && error.message.includes("call stack")) throw new HibanaError(QUERY_TOO_DEEP);
    throw error;
  });
}
