// INSERT, `insertInto` and TRUNCATE.

import { BOOLEAN, fail, STRING, sameName, sparkName, sparkString, typeName, unsized } from "#schema";
import type { TableColumn, TableEntry } from "#tables";
import {
  alias,
  binary,
  call,
  castTo,
  childrenOf,
  choice,
  type Expression,
  isDefaultWord,
  literal,
  ordinal,
  plainColumn,
} from "../model/expression.ts";
import { type Described, derive, filter, type Relation, select } from "../model/relation.ts";
import type { Insertion, PartitionSpec } from "../model/table-statements.ts";
import type { TableDefinition, WriteRequest } from "../sources/contract.ts";
import { collect } from "../sources/contract.ts";
import { takeOption } from "../sources/options.ts";
import { sourceFor } from "../sources/registry.ts";
import { assigned, defaultOf } from "./assignment.ts";
import { definitionOf, noRows, writeTable } from "./contents.ts";
import type { CatalogHost } from "./metastore.ts";
import { checkDistinct, columnNamed, fullName } from "./names.ts";
import { checkSpec, dropPartitions, partitionsMatching } from "./partitions.ts";

/** DEFAULT may stand for a whole item of VALUES or of the outermost SELECT. Rows without it stay the same relation. */
function withDefaults(rows: Relation, targets: TableColumn[]): Relation {
  const filled = (items: Expression[]): Expression[] =>
    items.map((item, i) => (isDefaultWord(item) && targets[i] ? defaultOf(targets[i]) : item));
  if (rows.kind === "scoped" || rows.kind === "alias") {
    const input = withDefaults(rows.input, targets);
    return input === rows.input ? rows : { ...rows, input };
  }
  if (rows.kind === "values" && rows.rows.some(row => row.some(isDefaultWord)))
    return { ...rows, rows: rows.rows.map(filled) };
  if (rows.kind !== "select" || !rows.items.some(isDefaultWord) || rows.items.some(({ kind }) => kind === "star"))
    return rows;
  return derive(rows.input, ({ relation: input, fields }) => {
    const isColumn = fields.some(({ name }) => sameName(name, "default"));
    return { ...rows, input, items: isColumn ? rows.items : filled(rows.items) };
  });
}

function checkCount({ fields }: Described, targets: TableColumn[], table: string): void {
  if (fields.length === targets.length) return;
  const names = (columns: { name: string }[]): string => columns.map(({ name }) => name).join(", ");
  fail(
    `INSERT_COLUMN_ARITY_MISMATCH.${fields.length > targets.length ? "TOO_MANY" : "NOT_ENOUGH"}_DATA_COLUMNS`,
    `${table} needs ${targets.length} columns (${names(targets)}), but the rows have ${fields.length} (${names(fields)}).`,
  );
}

/** The rows, with just the table's columns, in its order and of its types. */
function rowsFor(
  table: TableDefinition,
  { rows, columns: named, partition = [], needsEveryColumn }: Insertion,
): Relation {
  const fixed = new Map(
    partition.flatMap(({ column, value }) => (value ? [[columnNamed(table.columns, column), value]] : [])),
  );
  const columnsNamed = (names: string[]): TableColumn[] => {
    checkDistinct([...names, ...[...fixed.keys()].map(({ name }) => name)]);
    return names.map(name => columnNamed(table.columns, name));
  };
  const listed = Array.isArray(named) ? columnsNamed(named) : table.columns.filter(column => !fixed.has(column));
  return derive(named === "by-name" ? rows : withDefaults(rows, listed), input => {
    const targets = named === "by-name" ? columnsNamed(input.fields.map(({ name }) => name)) : listed;
    checkCount(input, needsEveryColumn ? listed : targets, table.name);
    const valueFor = (column: TableColumn): Expression => {
      const place = targets.indexOf(column);
      if (place >= 0) return assigned(ordinal(place), input.fields[place], column, named === "by-name");
      const value = fixed.has(column) ? castTo(fixed.get(column)!, column.type) : defaultOf(column);
      return assigned(value, { type: unsized(column.type), nullable: true }, column);
    };
    return select(
      input.relation,
      table.columns.map(column => alias(valueFor(column), column.name)),
    );
  });
}

/** A condition such as `year = 2027 AND month = 1`, as the partitions that it names. */
function partitionsOf(condition: Expression): PartitionSpec | undefined {
  if (condition.kind === "value" && condition.value === true) return [];
  if (condition.kind !== "binary") return undefined;
  const { operator, left, right } = condition;
  if (operator === "AND") {
    const [first, second] = [left, right].map(partitionsOf);
    return first && second && [...first, ...second];
  }
  const isConstant = (side: Expression): boolean => side.kind !== "column" && childrenOf(side).every(isConstant);
  const isNull = right.kind === "value" && right.value === null;
  const isEquality = operator === "<=>" || (operator === "=" && !isNull);
  return isEquality && left.kind === "column" && isConstant(right)
    ? [{ column: left.path.join("."), value: right }]
    : undefined;
}

