// The statements that change databases, tables and lasting views.

import { dataType, fail, sameName } from "#schema";
import type { Properties, TableColumn } from "#tables";
import type { Relation } from "../model/relation.ts";
import type {
  ColumnChange,
  Insertion,
  PartitionSpec,
  TableChange,
  TableCreation,
  ViewCreation,
} from "../model/table-statements.ts";
import type { Cursor } from "./cursor.ts";
import { expression, operation } from "./expressions.ts";
import { seesQuery } from "./grammar.ts";
import { refuse } from "./missing.ts";
import { dottedName } from "./primaries.ts";
import { commonTables, query } from "./queries.ts";
import {
  acceptDatabaseWord,
  optionalComment,
  partitionSpec,
  properties,
  propertyKey,
  tableColumn,
  withText,
} from "./table-clauses.ts";

type Move = { kind: "move"; location: string };

export type TableStatement = { path: string[] } & (
  | { kind: "create-database"; ifNotExists: boolean; comment?: string; location?: string; properties: Properties }
  | { kind: "alter-database"; change: TableChange | Move }
  | { kind: "drop-database"; ifExists: boolean; cascades: boolean }
  | { kind: "use" }
  | ({ kind: "create-table" } & TableCreation)
  | ({ kind: "create-view" } & ViewCreation)
  | { kind: "alter-view"; text: string; query: Relation }
  | { kind: "alter"; change: TableChange }
  | Move
  | { kind: "rename"; to: string[] }
  | { kind: "add-partitions"; partitions: PartitionSpec[]; ifNotExists: boolean }
  | { kind: "drop-partitions"; partitions: PartitionSpec[]; ifExists: boolean }
  | { kind: "drop"; what: "table" | "view"; ifExists: boolean }
  | { kind: "truncate"; partition: PartitionSpec }
  | ({ kind: "insert" } & Insertion)
  /** ANALYZE and REPAIR, which have nothing to do: sizes and partitions are found when a table is read. */
  | { kind: "check" }
);

export function tableStatement(cursor: Cursor): TableStatement | undefined {
  if (cursor.accept("CREATE")) return create(cursor);
  if (cursor.accept("REPLACE", "TABLE")) return { ...createTable(cursor, "replace"), mustExist: true };
  if (cursor.accept("ALTER")) return alter(cursor);
  if (cursor.accept("DROP")) return drop(cursor);
  if (cursor.accept("INSERT")) return insert(cursor);
  if (cursor.sees("WITH") && leadsToInsert(cursor)) {
    const tables = commonTables(cursor)!;
    cursor.expect("INSERT");
    const statement = insert(cursor);
    return { ...statement, rows: { kind: "with", tables, body: statement.rows } };
  }
  if (cursor.accept("TRUNCATE")) {
    cursor.expect("TABLE");
    return { kind: "truncate", path: dottedName(cursor), partition: partitionSpec(cursor) };
  }
  if (cursor.accept("USE")) {
    if (cursor.seesName(1)) acceptDatabaseWord(cursor);
    return { kind: "use", path: dottedName(cursor) };
  }
  if (cursor.accept("COMMENT", "ON")) return commentOn(cursor);
  if (
    cursor.accept("ANALYZE", "TABLE") ||
    cursor.accept("MSCK", "REPAIR", "TABLE") ||
    cursor.accept("REPAIR", "TABLE")
  ) {
    const path = dottedName(cursor);
    while (!cursor.sees(";") && cursor.peek().kind !== "end") cursor.next();
    return { kind: "check", path };
  }
  return undefined;
}

function leadsToInsert(cursor: Cursor): boolean {
  for (let ahead = 0, depth = 0; cursor.peek(ahead).kind !== "end"; ahead++) {
    const { key } = cursor.peek(ahead);
    depth += key === "(" ? 1 : key === ")" ? -1 : 0;
    if (depth === 0 && key === ")" && cursor.peek(ahead + 1).key === "INSERT") return true;
    if (depth === 0 && key === "SELECT") return false;
  }
  return false;
}

