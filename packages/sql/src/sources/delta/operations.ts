// The way into Delta Lake's operations. It is loaded by the first of them.

import type { DeltaOperation } from "../../model/delta-statements.ts";
import { addConstraint, dropConstraint } from "./constraints.ts";
import { convert } from "./convert.ts";
import { type MergeHost, mergeInto } from "./merge.ts";
import { optimize } from "./optimize.ts";
import { type Answer, changeRows, type Target } from "./rewrite.ts";
import { detail, history, restore, vacuum } from "./upkeep.ts";

export { logAt } from "./logs.ts";

/** `name` is the table's in the catalog, if it has one. */
export function perform(
  target: Target & { host: MergeHost },
  operation: DeltaOperation,
  name?: string,
): Promise<Answer> {
  switch (operation.kind) {
    case "merge":
      return mergeInto(target, operation.merge);
    case "update":
      return changeRows(target, operation.condition, operation.assignments);
    case "delete":
      return changeRows(target, operation.condition);
    case "history":
      return history(target, operation.limit);
    case "detail":
      return detail(target, name);
    case "restore":
      return restore(target, operation.asOf);
    case "optimize":
      return optimize(target, operation.condition, operation.zOrderBy);
    case "vacuum":
      return vacuum(target, operation.hours, operation.isDryRun);
    case "convert":
      return convert(target, operation.partitionFields);
    case "add-constraint":
      return addConstraint(target, operation.name, operation.text);
    case "drop-constraint":
      return dropConstraint(target, operation.name, operation.ifExists);
  }
}
