// DECLARE, SET VAR, DROP TEMPORARY VARIABLE and EXECUTE IMMEDIATE.
import { type DataType, dataType, fail, repeatedName } from "#schema";
import { variablePaths } from "../model/definitions.ts";
import type { Expression } from "../model/expression.ts";
import { type Relation, select } from "../model/relation.ts";
import type { Cursor } from "./cursor.ts";
import { expression, namedExpression } from "./expressions.ts";
import { seesQuery } from "./grammar.ts";
import { dottedName } from "./primaries.ts";
import { query } from "./queries.ts";

/** Names are in lower case. */
export type VariableStatement =
  | { kind: "declare"; names: string[]; replace: boolean; type?: DataType; initial?: Expression }
  | { kind: "set"; names: string[]; query: Relation }
  | { kind: "drop"; name: string; ifExists: boolean }
  /** `known` is the text, if it takes no query to find. */
  | { kind: "execute"; text: Expression; known?: string; into?: string[]; using: Expression[] };

export function variableStatement(cursor: Cursor): VariableStatement | undefined {
  if (cursor.accept("DECLARE")) return declaration(cursor);
  if (cursor.accept("EXECUTE", "IMMEDIATE")) return execution(cursor);
  if (cursor.accept("SET")) {
    const isVariable = (cursor.seesName(1) || cursor.peek(1).key === "(") && cursor.acceptAny("VARIABLE", "VAR");
    return isVariable ? assignment(cursor) : undefined;
  }
  if (!cursor.accept("DROP") || !cursor.acceptAny("TEMPORARY", "TEMP") || !cursor.acceptAny("VARIABLE", "VAR"))
    return undefined;
  return { kind: "drop", ifExists: cursor.accept("IF", "EXISTS"), name: variableName(cursor) };
}

function variableName(cursor: Cursor): string {
  const at = cursor.position;
  const [[name, fields]] = variablePaths(dottedName(cursor));
  return fields.length === 0 ? name : fail("Only `session.` or `system.session.` can stand before a variable.", at);
}

function unique(names: string[], cursor: Cursor): string[] {
  const repeated = repeatedName(names);
  return repeated === undefined ? names : fail(`The variable \`${repeated}\` is named twice.`, cursor.position);
}

const variableNames = (cursor: Cursor): string[] =>
  unique(
    cursor.list(() => variableName(cursor)),
    cursor,
  );

function declaration(cursor: Cursor): VariableStatement {
  const replace = cursor.accept("OR", "REPLACE");
  if (cursor.seesName(1) && cursor.peek(1).key !== "DEFAULT") cursor.acceptAny("VARIABLE", "VAR");
  const names = variableNames(cursor);
  const type = cursor.sees("DEFAULT") || cursor.sees("=") ? undefined : dataType(cursor);
  const initial = cursor.acceptAny("DEFAULT", "=") && expression(cursor);
  return { kind: "declare", names, replace, type, initial };
}

function assignment(cursor: Cursor): VariableStatement {
  if (cursor.sees("(")) {
    const names = cursor.enclosed(() => variableNames(cursor));
    cursor.expect("=");
    return { kind: "set", names, query: cursor.enclosed(() => query(cursor)) };
  }
  const names: string[] = [];
  const values = cursor.list(() => {
    names.push(variableName(cursor));
    cursor.expect("=");
    return expression(cursor);
  });
  return { kind: "set", names: unique(names, cursor), query: select({ kind: "one-row" }, values) };
}

function execution(cursor: Cursor): VariableStatement {
  const text = expression(cursor);
  const into = cursor.accept("INTO") ? variableNames(cursor) : undefined;
  const statement = { kind: "execute", text, known: cursor.textOf(text), into } as const;
  if (!cursor.accept("USING")) return { ...statement, using: [] };
  if (seesQuery(cursor)) fail("USING takes constants and variables. Put the subquery in a variable.", cursor.position);
  const using = cursor.list(() => namedExpression(cursor));
  const [first] = using;
  return {
    ...statement,
    using: using.length === 1 && first.kind === "call" && first.operator === "," ? first.args : using,
  };
}