function create(cursor: Cursor): TableStatement | undefined {
  if (acceptDatabaseWord(cursor)) return createDatabase(cursor);
  const replaces = cursor.accept("OR", "REPLACE");
  const isExternal = cursor.accept("EXTERNAL");
  const what = cursor.acceptAny("TABLE", "VIEW");
  if (!what) return undefined;
  const ignores = cursor.accept("IF", "NOT", "EXISTS");
  if (replaces && ignores) fail("Say OR REPLACE or IF NOT EXISTS, not both.", cursor.position);
  const ifExists = replaces ? "replace" : ignores ? "ignore" : "error";
  if (what === "VIEW") return { kind: "create-view", path: dottedName(cursor), ifExists, ...viewDefinition(cursor) };
  const table = createTable(cursor, ifExists);
  const hasPath = table.location !== undefined || Object.keys(table.options).some(key => sameName(key, "path"));
  if (isExternal && !hasPath) fail("An EXTERNAL table needs a LOCATION.", cursor.position);
  return table;
}

function createDatabase(cursor: Cursor): TableStatement {
  const ifNotExists = cursor.accept("IF", "NOT", "EXISTS");
  const statement: TableStatement = { kind: "create-database", ifNotExists, path: dottedName(cursor), properties: {} };
  for (;;) {
    if (cursor.sees("COMMENT")) statement.comment = optionalComment(cursor);
    else if (cursor.accept("LOCATION")) statement.location = cursor.string();
    else if (cursor.accept("WITH", "DBPROPERTIES") || cursor.accept("WITH", "PROPERTIES"))
      statement.properties = properties(cursor);
    else return statement;
  }
}

function createTable(cursor: Cursor, ifExists: TableCreation["ifExists"]): { kind: "create-table" } & TableCreation {
  const table: TableCreation = { path: dottedName(cursor), ifExists, partitionBy: [], options: {}, properties: {} };
  if (cursor.accept("LIKE")) table.like = dottedName(cursor);
  else if (cursor.sees("(") && !seesQuery(cursor))
    table.columns = cursor.enclosed(() => cursor.list(() => tableColumn(cursor)));
  for (;;) {
    if (cursor.accept("USING") || cursor.accept("STORED", "AS")) table.format = cursor.name();
    else if (cursor.accept("OPTIONS")) table.options = properties(cursor);
    else if (cursor.accept("PARTITIONED", "BY"))
      table.partitionBy = cursor.enclosedList(() => partitionColumn(cursor, table));
    else if (cursor.sees("CLUSTERED", "BY")) refuse("buckets", cursor);
    else if (cursor.accept("LOCATION")) table.location = cursor.string();
    else if (cursor.sees("COMMENT")) table.comment = optionalComment(cursor);
    else if (cursor.accept("TBLPROPERTIES")) table.properties = properties(cursor);
    else break;
  }
  if (cursor.accept("AS") || seesQuery(cursor)) {
    if (table.columns || table.like)
      fail("A table takes its columns from its query, so it cannot name them too.", cursor.position);
    table.rows = query(cursor);
  }
  return { kind: "create-table", ...table };
}

/** One with a type, as Hive writes it, is a further column. */
function partitionColumn(cursor: Cursor, table: { columns?: TableColumn[] }): string {
  const name = cursor.name();
  if (cursor.sees("(")) fail(`A table is partitioned by columns. Add a column for ${name}(…).`, cursor.position);
  if (cursor.seesName()) table.columns = [...(table.columns ?? []), tableColumn(cursor, name)];
  return name;
}

