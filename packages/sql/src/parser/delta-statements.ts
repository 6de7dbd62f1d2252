// MERGE, UPDATE and DELETE, and the statements that only Delta Lake has.

import { fail, fields } from "#schema";
import {
  type Assignment,
  type Clause,
  type DeltaOperation,
  type DeltaStatement,
  deltaAt,
  folderToConvert,
  type Merge,
} from "../model/delta-statements.ts";
import type { Expression } from "../model/expression.ts";
import type { Cursor } from "./cursor.ts";
import { expression, seesAlias } from "./expressions.ts";
import { dottedName } from "./primaries.ts";
import { commonTables } from "./queries.ts";
import { withText } from "./table-clauses.ts";
import { table, timeTravel } from "./tables.ts";

type Named = Omit<DeltaStatement, "operation">;

const tableOrPath = (cursor: Cursor): string[] =>
  cursor.peek().kind === "string" ? deltaAt(cursor.string()) : dottedName(cursor);

function target(cursor: Cursor): Named {
  const name = dottedName(cursor);
  const hasAlias = cursor.accept("AS") || (seesAlias(cursor) && !cursor.sees("SET"));
  return { table: name, alias: hasAlias ? cursor.name() : name.at(-1) };
}

const conditionAfter = (cursor: Cursor, word: string): Expression | undefined =>
  cursor.accept(word) ? expression(cursor) : undefined;

function assignments(cursor: Cursor): Assignment[] {
  return cursor.list(() => {
    const path = dottedName(cursor);
    cursor.expect("=");
    return { path, value: expression(cursor) };
  });
}

function insertedValues(cursor: Cursor): Assignment[] {
  const paths = cursor.enclosedList(() => dottedName(cursor));
  const at = cursor.position;
  cursor.expect("VALUES");
  const values = cursor.enclosedList(() => expression(cursor));
  if (values.length !== paths.length)
    fail(`INSERT names ${paths.length} columns, but has ${values.length} values.`, at);
  return paths.map((path, index) => ({ path, value: values[index] }));
}

function clause(cursor: Cursor, kind: keyof Merge): Clause {
  const condition = conditionAfter(cursor, "AND");
  cursor.expect("THEN");
  if (kind === "notMatched") {
    cursor.expect("INSERT");
    return { action: "insert", condition, assignments: cursor.accept("*") ? "all" : insertedValues(cursor) };
  }
  if (cursor.accept("DELETE")) return { action: "delete", condition, assignments: [] };
  if (!cursor.accept("UPDATE", "SET")) cursor.unexpected("UPDATE SET or DELETE");
  return {
    action: "update",
    condition,
    assignments: kind === "matched" && cursor.accept("*") ? "all" : assignments(cursor),
  };
}

function clauseKind(cursor: Cursor): "matched" | "notMatched" | "notMatchedBySource" {
  if (cursor.accept("MATCHED")) return "matched";
  cursor.expect("NOT", "MATCHED");
  if (cursor.accept("BY", "SOURCE")) return "notMatchedBySource";
  cursor.accept("BY", "TARGET");
  return "notMatched";
}

function merge(cursor: Cursor): DeltaStatement | undefined {
  const tables = commonTables(cursor);
  if (!cursor.accept("MERGE")) return undefined;
  const evolvesSchema = cursor.accept("WITH", "SCHEMA", "EVOLUTION");
  cursor.expect("INTO");
  const named = target(cursor);
  cursor.expect("USING");
  const body = table(cursor);
  cursor.expect("ON");
  const source = tables ? ({ kind: "with", tables, body } as const) : body;
  const all: Merge = {
    source,
    condition: expression(cursor),
    matched: [],
    notMatched: [],
    notMatchedBySource: [],
    evolvesSchema,
  };
  cursor.expect("WHEN");
  do {
    const kind = clauseKind(cursor);
    all[kind].push(clause(cursor, kind));
  } while (cursor.accept("WHEN"));
  return { ...named, operation: { kind: "merge", merge: all } };
}

