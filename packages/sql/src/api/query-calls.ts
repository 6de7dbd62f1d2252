// How the user built a query, for its page.
import type { QueryCall } from "#plan";
import { CallSite } from "../errors.ts";
import type { Relation } from "../model/relation.ts";

const MAX_CALLS = 100;
const MAX_RELATIONS = 2000;

/** The relations that `spark.sql` gave. */
export const statementsByResult: WeakMap<Relation, QueryCall> = new WeakMap();

/** The last of the calls that made a relation, from first to last. */
export function callsOf(root: Relation): QueryCall[] {
  const calls: QueryCall[] = [];
  const seen = new Set<Relation>();
  const pending = [root];
  while (pending.length > 0 && calls.length < MAX_CALLS && seen.size < MAX_RELATIONS) {
    const relation = pending.pop()!;
    if (seen.has(relation)) continue;
    seen.add(relation);
    const statement = statementsByResult.get(relation);
    if (statement) calls.push(statement);
    else {
      if (relation.at instanceof CallSite) calls.push(relation.at.call);
      if ("input" in relation) pending.push(relation.input);
      else if ("left" in relation) pending.push(relation.left, relation.right);
    }
  }
  return calls.reverse();
}
