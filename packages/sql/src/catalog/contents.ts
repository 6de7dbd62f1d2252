// The rows of tables and lasting views. They are found anew for each action, so a query sees what other programs wrote.

import { type Field, fail, holdsType, isSized, sameName, sparkName, unsized } from "#schema";
import { sessionTimeZone } from "#settings";
import { locate, outputExists } from "#storage";
import { keyOf, type TableEntry, type ViewEntry } from "#tables";
import type { Query, Source } from "../execution/contract.ts";
import { sourcesOf } from "../execution/sources.ts";
import { Deferred } from "../model/deferred.ts";
import { alias, castTo, type Expression, ordinal } from "../model/expression.ts";
import { derive, NO_NAMES, type Relation, select } from "../model/relation.ts";
import { query } from "../parser/queries.ts";
import { parseWhole } from "../parser/statements.ts";
import type { TableDefinition, WriteRequest } from "../sources/contract.ts";
import { type Options, takeOption } from "../sources/options.ts";
import { sourceFor } from "../sources/registry.ts";
import { metadataOfSized } from "../values/char-columns.ts";
import { padded } from "./assignment.ts";
import type { CatalogHost } from "./metastore.ts";
import { fullName } from "./names.ts";
import { scanInZone } from "./zoned-scan.ts";

// A table has one set of options for reading and writing, but a format refuses those of the other direction.
const ONLY_FOR_WRITING = /^(compression|maxRecordsPerFile|partitionOverwriteMode|quoteAll|ignoreNullFields)$/i;
const ONLY_FOR_READING =
  /^(inferSchema|multiLine|mode|mergeSchema|recursiveFileLookup|pathGlobFilter|basePath|samplingRatio|comment|columnNameOfCorruptRecord|modified(After|Before)|skipRows|skipFooter|wholetext)$/i;

const without = (options: Options, names: RegExp): Options =>
  Object.fromEntries(Object.entries(options).filter(([name]) => !names.test(name)));

