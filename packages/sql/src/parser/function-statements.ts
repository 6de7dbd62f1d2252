// CREATE FUNCTION, DROP FUNCTION and SHOW FUNCTIONS.
import { dataType, fail, fields, sameName } from "#schema";
import type { Expression } from "../model/expression.ts";
import type { SqlFunction } from "../model/relation.ts";
import type { Cursor } from "./cursor.ts";
import { expression } from "./expressions.ts";
import { seesQuery } from "./grammar.ts";
import { refuse } from "./missing.ts";
import { dottedName } from "./primaries.ts";
import { query } from "./queries.ts";
import { withText } from "./table-clauses.ts";

export interface FunctionListing {
  kind: "show";
  which: "ALL" | "USER" | "SYSTEM";
  database?: string[];
  pattern?: string;
}

export type FunctionStatement = FunctionListing | FunctionChange;

export type FunctionChange = {
  path: string[];
  isTemporary: boolean;
} /** `text` is all that follows the name, which `functionDefinition` can read again. */ & (
  | { kind: "create"; ifTaken: "fail" | "replace" | "ignore"; definition: SqlFunction; text: string }
  | { kind: "drop"; ifExists: boolean }
);

/** What a definition may say of itself. None of it changes a result. */
const TRAITS = [
  "LANGUAGE SQL",
  "DETERMINISTIC",
  "NOT DETERMINISTIC",
  "CONTAINS SQL",
  "READS SQL DATA",
  "CALLED ON NULL INPUT",
];

export function functionStatement(cursor: Cursor): FunctionStatement | undefined {
  if (cursor.accept("SHOW")) return listing(cursor);
  if (cursor.acceptAny("DESCRIBE", "DESC"))
    return cursor.sees("FUNCTION") && cursor.peek(1).kind !== "end" ? refuse("describeFunction", cursor) : undefined;
  const verb = cursor.acceptAny("CREATE", "DROP");
  const replace = verb === "CREATE" && cursor.accept("OR", "REPLACE");
  const isTemporary = Boolean(cursor.acceptAny("TEMPORARY", "TEMP"));
  if (!verb || !cursor.accept("FUNCTION")) return undefined;
  const isLenient = verb === "DROP" ? cursor.accept("IF", "EXISTS") : !replace && cursor.accept("IF", "NOT", "EXISTS");
  const at = cursor.position;
  const path = dottedName(cursor);
  if (isTemporary && path.length > 1) fail("A temporary function is in no database, so its name has no dots.", at);
  if (verb === "DROP") return { kind: "drop", path, isTemporary, ifExists: isLenient };
  if (cursor.sees("AS")) refuse("javaFunction", cursor);
  const [definition, text] = withText(cursor, () => functionDefinition(cursor, path.at(-1)!));
  return {
    kind: "create",
    path,
    isTemporary,
    ifTaken: replace ? "replace" : isLenient ? "ignore" : "fail",
    definition,
    text,
  };
}

function listing(cursor: Cursor): FunctionListing | undefined {
  const which = cursor.acceptAny("ALL", "USER", "SYSTEM") ?? "ALL";
  if (!cursor.accept("FUNCTIONS")) return undefined;
  const database = cursor.acceptAny("IN", "FROM") && dottedName(cursor);
  cursor.accept("LIKE");
  const pattern = cursor.seesName() || cursor.peek().kind === "string" ? cursor.next().value : undefined;
  return { kind: "show", which, database, pattern };
}

function parameterList(cursor: Cursor): SqlFunction["parameters"] {
  const parameters: SqlFunction["parameters"] = [];
  cursor.enclosedList(() => {
    const at = cursor.position;
    const [name, type] = [cursor.name(), dataType(cursor)];
    const fallback = cursor.acceptAny("DEFAULT", "=") && expression(cursor);
    if (cursor.accept("COMMENT")) cursor.string();
    if (parameters.some(other => sameName(other.name, name))) fail(`There are two parameters \`${name}\`.`, at);
    if (!fallback && parameters.at(-1)?.fallback)
      fail(`\`${name}\` needs a DEFAULT, as the parameter before it has.`, at);
    parameters.push({ name, type, fallback });
  });
  return parameters;
}

function skipTraits(cursor: Cursor): void {
  for (;;) {
    if (cursor.accept("COMMENT")) cursor.string();
    else if (!TRAITS.some(trait => cursor.accept(...trait.split(" ")))) break;
  }
  if (cursor.sees("LANGUAGE")) refuse("javaFunction", cursor);
}

export function functionDefinition(cursor: Cursor, name: string): SqlFunction {
  const parameters = parameterList(cursor);
  const isTable = cursor.accept("RETURNS", "TABLE");
  const columns = isTable && cursor.sees("(") ? cursor.enclosed(() => fields(cursor)) : undefined;
  const type = !isTable && cursor.accept("RETURNS") ? dataType(cursor) : undefined;
  skipTraits(cursor);
  cursor.expect("RETURN");
  if (isTable) return { name, parameters, result: { kind: "table", fields: columns, body: query(cursor) } };
  const isQuery = !cursor.sees("(") && seesQuery(cursor);
  const body: Expression = isQuery ? { kind: "subquery", use: "scalar", query: query(cursor) } : expression(cursor);
  return { name, parameters, result: { kind: "scalar", type, body } };
}
