// The clauses that statements about tables share.

import { dataType, fail } from "#schema";
import type { Properties, TableColumn } from "#tables";
import type { PartitionSpec } from "../model/table-statements.ts";
import type { Cursor } from "./cursor.ts";
import { operation } from "./expressions.ts";
import { dottedName } from "./primaries.ts";
import { parseWhole } from "./statements.ts";

/** A name such as `sales.orders`, as a method is given it. */
export const parseName = (text: string): string[] =>
  text.includes("`") ? parseWhole(text, dottedName) : text.split(".");

/** What `read` gives, and the SQL that it passed. */
export function withText<T>(cursor: Cursor, read: (cursor: Cursor) => T): [T, string] {
  const start = cursor.position.offset;
  const result = read(cursor);
  return [result, cursor.text.slice(start, cursor.position.offset).trim()];
}

export const propertyKey = (cursor: Cursor): string =>
  cursor.peek().kind === "string" ? cursor.string() : dottedName(cursor).join(".");

export function properties(cursor: Cursor): Properties {
  const pairs = cursor.enclosedList(() => {
    const key = propertyKey(cursor);
    cursor.accept("=");
    if (cursor.sees("?") || cursor.sees(":")) {
      const given = cursor.parameter()!;
      return [key, given.kind === "value" ? String(given.value) : fail(`The value of ${key} must be plain.`)];
    }
    const sign = cursor.accept("-") ? "-" : "";
    if (!["string", "number", "word"].includes(cursor.peek().kind)) cursor.unexpected("a value");
    return [key, sign + cursor.next().value];
  });
  return Object.fromEntries(pairs);
}

export const optionalComment = (cursor: Cursor): string | undefined =>
  cursor.accept("COMMENT") ? cursor.string() : undefined;

export function tableColumn(cursor: Cursor, name = cursor.name()): TableColumn {
  const column: TableColumn = { name, type: dataType(cursor), nullable: true };
  for (;;) {
    if (cursor.accept("NOT", "NULL")) column.nullable = false;
    else if (cursor.accept("DEFAULT")) [, column.default] = withText(cursor, operation);
    else if (cursor.sees("COMMENT")) column.comment = optionalComment(cursor);
    else return column;
  }
}

export function partitionSpec(cursor: Cursor): PartitionSpec {
  if (!cursor.accept("PARTITION")) return [];
  return cursor.enclosed(() =>
    cursor.list(() => {
      const column = cursor.name();
      return cursor.accept("=") ? { column, value: operation(cursor) } : { column };
    }),
  );
}

export const acceptDatabaseWord = (cursor: Cursor): boolean =>
  cursor.acceptAny("DATABASE", "SCHEMA", "NAMESPACE") !== undefined;
