import type { Field } from "#schema";
import { fail, fields } from "#schema";
import type { ExpressionOf } from "../model/expression.ts";
import type { Relation } from "../model/relation.ts";
import { takeOption } from "../sources/options.ts";
import type { Cursor } from "./cursor.ts";
import { seesQuery } from "./grammar.ts";
import { intervalLiteral } from "./literals.ts";
import { dottedName } from "./primaries.ts";
import { query } from "./queries.ts";
import { properties } from "./table-clauses.ts";
import { viewDefinition } from "./table-statements.ts";

export interface FileView {
  format: string;
  options: Record<string, string>;
  fields?: Field[];
}

export type SessionStatement =
  | { kind: "explain" | "analyze" | "describe"; query: Relation }
  | { kind: "create-view"; name: string; replace: boolean; isGlobal: boolean; from: Relation | FileView }
  | { kind: "cache"; path: string[]; level?: string; query?: Relation }
  | { kind: "uncache" | "refresh"; path: string[]; ifExists?: boolean }
  | { kind: "refresh-path"; path: string }
  | { kind: "set"; key: string; value?: string }
  | { kind: "reset"; key?: string }
  | { kind: "clear-cache" };

export function sessionStatement(cursor: Cursor): SessionStatement | undefined {
  if (cursor.accept("CREATE")) return createView(cursor);
  if (cursor.accept("DROP")) cursor.unexpected("TABLE, VIEW or DATABASE");
  if (cursor.accept("EXPLAIN")) {
    if (cursor.accept("ANALYZE")) return { kind: "analyze", query: query(cursor) };
    cursor.acceptAny("EXTENDED", "FORMATTED", "COST");
    return { kind: "explain", query: query(cursor) };
  }
  if (cursor.acceptAny("DESCRIBE", "DESC")) {
    cursor.accept("QUERY");
    return { kind: "describe", query: query(cursor) };
  }
  if (cursor.accept("SHOW"))
    cursor.unexpected("TABLES, VIEWS, DATABASES, COLUMNS, PARTITIONS, TBLPROPERTIES, CREATE TABLE or FUNCTIONS");
  if (cursor.accept("CACHE")) {
    cursor.accept("LAZY");
    cursor.expect("TABLE");
    const path = dottedName(cursor);
    const level = cursor.accept("OPTIONS") ? takeOption(properties(cursor), "storageLevel") : undefined;
    return {
      kind: "cache",
      path,
      level: level as string | undefined,
      query: cursor.accept("AS") || seesQuery(cursor) ? query(cursor) : undefined,
    };
  }
  if (cursor.accept("UNCACHE", "TABLE"))
    return { kind: "uncache", ifExists: cursor.accept("IF", "EXISTS"), path: dottedName(cursor) };
  if (cursor.accept("CLEAR", "CACHE")) return { kind: "clear-cache" };
  if (cursor.accept("REFRESH")) {
    if (cursor.peek().kind === "string") return { kind: "refresh-path", path: cursor.string() };
    cursor.accept("TABLE");
    return { kind: "refresh", path: dottedName(cursor) };
  }
  if (cursor.accept("RESET"))
    return { kind: "reset", key: cursor.seesName() ? dottedName(cursor).join(".") : undefined };
  return cursor.accept("SET") ? setting(cursor) : undefined;
}

function timeZone(cursor: Cursor): string {
  if (cursor.accept("LOCAL")) return new Intl.DateTimeFormat().resolvedOptions().timeZone;
  if (!cursor.accept("INTERVAL")) return cursor.string();
  const { months, micros, at } = intervalLiteral(cursor) as ExpressionOf<"interval">;
  const minutes = Math.abs(Number(micros) / 60e6);
  if (months !== 0 || !Number.isInteger(minutes)) fail("A time zone is some hours and minutes from UTC.", at);
  const parts = [Math.floor(minutes / 60), minutes % 60].map(part => String(part).padStart(2, "0"));
  return (micros < 0 ? "-" : "+") + parts.join(":");
}

function setting(cursor: Cursor): SessionStatement {
  if (cursor.accept("TIME", "ZONE")) return { kind: "set", key: "spark.sql.session.timeZone", value: timeZone(cursor) };
  cursor.accept("HIVEVAR", ":");
  const key = dottedName(cursor).join(".");
  if (!cursor.accept("=")) return { kind: "set", key };
  const start = cursor.position.offset;
  while (!cursor.sees(";") && cursor.peek().kind !== "end") cursor.next();
  return { kind: "set", key, value: cursor.text.slice(start, cursor.position.offset).trim() };
}

function createView(cursor: Cursor): SessionStatement {
  const [replace, isGlobal] = [cursor.accept("OR", "REPLACE"), cursor.accept("GLOBAL")];
  if (!cursor.acceptAny("TEMPORARY", "TEMP")) cursor.unexpected("TABLE, VIEW, TEMPORARY VIEW or DATABASE");
  cursor.expect("VIEW");
  const [name, ...others] = dottedName(cursor);
  if (others.length > 0) fail("A temporary view is in no database, so its name has no dot.", cursor.position);
  const view = { kind: "create-view", name, replace, isGlobal } as const;
  const hasTypes = cursor.sees("(") && ![",", ")", "COMMENT"].includes(cursor.peek(2).key);
  const schema = hasTypes ? cursor.enclosed(() => fields(cursor)) : undefined;
  if (hasTypes || cursor.sees("USING")) {
    cursor.expect("USING");
    const format = cursor.name();
    return { ...view, from: { format, options: cursor.accept("OPTIONS") ? properties(cursor) : {}, fields: schema } };
  }
  const { query: input, columns } = viewDefinition(cursor);
  return { ...view, from: { kind: "alias", input, columns: columns?.map(column => column.name) } };
}