/** All that follows a view's name. */
export function viewDefinition(cursor: Cursor): Omit<ViewCreation, "path" | "ifExists"> & { query: Relation } {
  const columns = cursor.sees("(")
    ? cursor.enclosedList(() => ({ name: cursor.name(), comment: optionalComment(cursor) }))
    : undefined;
  const view: Pick<ViewCreation, "comment" | "properties"> = { properties: {} };
  for (;;) {
    if (cursor.sees("COMMENT")) view.comment = optionalComment(cursor);
    else if (cursor.accept("TBLPROPERTIES")) view.properties = properties(cursor);
    else if (!cursor.accept("WITH", "SCHEMA", "COMPENSATION")) break;
  }
  if (cursor.sees("WITH", "SCHEMA")) refuse("viewSchema", cursor);
  cursor.expect("AS");
  const [relation, text] = withText(cursor, query);
  return { ...view, columns, text, query: relation };
}

function drop(cursor: Cursor): TableStatement | undefined {
  if (acceptDatabaseWord(cursor)) {
    const [ifExists, path] = [cursor.accept("IF", "EXISTS"), dottedName(cursor)];
    return { kind: "drop-database", path, ifExists, cascades: cursor.acceptAny("CASCADE", "RESTRICT") === "CASCADE" };
  }
  const what = cursor.acceptAny("TABLE", "VIEW");
  if (!what) return undefined;
  const [ifExists, path] = [cursor.accept("IF", "EXISTS"), dottedName(cursor)];
  cursor.accept("PURGE");
  return { kind: "drop", what: what === "TABLE" ? "table" : "view", path, ifExists };
}

function commentOn(cursor: Cursor): TableStatement {
  const isDatabase = acceptDatabaseWord(cursor);
  if (!isDatabase) cursor.expect("TABLE");
  const path = dottedName(cursor);
  cursor.expect("IS");
  const change: TableChange = { kind: "set-comment", comment: cursor.accept("NULL") ? undefined : cursor.string() };
  return { kind: isDatabase ? "alter-database" : "alter", path, change };
}

function propertyChange(cursor: Cursor): TableChange | Move | undefined {
  if (cursor.accept("SET", "LOCATION")) return { kind: "move", location: cursor.string() };
  const word = cursor.acceptAny("SET", "UNSET");
  if (!word) return undefined;
  if (!cursor.acceptAny("TBLPROPERTIES", "DBPROPERTIES", "PROPERTIES")) cursor.unexpected("TBLPROPERTIES or LOCATION");
  if (word === "SET") return { kind: "set-properties", properties: properties(cursor) };
  cursor.accept("IF", "EXISTS");
  return { kind: "unset-properties", keys: cursor.enclosedList(() => propertyKey(cursor)) };
}

function alter(cursor: Cursor): TableStatement | undefined {
  if (acceptDatabaseWord(cursor)) {
    return {
      kind: "alter-database",
      path: dottedName(cursor),
      change: propertyChange(cursor) ?? cursor.unexpected("SET or UNSET"),
    };
  }
  const what = cursor.acceptAny("TABLE", "VIEW") ?? cursor.unexpected("TABLE, VIEW or DATABASE");
  const path = dottedName(cursor);
  if (cursor.accept("RENAME", "TO")) return { kind: "rename", path, to: dottedName(cursor) };
  if (what === "VIEW" && cursor.sees("AS")) return { kind: "alter-view", path, ...viewDefinition(cursor) };
  if (cursor.accept("RECOVER", "PARTITIONS")) return { kind: "check", path };
  const seesPartitions = (word: string): boolean => cursor.sees(word, "PARTITION") || cursor.sees(word, "IF");
  if (seesPartitions("ADD")) {
    cursor.next();
    return {
      kind: "add-partitions",
      path,
      ifNotExists: cursor.accept("IF", "NOT", "EXISTS"),
      partitions: partitionSpecs(cursor),
    };
  }
  if (seesPartitions("DROP")) {
    cursor.next();
    return {
      kind: "drop-partitions",
      path,
      ifExists: cursor.accept("IF", "EXISTS"),
      partitions: partitionSpecs(cursor),
    };
  }
  const change = propertyChange(cursor) ?? columnsChange(cursor);
  return change.kind === "move" ? { ...change, path } : { kind: "alter", path, change };
}

