// SHOW and DESCRIBE, of what the catalog holds.

import type { PartitionSpec } from "../model/table-statements.ts";
import type { Cursor } from "./cursor.ts";
import { seesQuery } from "./grammar.ts";
import { dottedName } from "./primaries.ts";
import { acceptDatabaseWord, partitionSpec, propertyKey } from "./table-clauses.ts";

export type ShowStatement =
  | { kind: "catalogs" | "databases"; pattern?: string }
  | { kind: "current-database" }
  | { kind: "tables" | "views" | "table-details"; database?: string[]; pattern?: string }
  | { kind: "database"; path: string[]; isExtended: boolean }
  | { kind: "table"; path: string[]; isExtended: boolean; column?: string }
  | { kind: "columns"; path: string[]; database?: string[] }
  | { kind: "creation"; path: string[] }
  | { kind: "properties"; path: string[]; key?: string }
  | { kind: "partitions"; path: string[]; partition: PartitionSpec };

const pattern = (cursor: Cursor): string | undefined =>
  cursor.accept("LIKE") || cursor.peek().kind === "string" ? cursor.string() : undefined;

const within = (cursor: Cursor): string[] | undefined =>
  cursor.acceptAny("IN", "FROM") ? dottedName(cursor) : undefined;

export function showStatement(cursor: Cursor): ShowStatement | undefined {
  if (cursor.acceptAny("DESCRIBE", "DESC")) return describe(cursor);
  if (!cursor.accept("SHOW")) return undefined;
  if (cursor.accept("CATALOGS")) return { kind: "catalogs", pattern: pattern(cursor) };
  if (cursor.acceptAny("DATABASES", "SCHEMAS", "NAMESPACES")) return { kind: "databases", pattern: pattern(cursor) };
  if (cursor.accept("CURRENT") && acceptDatabaseWord(cursor)) return { kind: "current-database" };
  const listing = cursor.accept("TABLES")
    ? "tables"
    : cursor.accept("VIEWS")
      ? "views"
      : cursor.accept("TABLE", "EXTENDED") && "table-details";
  if (listing === "table-details" && !["IN", "FROM", "LIKE"].includes(cursor.peek().key)) cursor.unexpected("LIKE");
  if (listing) return { kind: listing, database: within(cursor), pattern: pattern(cursor) };
  if (cursor.accept("COLUMNS"))
    return { kind: "columns", path: within(cursor) ?? cursor.unexpected("IN"), database: within(cursor) };
  if (cursor.accept("PARTITIONS"))
    return { kind: "partitions", path: dottedName(cursor), partition: partitionSpec(cursor) };
  if (cursor.accept("CREATE", "TABLE")) {
    const path = dottedName(cursor);
    cursor.accept("AS", "SERDE");
    return { kind: "creation", path };
  }
  if (!cursor.accept("TBLPROPERTIES")) return undefined;
  return {
    kind: "properties",
    path: dottedName(cursor),
    key: cursor.sees("(") ? cursor.enclosed(() => propertyKey(cursor)) : undefined,
  };
}

function describe(cursor: Cursor): ShowStatement | undefined {
  const isExtended = (): boolean => cursor.seesName(1) && cursor.acceptAny("EXTENDED", "FORMATTED") !== undefined;
  if (cursor.seesName(1) && acceptDatabaseWord(cursor))
    return { kind: "database", isExtended: isExtended(), path: dottedName(cursor) };
  if (!cursor.accept("TABLE") && (cursor.sees("QUERY") || cursor.sees("FUNCTION") || seesQuery(cursor)))
    return undefined;
  const table = { kind: "table", isExtended: isExtended(), path: dottedName(cursor) } as const;
  return { ...table, column: cursor.seesName() && !cursor.sees("PARTITION") ? cursor.name() : undefined };
}