function update(cursor: Cursor): DeltaOperation {
  cursor.expect("SET");
  return { kind: "update", assignments: assignments(cursor), condition: conditionAfter(cursor, "WHERE") };
}

function restore(cursor: Cursor): DeltaOperation {
  cursor.accept("TO");
  return { kind: "restore", asOf: timeTravel(cursor) ?? cursor.unexpected("VERSION AS OF or TIMESTAMP AS OF") };
}

function optimize(cursor: Cursor): DeltaOperation {
  const condition = conditionAfter(cursor, "WHERE");
  if (!cursor.accept("ZORDER", "BY")) return { kind: "optimize", condition, zOrderBy: [] };
  const names = (): string[] => cursor.list(() => cursor.name());
  return { kind: "optimize", condition, zOrderBy: cursor.sees("(") ? cursor.enclosed(names) : names() };
}

function vacuum(cursor: Cursor): DeltaOperation {
  cursor.accept("FULL");
  const hours = cursor.accept("RETAIN") ? cursor.number() : undefined;
  if (hours !== undefined) cursor.expect("HOURS");
  return { kind: "vacuum", hours, isDryRun: cursor.accept("DRY", "RUN") };
}

function convert(cursor: Cursor): DeltaStatement {
  const at = cursor.position;
  const path = folderToConvert(dottedName(cursor));
  if (path === undefined) fail("CONVERT TO DELTA takes a folder of Parquet files, written as parquet.`path`.", at);
  cursor.accept("NO", "STATISTICS");
  const partitionFields = cursor.accept("PARTITIONED", "BY") ? cursor.enclosed(() => fields(cursor)) : undefined;
  return { table: deltaAt(path), operation: { kind: "convert", partitionFields } };
}

function constraint(cursor: Cursor): DeltaOperation | undefined {
  if (cursor.accept("DROP", "CONSTRAINT"))
    return { kind: "drop-constraint", ifExists: cursor.accept("IF", "EXISTS"), name: cursor.name() };
  if (!cursor.accept("ADD", "CONSTRAINT")) return undefined;
  const name = cursor.name();
  cursor.expect("CHECK");
  const [, text] = cursor.enclosed(() => withText(cursor, expression));
  return { kind: "add-constraint", name, text };
}

export function deltaStatement(cursor: Cursor): DeltaStatement | undefined {
  const on = (named: Named, operation: DeltaOperation | undefined): DeltaStatement | undefined =>
    operation && { ...named, operation };
  const bare = (): Named => ({ table: tableOrPath(cursor) });
  if (cursor.accept("UPDATE")) return on(target(cursor), update(cursor));
  if (cursor.accept("DELETE")) {
    cursor.expect("FROM");
    return on(target(cursor), { kind: "delete", condition: conditionAfter(cursor, "WHERE") });
  }
  if (cursor.accept("RESTORE", "TABLE") || cursor.accept("RESTORE")) return on(bare(), restore(cursor));
  if (cursor.accept("OPTIMIZE")) return on(bare(), optimize(cursor));
  if (cursor.accept("VACUUM")) return on(bare(), vacuum(cursor));
  if (cursor.accept("CONVERT", "TO", "DELTA")) return convert(cursor);
  if (cursor.accept("ALTER", "TABLE")) return cursor.sees("IDENTIFIER") ? undefined : on(bare(), constraint(cursor));
  if (!cursor.acceptAny("DESCRIBE", "DESC")) return merge(cursor);
  // With no name after it, the word is itself that of a table.
  if (!cursor.seesName(1) && cursor.peek(1).kind !== "string") return undefined;
  if (cursor.accept("DETAIL")) return on(bare(), { kind: "detail" });
  if (!cursor.accept("HISTORY")) return undefined;
  return on(bare(), { kind: "history", limit: cursor.accept("LIMIT") ? cursor.number() : undefined });
}
