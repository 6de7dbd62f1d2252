// The ways into the parser. Each family of statements has a file of its own, which `api/statements.ts` lists.

import type { Expression } from "../model/expression.ts";
import { Cursor, type Grammar, type Parameters, type VariableTexts } from "./cursor.ts";
import { expression, namedExpression, operation, sortKeys } from "./expressions.ts";
import { query } from "./queries.ts";

const GRAMMAR: Grammar = { expression, operation, namedExpression, sortKeys, query };

/** Reads all of a text with one rule. */
export function parseWhole<T>(
  text: string,
  read: (cursor: Cursor) => T,
  parameters?: Parameters,
  variables?: VariableTexts,
): T {
  const cursor = new Cursor(text, GRAMMAR, parameters, variables);
  const result = read(cursor);
  cursor.expectEnd();
  return result;
}

export const parseExpression = (text: string): Expression => parseWhole(text, namedExpression);
