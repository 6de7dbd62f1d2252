import type { Field } from "#schema";
import { fail, fields } from "#schema";
import type { Relation } from "../model/relation.ts";
import type { Cursor } from "./cursor.ts";
import { query } from "./queries.ts";
import { tableName } from "./tables.ts";

export interface FileView {
  format: string;
  options: Record<string, string>;
  fields?: Field[];
}

export type SessionStatement =
  | { kind: "explain" | "describe"; query: Relation }
  | { kind: "create-view"; name: string; replace: boolean; from: Relation | FileView }
  | { kind: "drop-view"; name: string; ifExists: boolean }
  | { kind: "cache" | "uncache" | "refresh"; name: string }
  | { kind: "set"; key: string; value?: string }
  | { kind: "show-views" | "show-functions" };

const UNSUPPORTED = new Set(["INSERT", "UPDATE", "DELETE", "MERGE", "ALTER", "TRUNCATE", "USE", "ANALYZE"]);
const ONLY_VIEWS =
  "hibana keeps no tables or databases: use CREATE TEMPORARY VIEW to name a query or files, and df.write to save.";

export function sessionStatement(cursor: Cursor): SessionStatement | undefined {
  if (cursor.accept("CREATE")) return createView(cursor);
  if (cursor.accept("DROP")) {
    if (!cursor.acceptAny("VIEW", "TABLE")) cursor.unexpected("VIEW");
    return { kind: "drop-view", ifExists: cursor.accept("IF", "EXISTS"), name: cursor.name() };
  }
  if (cursor.accept("EXPLAIN")) {
    cursor.acceptAny("EXTENDED", "FORMATTED", "COST");
    return { kind: "explain", query: query(cursor) };
  }
  if (cursor.acceptAny("DESCRIBE", "DESC")) {
    const isQuery = cursor.accept("QUERY") || cursor.sees("SELECT") || cursor.sees("WITH");
    cursor.accept("TABLE");
    return { kind: "describe", query: isQuery ? query(cursor) : tableName(cursor) };
  }
  if (cursor.accept("SHOW")) {
    const what = cursor.acceptAny("TABLES", "VIEWS", "FUNCTIONS") ?? cursor.unexpected("TABLES, VIEWS or FUNCTIONS");
    return { kind: what === "FUNCTIONS" ? "show-functions" : "show-views" };
  }
  const caching = cursor.acceptAny("CACHE", "UNCACHE");
  if (caching) {
    cursor.accept("LAZY");
    cursor.expect("TABLE");
    return { kind: caching === "CACHE" ? "cache" : "uncache", name: cursor.name() };
  }
  if (cursor.accept("REFRESH")) {
    cursor.expect("TABLE");
    return { kind: "refresh", name: cursor.name() };
  }
  if (cursor.accept("SET")) return setting(cursor);
  const { key } = cursor.peek();
  if (UNSUPPORTED.has(key)) fail(`There is no ${key} statement. ${ONLY_VIEWS}`, cursor.position);
  return undefined;
}

function setting(cursor: Cursor): SessionStatement {
  if (cursor.accept("TIME", "ZONE")) return { kind: "set", key: "spark.sql.session.timeZone", value: cursor.string() };
  const key = cursor.list(() => cursor.name(), ".").join(".");
  if (!cursor.accept("=")) return { kind: "set", key };
  const start = cursor.position.offset;
  while (!cursor.sees(";") && cursor.peek().kind !== "end") cursor.next();
  return { kind: "set", key, value: cursor.text.slice(start, cursor.position.offset).trim() };
}

function createView(cursor: Cursor): SessionStatement {
  const replace = cursor.accept("OR", "REPLACE");
  if (!cursor.acceptAny("TEMPORARY", "TEMP")) fail(ONLY_VIEWS, cursor.position);
  cursor.expect("VIEW");
  const name = cursor.name();
  const hasTypes = cursor.sees("(") && ![",", ")"].includes(cursor.peek(2).key);
  const schema = hasTypes ? cursor.enclosed(() => fields(cursor)) : undefined;
  if (hasTypes || cursor.sees("USING")) {
    cursor.expect("USING");
    const format = cursor.name();
    cursor.expect("OPTIONS");
    const options = cursor.enclosedList(() => {
      const key = cursor.next().value;
      cursor.accept("=");
      return [key, cursor.next().value];
    });
    return {
      kind: "create-view",
      name,
      replace,
      from: { format, options: Object.fromEntries(options), fields: schema },
    };
  }
  const columns = cursor.sees("(") ? cursor.enclosedList(() => cursor.name()) : undefined;
  cursor.expect("AS");
  return { kind: "create-view", name, replace, from: { kind: "alias", input: query(cursor), columns } };
}