const isPattern = ({ location = "" }: TableEntry): boolean => /[*?[{]/.test(location);

export const plainFields = (columns: Field[]): Field[] =>
  columns.map(({ name, type }) => ({ name, type: unsized(type), nullable: true }));

export const rowsOf = (source: Source): Relation => ({ kind: "source", source: new Deferred(async () => source) });

export const noRows = (host: CatalogHost, columns: Field[]): Relation =>
  rowsOf(host.execution.fromRows([], plainFields(columns)));

const tableKeys = new WeakMap<Source, string[]>();

/** The keys of the tables that a query reads, through caches and shuffles too. */
export function tablesReadBy(root: Query): string[] {
  const sources = new Set(sourcesOf(root));
  for (const { origin } of sources) {
    if ("query" in origin && origin.query) for (const source of sourcesOf(origin.query)) sources.add(source);
  }
  return [...sources]
    .flatMap(source => [
      ...(tableKeys.get(source) ?? []),
      source.origin.kind === "scannable" ? source.origin.table.changeKey : undefined,
    ])
    .filter(key => key !== undefined);
}

export async function openTable(host: CatalogHost, table: TableEntry): Promise<Source> {
  const source = await sourceOf(host, table);
  tableKeys.set(source, [keyOf(table)]);
  return source;
}

/** With no columns in the entry, they are inferred. */
async function sourceOf(host: CatalogHost, table: TableEntry): Promise<Source> {
  const { path, options } = host.metastore.locationOf(table);
  const source = await sourceFor(table.format);
  const paths = path === undefined ? [] : [path];
  if (!source.isPlainFiles) return source.open(host, { paths, options });
  const request = { paths, options: without(options, ONLY_FOR_WRITING) };
  if (table.columns.length === 0) return source.open(host, request);
  const fields = plainFields(table.columns);
  // A table has no folder until it has rows, but a pattern never exists as it is written.
  const isEmpty = !isPattern(table) && !(await outputExists(await host.metastore.fileSystemOf(path!), path!));
  if (isEmpty && !table.folder)
    host.context.application.log.write("WARN", `${fullName(table)} has no rows: nothing is at ${path}.`);
  return isEmpty ? host.execution.fromRows([], fields) : source.open(host, { ...request, fields });
}

/** The table that format.`path` names. */
export async function tableAtPath(host: CatalogHost, format: string, path: string): Promise<TableEntry> {
  const location = locate(path, process.cwd());
  const table: TableEntry = {
    kind: "table",
    database: format,
    name: sparkName(path),
    format,
    location,
    columns: [],
    partitionBy: [],
    options: {},
    properties: {},
  };
  if (!(await sourceFor(format)).isPlainFiles) return table;
  const source = await openTable(host, table);
  return {
    ...table,
    columns: plainFields(source.fields),
    partitionBy: host.execution.folderColumnsOf(source).map(({ name }) => name),
  };
}

/** The table as it is now. A format that keeps its own schema is the truth about it. */
export async function definitionOf(host: CatalogHost, table: TableEntry): Promise<TableDefinition> {
  const { columns, partitionBy, comment } = table;
  const stored = { ...host.metastore.locationOf(table), columns, partitionBy, comment };
  const source = await sourceFor(table.format);
  if (source.isPlainFiles) return stored;
  return {
    ...stored,
    ...(await (source.describe?.(host, stored) ?? openTable(host, table).then(({ fields }) => ({ columns: fields })))),
  };
}

/** Refuses a write of plain files, with options of its own, whose rows the table would not give back. */
async function checkReadBack(host: CatalogHost, table: TableEntry, given: Options): Promise<void> {
  const { path, options, name } = host.metastore.locationOf(table);
  if (isPattern(table) && !(await (await host.metastore.fileSystemOf(path!)).stat(path!)))
    fail(`The location of ${name} is a pattern, so it can only be read. Write to a table that has a folder.`);
  const skipped = Object.keys(options).find(key => /^skip(Rows|Footer)$/i.test(key) && options[key]);
  if (skipped)
    fail(`${name} has the option ${skipped}, which would hide rows of each new file. Write to another table.`);
  for (const [key, value] of Object.entries(without(given, ONLY_FOR_WRITING))) {
    if (String(value ?? false) !== String(takeOption({ ...options }, key) ?? false))
      fail(`The files of ${name} are read with the table's own options, so a write cannot set ${key}. Leave it out.`);
  }
}

/** Writes rows that have the table's columns. */
export async function writeTable(
  host: CatalogHost,
  table: TableEntry,
  rows: Relation,
  { mode, emptied, options: more = {} }: Pick<WriteRequest, "mode" | "emptied"> & { options?: Options },
): Promise<void> {
  const { path, options } = host.metastore.locationOf(table);
  const source = await sourceFor(table.format);
  if (!source.write) fail(`The format ${table.format} can be read, but not written.`);
  if (source.isPlainFiles) await checkReadBack(host, table, more);
  try {
    await source.write(host, rows, {
      path,
      mode,
      partitionBy: table.partitionBy,
      options: { ...(source.isPlainFiles ? without(options, ONLY_FOR_READING) : options), ...more },
      fitsTable: table.folder !== undefined,
      emptied,
    });
  } finally {
    host.metastore.noteChange(keyOf(table));
  }
}

function tableRows(host: CatalogHost, table: TableEntry): Relation {
  const stored: Relation = { kind: "source", source: new Deferred(() => openTable(host, table)) };
  const sized = table.columns.filter(({ type }) => holdsType(type, isSized));
  if (sized.length === 0) return stored;
  return derive(stored, ({ relation, fields }) =>
    select(
      relation,
      fields.map((field, i): Expression => {
        const { type } = sized.find(column => sameName(column.name, field.name)) ?? field;
        const metadata = isSized(type) ? metadataOfSized(type) : undefined;
        return { kind: "alias", value: padded(ordinal(i), type), names: [field.name], metadata };
      }),
    ),
  );
}

/** It has the columns that it was made with, whatever has been added to its tables since. */
function viewRows(view: ViewEntry): Relation {
  const catalog = { ...NO_NAMES, database: view.textDatabase };
  return derive({ kind: "scoped", input: parseWhole(view.text, query), catalog }, ({ relation, fields }) => {
    const unused = new Set(fields.keys());
    const items = view.columns.map(({ name, type }, i) => {
      const place =
        [...unused].find(index => sameName(fields[index].name, view.textColumns[i])) ??
        fail(
          `The view ${fullName(view)} needs the column \`${view.textColumns[i]}\`, which its query no longer gives. Make it again with CREATE OR REPLACE VIEW.`,
        );
      unused.delete(place);
      return alias(castTo(ordinal(place), type), name);
    });
    return select(relation, items);
  });
}

/** As in Spark, a view gives the same rows to readers in any time zone. */
function inOwnZone(host: CatalogHost, rows: Relation, view: ViewEntry): Relation {
  const { timeZone } = view;
  if (timeZone === undefined || timeZone === sessionTimeZone(host.settings)) return rows;
  const source = new Deferred(async () => {
    const whole = await host.inTimeZone(timeZone, () => host.lower(rows));
    const own = host.execution.fromScannable({
      name: `view ${keyOf(view)}`,
      fields: whole.fields,
      scan: scanInZone(host, timeZone, rows, whole.fields),
    });
    tableKeys.set(own, tablesReadBy(whole));
    return own;
  });
  // The reader's query lowers the view too, and so learns which other views it reads.
  return derive(rows, () => ({ kind: "source", source }));
}

export const contentsOf = (host: CatalogHost, entry: TableEntry | ViewEntry): Relation =>
  entry.kind === "table" ? tableRows(host, entry) : inOwnZone(host, viewRows(entry), entry);