function partitionSpecs(cursor: Cursor): PartitionSpec[] {
  const specs: PartitionSpec[] = [];
  do specs.push(cursor.sees("PARTITION") ? partitionSpec(cursor) : cursor.unexpected("PARTITION"));
  while (cursor.accept(",") || cursor.sees("PARTITION"));
  return specs;
}

function columnsChange(cursor: Cursor): TableChange {
  const word =
    cursor.acceptAny("ADD", "DROP", "RENAME", "ALTER", "CHANGE") ??
    cursor.unexpected("ADD, DROP, RENAME, ALTER, SET or UNSET");
  const saysColumn = cursor.acceptAny("COLUMNS", "COLUMN");
  if (!saysColumn && word !== "ALTER" && word !== "CHANGE") cursor.unexpected("COLUMN");
  const several = <T>(item: () => T): T[] =>
    cursor.sees("(") ? cursor.enclosed(() => cursor.list(item)) : cursor.list(item);
  if (word === "ADD") return { kind: "add-columns", columns: several(() => tableColumn(cursor)) };
  if (word === "DROP")
    return { kind: "drop-columns", ifExists: cursor.accept("IF", "EXISTS"), names: several(() => cursor.name()) };
  const name = cursor.name();
  if (word !== "RENAME") return { kind: "change-column", name, change: columnChange(cursor, name) };
  cursor.expect("TO");
  return { kind: "rename-column", name, to: cursor.name() };
}

function columnChange(cursor: Cursor, name: string): ColumnChange {
  if (cursor.accept("TYPE")) return { type: dataType(cursor) };
  if (cursor.sees("COMMENT")) return { comment: optionalComment(cursor) };
  if (cursor.accept("SET", "DEFAULT")) return { default: withText(cursor, operation)[1] };
  if (cursor.accept("DROP", "DEFAULT")) return { default: null };
  if (cursor.accept("SET", "NOT", "NULL")) return { nullable: false };
  if (cursor.accept("DROP", "NOT", "NULL")) return { nullable: true };
  // Hive repeats the whole column.
  if (!sameName(cursor.peek().value, name)) cursor.unexpected("TYPE, COMMENT, SET or DROP");
  const { type, comment } = tableColumn(cursor);
  return { type, ...(comment !== undefined && { comment }) };
}

function insert(cursor: Cursor): { kind: "insert"; path: string[] } & Insertion {
  const overwrites = (cursor.acceptAny("INTO", "OVERWRITE") ?? cursor.unexpected("INTO or OVERWRITE")) === "OVERWRITE";
  if (cursor.sees("LOCAL", "DIRECTORY") || (cursor.sees("DIRECTORY") && cursor.peek(1).kind === "string")) {
    fail('hibana has no INSERT OVERWRITE DIRECTORY. Use df.write.mode("overwrite").save(path).', cursor.position);
  }
  cursor.accept("TABLE");
  const [path, partition] = [dottedName(cursor), partitionSpec(cursor)];
  const ifNotExists = overwrites && partition.length > 0 && cursor.accept("IF", "NOT", "EXISTS");
  let columns: Insertion["columns"];
  if (cursor.accept("BY", "NAME")) columns = "by-name";
  else if (cursor.sees("(") && !seesQuery(cursor)) columns = cursor.enclosedList(() => cursor.name());
  const where = !overwrites && cursor.accept("REPLACE", "WHERE") ? withText(cursor, expression) : undefined;
  const replaceWhere = where && { expression: where[0], text: where[1] };
  const rows = query(cursor);
  return {
    kind: "insert",
    path,
    overwrites: overwrites || replaceWhere !== undefined,
    partition,
    ifNotExists,
    columns,
    replaceWhere,
    rows,
  };
}
