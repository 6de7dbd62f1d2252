// How a rule reads what is inside it, where that is a rule above it.
import type { Cursor, Grammar } from "./cursor.ts";

export const expression: Grammar["expression"] = cursor => cursor.grammar.expression(cursor);
export const operation: Grammar["operation"] = cursor => cursor.grammar.operation(cursor);
export const namedExpression: Grammar["namedExpression"] = cursor => cursor.grammar.namedExpression(cursor);
export const sortKeys: Grammar["sortKeys"] = cursor => cursor.grammar.sortKeys(cursor);
export const query: Grammar["query"] = cursor => cursor.grammar.query(cursor);

const QUERY_WORDS = new Set(["SELECT", "WITH", "VALUES", "TABLE", "FROM"]);
const AFTER_QUERY = new Set([")", "UNION", "INTERSECT", "EXCEPT", "MINUS", "ORDER", "LIMIT", "|>"]);

/** Whether a query begins here. `(SELECT 1) + 2` and `(SELECT 1) t JOIN …` begin with one, but are not one. */
export function seesQuery(cursor: Cursor, from = 0): boolean {
  let ahead = from;
  while (cursor.peek(ahead).key === "(") ahead++;
  if (!QUERY_WORDS.has(cursor.peek(ahead).key)) return false;
  if (cursor.peek(ahead).key !== "SELECT" && /^[^\w(]/.test(cursor.peek(ahead + 1).key)) return false;
  let open = ahead - from;
  for (let depth = open; open > 0 && cursor.peek(ahead).kind !== "end"; ahead++) {
    const { key } = cursor.peek(ahead);
    depth += key === "(" ? 1 : key === ")" ? -1 : 0;
    if (depth < open && !AFTER_QUERY.has(cursor.peek(ahead + 1).key)) return false;
    open = Math.min(open, depth);
  }
  return true;
}