const testsOf = (table: TableDefinition, spec: PartitionSpec): Expression[] =>
  spec.map(({ column, value }) =>
    binary("<=>", plainColumn(column), castTo(value!, columnNamed(table.columns, column).type)),
  );

/** The partitions as SQL, for a format that replaces rows by a condition. */
async function conditionOf(host: CatalogHost, table: TableDefinition, spec: PartitionSpec): Promise<string> {
  const types = spec.map(({ column }) => columnNamed(table.columns, column).type);
  const values = select(
    { kind: "one-row" },
    spec.map(({ value }, i) => castTo(castTo(value!, types[i]), STRING)),
  );
  const [texts] = await collect<(string | null)[]>(host, "sql", values);
  return spec
    .map(
      ({ column }, i) =>
        `${sparkName(column)} ${texts[i] === null ? "IS NULL" : `= CAST(${sparkString(texts[i])} AS ${typeName(types[i])})`}`,
    )
    .join(" AND ");
}

/** A row outside the partitions that are replaced would replace another one. */
function onlyWithin(rows: Relation, tests: Expression[]): Relation {
  const refusal = call(
    "raise_error",
    literal("A row to write does not match the condition of the overwrite. Filter the rows by it."),
  );
  return tests.reduce((input, test) => filter(input, choice([[test, literal(true)]], castTo(refusal, BOOLEAN))), rows);
}

export async function insert(host: CatalogHost, entry: TableEntry, insertion: Insertion): Promise<void> {
  const { overwrites, partition = [], replaceWhere } = insertion;
  const table = await definitionOf(host, entry);
  checkSpec(table, partition);
  let rows = rowsFor(table, insertion);
  const options = { ...insertion.options };
  const write = (mode: "append" | "overwrite", more = {}, emptied?: WriteRequest["emptied"]): Promise<void> =>
    writeTable(host, { ...entry, partitionBy: table.partitionBy }, rows, {
      mode,
      emptied,
      options: { ...options, ...more },
    });
  if (!overwrites) return write("append");

  const { isServer, replacesSomeRows } = await sourceFor(entry.format);
  let fixed = partition.filter(({ value }) => value);
  if (insertion.ifNotExists && (await partitionsMatching(host, entry, partition)).length > 0) return;
  if (replaceWhere) {
    if (replacesSomeRows && replaceWhere.text !== undefined)
      return write("overwrite", { replaceWhere: replaceWhere.text });
    const cure = replacesSomeRows
      ? "Give the condition as SQL text."
      : "Give partition columns values, or use a Delta table.";
    fixed =
      partitionsOf(replaceWhere.expression) ?? fail(`${table.name} cannot replace rows by this condition. ${cure}`);
    if (!replacesSomeRows) checkSpec(table, fixed);
    rows = onlyWithin(rows, testsOf(table, fixed));
  }
  // The table keeps its keys, indexes and grants.
  if (isServer) return write("overwrite", { truncate: true });
  const chosen =
    takeOption(options, "partitionOverwriteMode") ??
    takeOption({ ...table.options }, "partitionOverwriteMode") ??
    host.settings["spark.sql.sources.partitionOverwriteMode"];
  const hasOpenPartitions = !replaceWhere && fixed.length < table.partitionBy.length;
  if (hasOpenPartitions && (overwrites === "partitions" || sameName(String(chosen), "dynamic"))) {
    return write("overwrite", { partitionOverwriteMode: "dynamic" });
  }
  if (hasOpenPartitions && !sameName(String(chosen), "static"))
    fail(`partitionOverwriteMode is static or dynamic, not ${chosen}.`);
  if (fixed.length === 0) return write("overwrite", { partitionOverwriteMode: "static" });
  if (replacesSomeRows)
    return write("overwrite", {
      partitionOverwriteMode: "static",
      replaceWhere: await conditionOf(host, table, fixed),
    });
  const emptied = async (): Promise<string[]> => (await partitionsMatching(host, entry, fixed)).map(({ name }) => name);
  await write("overwrite", { partitionOverwriteMode: "dynamic" }, emptied);
}

export async function truncate(host: CatalogHost, table: TableEntry, partition: PartitionSpec): Promise<void> {
  if (table.location !== undefined && (await sourceFor(table.format)).isPlainFiles) {
    fail(`${fullName(table)} is an external table, whose files TRUNCATE does not delete. Use INSERT OVERWRITE.`);
  }
  if (partition.length > 0) return dropPartitions(host, table, [partition], true);
  const rows = noRows(host, (await definitionOf(host, table)).columns);
  await insert(host, table, {
    rows,
    overwrites: true,
    options: (await sourceFor(table.format)).isServer ? {} : { partitionOverwriteMode: "static" },
  });
}
