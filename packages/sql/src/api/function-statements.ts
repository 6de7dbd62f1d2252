// CREATE FUNCTION and DROP FUNCTION.

import { fail } from "#schema";
import { Meaning, type SqlFunction } from "../model/definitions.ts";
import { call, type Expression, literal } from "../model/expression.ts";
import { type Relation, select } from "../model/relation.ts";
import type { FunctionStatement } from "../parser/function-statements.ts";
import { loadLowering, type Workspace } from "./workspace.ts";

type Creation = Extract<FunctionStatement, { kind: "create" }>;

/** Finds the mistakes of a definition, by lowering a call of it that gives nulls for what has no default. */
async function check(workspace: Workspace, definition: SqlFunction): Promise<void> {
  const { name, parameters, result } = definition;
  if ((await loadLowering()).functionNames().includes(name.toLowerCase()) || name.toLowerCase() === "range")
    fail("ROUTINE_ALREADY_EXISTS", `\`${name}\` is a built-in function. Give yours another name.`);
  const meaning = new Meaning<SqlFunction>();
  meaning.set(definition);
  const { names } = workspace;
  const catalog = { ...names, sqlFunctions: new Map(names.sqlFunctions).set(name.toLowerCase(), meaning) };
  const args = parameters.flatMap(({ fallback }): Expression[] => (fallback ? [] : [literal(null)]));
  const input: Relation =
    result.kind === "table"
      ? { kind: "table-function", name, args }
      : select({ kind: "one-row" }, [call(name, ...args)]);
  await workspace.lower({ kind: "scoped", input, catalog });
}

/** Whether to go on, given whether the name is taken. */
function mayCreate({ path, ifTaken }: Creation, isTaken: boolean): boolean {
  if (isTaken && ifTaken === "fail")
    fail("ROUTINE_ALREADY_EXISTS", `There is already a function \`${path.join(".")}\`. Use CREATE OR REPLACE.`);
  return !isTaken || ifTaken === "replace";
}

export function runFunctionStatement(workspace: Workspace, statement: FunctionStatement): Relation {
  if (!statement.isTemporary) fail("Only temporary functions can be made. Use CREATE TEMPORARY FUNCTION.");
  const name = statement.path[0].toLowerCase();
  const functions = new Map(workspace.catalog.functions);
  const isScript = functions.delete(name);
  if (isScript && statement.kind === "create")
    fail("ROUTINE_ALREADY_EXISTS", `\`${name}\` is a JavaScript function. Use DROP TEMPORARY FUNCTION first.`);
  const sqlFunctions = new Map(workspace.catalog.sqlFunctions);
  const meaning = new Meaning(sqlFunctions.get(name));
  workspace.catalog = { ...workspace.catalog, functions, sqlFunctions: sqlFunctions.set(name, meaning) };
  return workspace.command(async () => {
    if (statement.kind === "drop") {
      if (!meaning.value && !isScript && !statement.ifExists)
        fail("ROUTINE_NOT_FOUND", `There is no temporary function \`${name}\`.`);
      meaning.set(undefined);
    } else if (mayCreate(statement, meaning.value !== undefined)) {
      await check(workspace, statement.definition);
      meaning.set(statement.definition);
    }
  });
}
