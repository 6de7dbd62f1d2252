// CREATE FUNCTION, DROP FUNCTION and SHOW FUNCTIONS.

import { fail, isIntegral } from "#schema";
import { type FunctionEntry, keyOf } from "#tables";
import { definitionOf, findFunctionEntry, functionsIn } from "../catalog/functions.ts";
import {
  checkNewName,
  databaseNamed,
  fullName,
  matchesPattern,
  requireDatabase,
  tableNamed,
} from "../catalog/names.ts";
import { Meaning } from "../model/definitions.ts";
import { call, type Expression, literal } from "../model/expression.ts";
import type { SqlFunction } from "../model/relation.ts";
import { type Relation, select } from "../model/relation.ts";
import type { FunctionChange, FunctionListing, FunctionStatement } from "../parser/function-statements.ts";
import { loadLowering, type Workspace } from "./workspace.ts";

type Creation = Extract<FunctionStatement, { kind: "create" }>;

/** Finds the mistakes of a definition, by lowering a call of it that gives any constants for what has no default. */
async function check(workspace: Workspace, definition: SqlFunction): Promise<void> {
  const { name, parameters, result } = definition;
  if ((await loadLowering()).functionNames().includes(name.toLowerCase()) || name.toLowerCase() === "range")
    fail("ROUTINE_ALREADY_EXISTS", `\`${name}\` is a built-in function. Give yours another name.`);
  const meaning = new Meaning<SqlFunction>();
  meaning.set(definition);
  const { names } = workspace;
  const catalog = { ...names, sqlFunctions: new Map(names.sqlFunctions).set(name.toLowerCase(), meaning) };
  const args = parameters.flatMap(({ fallback, type }): Expression[] =>
    fallback ? [] : [literal(isIntegral(type) ? 1 : null)],
  );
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

function changeTemporary(workspace: Workspace, statement: FunctionChange): Relation {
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

async function changeLasting(workspace: Workspace, statement: FunctionChange): Promise<void> {
  const { log } = workspace.metastore;
  const name = tableNamed(statement.path, workspace.names.database);
  if (statement.kind === "drop") {
    return log.commit(entries => {
      const entry = findFunctionEntry(entries, name);
      if (!entry && !statement.ifExists)
        fail("ROUTINE_NOT_FOUND", `There is no function \`${keyOf(name)}\`. For a temporary one, say TEMPORARY.`);
      return entry && { remove: [keyOf(entry)] };
    });
  }
  checkNewName(name.name);
  const entry: FunctionEntry = {
    kind: "function",
    ...name,
    text: statement.text,
    textDatabase: workspace.names.database,
  };
  await check(workspace, definitionOf(entry));
  await log.commit(entries => {
    requireDatabase(entries, name.database);
    return mayCreate(statement, findFunctionEntry(entries, name) !== undefined) ? { put: [entry] } : undefined;
  });
}

export interface ListedFunction {
  name: string;
  isBuiltIn?: boolean;
  /** Set for a lasting one. */
  database?: string;
}

/** The built-in functions, the session's own and those of one database, by name. */
export function listFunctions(workspace: Workspace, path?: string[]): Promise<ListedFunction[]> {
  return workspace.afterCommands(async () => {
    const { functions, sqlFunctions = [], database: current } = workspace.names;
    const entries = await workspace.metastore.log.read();
    const database = path ? requireDatabase(entries, databaseNamed(path)).name : current;
    const temporary = [...functions.keys(), ...[...sqlFunctions].flatMap(([name, { value }]) => (value ? name : []))];
    const builtIn = (await loadLowering()).functionNames().filter(name => !temporary.includes(name));
    const listed: ListedFunction[] = [
      ...builtIn.map(name => ({ name, isBuiltIn: true })),
      ...[...new Set(temporary)].map(name => ({ name })),
      ...functionsIn(entries, database).map(({ name }) => ({ name, database })),
    ];
    return listed.sort((a, b) => (a.name < b.name ? -1 : 1));
  });
}

async function show(workspace: Workspace, { which, database: path, pattern }: FunctionListing): Promise<Relation> {
  const names = (await listFunctions(workspace, path))
    .filter(({ name, isBuiltIn }) => which !== (isBuiltIn ? "USER" : "SYSTEM") && matchesPattern(name, pattern))
    .map(({ name, database }) => (database ? fullName({ database, name }) : name));
  return workspace.rows("function string", names.sort());
}

export function runFunctionStatement(workspace: Workspace, statement: FunctionStatement): Relation {
  if (statement.kind === "show") return workspace.command(() => show(workspace, statement));
  return statement.isTemporary
    ? changeTemporary(workspace, statement)
    : workspace.command(() => changeLasting(workspace, statement));
}
