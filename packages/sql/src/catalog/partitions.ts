// The partitions of a table of plain files are its `column=value` folders. The catalog keeps no list of them.

import { saveStaged } from "#driver";
import { fail, INT, STRING, sameName } from "#schema";
import { baseName, childOf, folderName, mapConcurrently, outputExists, parseFolderName } from "#storage";
import { keyOf, type TableEntry } from "#tables";
import { binary, castTo, type Expression, ordinal } from "../model/expression.ts";
import { filter, select } from "../model/relation.ts";
import type { PartitionSpec } from "../model/table-statements.ts";
import { collect } from "../sources/contract.ts";
import { sourceFor } from "../sources/registry.ts";
import { rowsOf } from "./contents.ts";
import type { CatalogHost } from "./metastore.ts";
import { checkDistinct, columnNamed, fullName } from "./names.ts";

export interface Partition {
  /** Such as `year=2027/month=1`. */
  name: string;
  path: string;
}

export function checkSpec(table: { name: string; partitionBy: string[] }, spec: PartitionSpec): void {
  checkDistinct(spec.map(({ column }) => column));
  const other = spec.find(({ column }) => !table.partitionBy.some(name => sameName(name, column)));
  if (!other) return;
  const layout = table.partitionBy.length > 0 ? `partitioned by ${table.partitionBy.join(", ")}` : "not partitioned";
  fail("NON_PARTITION_COLUMN", `\`${other.column}\` is no partition column: the table ${table.name} is ${layout}.`);
}

const typedValue = (table: TableEntry, column: string, value: Expression): Expression =>
  castTo(value, columnNamed(table.columns, column).type);

async function allPartitions(host: CatalogHost, table: TableEntry): Promise<Partition[]> {
  if (!(await sourceFor(table.format)).isPlainFiles) {
    fail(`The partitions of a ${table.format} table are not folders to list or drop. Use SELECT DISTINCT, or DELETE.`);
  }
  if (table.partitionBy.length === 0) fail(`The table ${fullName(table)} is not partitioned.`);
  const root = host.metastore.locationOf(table).path!;
  const files = await host.metastore.fileSystemOf(root);
  let level: Partition[] = (await outputExists(files, root)) ? [{ name: "", path: root }] : [];
  for (const column of table.partitionBy) {
    const below = await mapConcurrently(level, async ({ name, path }) =>
      (await files.list(path))
        .filter(entry => entry.kind === "folder" && sameName(parseFolderName(baseName(entry.path)).column, column))
        .map(entry => ({ name: (name && `${name}/`) + baseName(entry.path), path: entry.path })),
    );
    level = below.flat();
  }
  return level.sort((a, b) => (a.name < b.name ? -1 : 1));
}

/** Values are compared as the column's type, so `month = 1` finds `month=01`. */
export async function partitionsMatching(
  host: CatalogHost,
  table: TableEntry,
  spec: PartitionSpec,
): Promise<Partition[]> {
  checkSpec(table, spec);
  const all = await allPartitions(host, table);
  if (spec.length === 0 || all.length === 0) return all;
  const rows = all.map(({ name }, i) => [i, ...name.split("/").map(folder => parseFolderName(folder).value)]);
  const fields = [INT, ...table.partitionBy.map(() => STRING)].map((type, i) => ({
    name: `c${i}`,
    type,
    nullable: true,
  }));
  const matching = spec.reduce(
    (input, { column, value }) => {
      if (!value) fail(`The partition column \`${column}\` needs a value here.`);
      const folder = ordinal(1 + table.partitionBy.findIndex(name => sameName(name, column)));
      return filter(input, binary("<=>", typedValue(table, column, folder), typedValue(table, column, value)));
    },
    rowsOf(host.execution.fromRows(rows, fields)),
  );
  return (await collect<[number]>(host, "sql", select(matching, [ordinal(0)]))).map(([index]) => all[index]);
}

export async function addPartition(
  host: CatalogHost,
  table: TableEntry,
  spec: PartitionSpec,
  ifNotExists: boolean,
): Promise<void> {
  if ((await partitionsMatching(host, table, spec)).length > 0) {
    if (ifNotExists) return;
    fail("PARTITIONS_ALREADY_EXIST", `The table ${fullName(table)} has this partition already. Say IF NOT EXISTS.`);
  }
  const texts = table.partitionBy.map(name => {
    const value = spec.find(({ column }) => sameName(column, name))?.value;
    return castTo(typedValue(table, name, value ?? fail(`The partition needs a value for \`${name}\`.`)), STRING);
  });
  const [values] = await collect<(string | null)[]>(host, "sql", select({ kind: "one-row" }, texts));
  const root = host.metastore.locationOf(table).path!;
  const path = table.partitionBy.reduce((parent, name, i) => childOf(parent, folderName(name, values[i])), root);
  await (await host.metastore.fileSystemOf(path)).makeFolder(path);
}

export async function dropPartitions(
  host: CatalogHost,
  table: TableEntry,
  specs: PartitionSpec[],
  ifExists: boolean,
): Promise<void> {
  if (!table.folder) {
    fail(
      `The partitions of the external table ${fullName(table)} are its folders, which hibana does not delete. Remove the folder yourself, or empty it with INSERT OVERWRITE.`,
    );
  }
  const found = await mapConcurrently(specs, spec => partitionsMatching(host, table, spec));
  if (!ifExists && found.some(partitions => partitions.length === 0)) {
    fail("PARTITIONS_NOT_FOUND", `The table ${fullName(table)} has no such partition. SHOW PARTITIONS lists them.`);
  }
  const names = found.flat().map(({ name }) => name);
  if (names.length === 0) return;
  // As a save of no rows, so that a reader sees all of them or none.
  const path = host.metastore.locationOf(table).path!;
  const target = { path, mode: "overwrite-partitions", emptied: async () => names } as const;
  await saveStaged(host.context.application, target, async () => []).finally(() =>
    host.metastore.noteChange(keyOf(table)),
  );
}
