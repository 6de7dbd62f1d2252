// What the Spark Connect server builds its plans from. The public entry exports none of it.

export { performOnDelta } from "./api/delta-statements.ts";
export { arrowRelation } from "./api/from-arrow.ts";
export { applyPythonToGroups, mapInPython } from "./api/python-steps.ts";
export { isOfSql, isUsersOwn } from "./api/runtime-config.ts";
export { showHtml, showText } from "./api/show.ts";
export { tablePath } from "./api/table-writer.ts";
export { Deferred } from "./model/deferred.ts";
export type { Clause } from "./model/delta-statements.ts";
export * from "./model/expression.ts";
export { derive, type Relation, select } from "./model/relation.ts";
export { parseExpression } from "./parser/statements.ts";
