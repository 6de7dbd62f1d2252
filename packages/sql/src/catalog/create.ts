// Making tables and lasting views. A table's rows are written first and its entry last, so a failure leaves no table.

import { isDeepStrictEqual } from "node:util";
import { fail, holdsType, column as nullableColumn, sameName } from "#schema";
import { sessionTimeZone } from "#settings";
import { locate } from "#storage";
import {
  type CatalogEntries,
  declaredTypeOf,
  keyOf,
  type QualifiedName,
  type TableColumn,
  type TableEntry,
  type ViewEntry,
} from "#tables";
import { alias, castTo, ordinal } from "../model/expression.ts";
import { derive, NO_NAMES, NO_ROWS, type Relation, select, type View } from "../model/relation.ts";
import type { TableCreation, ViewCreation } from "../model/table-statements.ts";
import { query } from "../parser/queries.ts";
import { parseExpression, parseWhole } from "../parser/statements.ts";
import type { TableSource } from "../sources/contract.ts";
import { collect } from "../sources/contract.ts";
import { takeOption } from "../sources/options.ts";
import { formatNamed, isFormat, sourceFor } from "../sources/registry.ts";
import { assigned } from "./assignment.ts";
import { definitionOf, noRows, openTable, plainFields, writeTable } from "./contents.ts";
import type { CatalogHost } from "./metastore.ts";
import {
  checkDistinct,
  checkNewName,
  columnNamed,
  findDatabase,
  findEntry,
  fullName,
  refuseTaken,
  refuseView,
  requireDatabase,
  requireEntry,
  tableNamed,
  temporaryViewIn,
} from "./names.ts";
import { refuseSecrets } from "./secrets.ts";

/** A default is computed here, so that a faulty one fails its definition and not some later insert. */
export async function checkDefaults(host: CatalogHost, columns: TableColumn[]): Promise<void> {
  const given = columns.filter(column => column.default !== undefined);
  if (given.length === 0) return;
  const values = select(
    { kind: "one-row" },
    given.map(column => parseExpression(column.default!)),
  );
  const stored = derive({ kind: "scoped", input: values, catalog: NO_NAMES }, ({ relation, fields }) =>
    select(
      relation,
      given.map((column, i) => {
        // A text such as '2027-01-01' is taken for any type that it converts to.
        const isText = fields[i].type.kind === "string";
        return isText
          ? assigned(castTo(ordinal(i), column.type), column, column)
          : assigned(ordinal(i), fields[i], column);
      }),
    ),
  );
  await collect(host, "sql", stored);
}

/** As in Spark, the partition columns of plain files come last. */
function laidOut(
  columns: TableColumn[],
  wanted: string[],
  source: TableSource,
): Pick<TableEntry, "columns" | "partitionBy"> {
  checkDistinct(columns.map(({ name }) => name));
  checkDistinct(wanted);
  const folders = wanted.map(name => columnNamed(columns, name));
  const partitionBy = folders.map(({ name }) => name);
  const nested = folders.find(({ type }) =>
    holdsType(type, ({ kind }) => ["array", "map", "struct", "variant"].includes(kind)),
  );
  if (nested) fail(`A table cannot be partitioned by \`${nested.name}\`, which is not of a simple type.`);
  if (folders.length > 0 && folders.length === columns.length)
    fail("A table needs a column that it is not partitioned by.");
  if (!source.isPlainFiles) return { columns, partitionBy };
  return { columns: [...columns.filter(column => !folders.includes(column)), ...folders], partitionBy };
}

/** What the statement asks for, but for the columns that only existing data can tell. */
async function draftOf(host: CatalogHost, name: QualifiedName, creation: TableCreation): Promise<TableEntry> {
  const { like, rows, comment, properties } = creation;
  const model =
    like &&
    (temporaryViewIn(host.names, like)
      ? undefined
      : findEntry(await host.metastore.log.read(), tableNamed(like, host.names.database)));
  const original =
    model?.kind === "table" ? { ...(await definitionOf(host, model)), options: model.options } : undefined;
  const format = formatNamed(creation.format ?? original?.format ?? "parquet");
  const source = await sourceFor(format);
  if (like && source.isServer) fail(`A ${format} table made with LIKE would be the same table. Give its OPTIONS.`);
  const options = { ...(format === original?.format && original.options), ...creation.options };
  const path = takeOption(options, "path") as string | undefined;
  if (path !== undefined && creation.location !== undefined) fail("Give a LOCATION or the option path, not both.");
  const given = creation.location ?? path;
  const shape: Relation | undefined = like ? { kind: "table", path: like } : rows;
  const columns =
    creation.columns ??
    original?.columns ??
    (shape ? (await host.lower(shape)).fields.map(field => nullableColumn(field.name, declaredTypeOf(field))) : []);
  const layout =
    columns.length > 0
      ? laidOut(columns, original?.partitionBy ?? creation.partitionBy, source)
      : { columns, partitionBy: creation.partitionBy };
  if (columns.length === 0 && given === undefined && !source.isServer) {
    fail("A table needs columns, a query after AS, or a LOCATION with files to infer them from.");
  }
  await checkDefaults(host, columns);
  const location = given === undefined ? undefined : locate(given, process.cwd());
  return { kind: "table", ...name, format, ...layout, options, location, comment, properties };
}

/** Takes the columns, and the partitions, of what is at the table's location already. */
async function adopted(host: CatalogHost, table: TableEntry, source: TableSource): Promise<TableEntry> {
  if (!source.isPlainFiles) {
    const { columns, partitionBy } = await definitionOf(host, table);
    return { ...table, columns, partitionBy };
  }
  if (table.columns.length > 0 && table.partitionBy.length > 0) return table;
  const opened = await openTable(host, table);
  const columns = table.columns.length > 0 ? table.columns : plainFields(opened.fields);
  const folders = host.execution.folderColumnsOf(opened);
  const undeclared = folders.filter(({ name }) => !columns.some(column => sameName(column.name, name)));
  return {
    ...table,
    ...laidOut(
      [...columns, ...plainFields(undeclared)],
      folders.map(({ name }) => name),
      source,
    ),
  };
}

const inOrderOf = (rows: Relation, { columns }: TableEntry): Relation =>
  derive(rows, ({ relation, fields }) =>
    select(
      relation,
      columns.map(({ name }) => alias(ordinal(fields.findIndex(field => field.name === name)), name)),
    ),
  );

/** Makes what the table's format keeps, with the rows if there are any. `isOwnData` if it replaces a table in place. */
async function fill(
  host: CatalogHost,
  table: TableEntry,
  creation: TableCreation,
  isOwnData: boolean,
): Promise<TableEntry> {
  const source = await sourceFor(table.format);
  const rows = creation.rows && inOrderOf(creation.rows, table);
  const { columns, partitionBy, comment } = table;
  const definition = { ...host.metastore.locationOf(table), columns, partitionBy, comment };
  const isOfExisting = columns.length === 0 || (!rows && (source.isServer || (source.isPlainFiles && !table.folder)));
  if (isOfExisting) return adopted(host, table, source);
  const { ifDataExists, writeOptions: options } = creation;
  if (source.create && ifDataExists !== "append") {
    await source.create(host, definition, rows, {
      ifExists: creation.ifExists === "replace" && (isOwnData || !table.folder) ? "replace" : "adopt",
      options,
    });
  } else if (isOwnData || ifDataExists === "overwrite") {
    const whole = source.isServer ? options : { ...options, partitionOverwriteMode: "static" };
    await writeTable(host, table, rows ?? noRows(host, columns), { mode: "overwrite", options: whole });
  } else if (rows || !source.isPlainFiles) {
    const mode = rows ? (ifDataExists ?? "error") : "ignore";
    await writeTable(host, table, rows ?? noRows(host, columns), { mode, options });
  }
  return table;
}

/** Whether files of the new table would be right under the old entry too, so that it can keep its folder. */
function canReplaceInPlace(old: TableEntry, table: TableEntry, source: TableSource): boolean {
  const layout = ({ columns, partitionBy, options }: TableEntry): unknown => [
    plainFields(columns),
    partitionBy,
    options,
  ];
  const stored = JSON.parse(JSON.stringify(layout(table)));
  return old.format === table.format && (!source.isPlainFiles || isDeepStrictEqual(layout(old), stored));
}

const isSamePlace = (a: TableEntry, b: TableEntry): boolean =>
  b.location === undefined ? isDeepStrictEqual(a.options, b.options) : a.location === b.location;

/** delta.`path` makes a table that is in no catalog. */
async function createAtPath(host: CatalogHost, creation: TableCreation): Promise<boolean> {
  const [format, location] = creation.path;
  if (creation.location !== undefined || !sameName(creation.format ?? format, format))
    fail("The name delta.`path` gives the format and the place. Leave out LOCATION, and any other USING.");
  const table = await draftOf(host, { database: format, name: location }, { ...creation, format, location });
  const definition = { ...table, ...host.metastore.locationOf(table) };
  const how = { ifExists: creation.ifExists, options: creation.writeOptions };
  await (await sourceFor(format)).create!(host, definition, creation.rows && inOrderOf(creation.rows, table), how);
  return true;
}

/** Gives false if the table was there already, and has been left as it is. */
export async function createTable(host: CatalogHost, creation: TableCreation): Promise<boolean> {
  const { log, folders } = host.metastore;
  const { ifExists } = creation;
  const [first] = creation.path;
  const isAtPath = creation.path.length === 2 && isFormat(first) && (await sourceFor(first)).create;
  if (isAtPath && !findDatabase(await log.read(), first.toLowerCase())) return createAtPath(host, creation);
  const name = tableNamed(creation.path, host.names.database);
  checkNewName(name.name);
  const existing = (entries: CatalogEntries): TableEntry | ViewEntry | undefined => {
    requireDatabase(entries, name.database);
    const old = creation.mustExist ? requireEntry(entries, name) : findEntry(entries, name);
    if (old && ifExists === "error")
      refuseTaken(name, 'Drop it, or use OR REPLACE, IF NOT EXISTS or write.mode("overwrite").');
    if (old?.kind === "view" && ifExists === "replace") refuseView(fullName(name), "REPLACE TABLE");
    return old;
  };
  const before = await log.read();
  const old = existing(before) as TableEntry | undefined;
  if (old && ifExists === "ignore") return false;

  const draft = await draftOf(host, name, creation);
  refuseSecrets(draft.options, draft.location);
  const source = await sourceFor(draft.format);
  const overwriteMode = takeOption({ ...creation.writeOptions }, "partitionOverwriteMode");
  if (old && source.isPlainFiles && sameName(String(overwriteMode), "dynamic")) {
    fail(
      `This would replace all of ${fullName(name)}, despite partitionOverwriteMode. To replace only some partitions, ` +
        "use insertInto, or writeTo(…).overwritePartitions().",
    );
  }
  const isManaged = draft.location === undefined && !source.isServer;
  const kept = isManaged && old?.folder && canReplaceInPlace(old, draft, source) ? old.folder : undefined;
  const claimed =
    isManaged && !kept ? await folders.claim(requireDatabase(before, name.database), name.name) : undefined;
  let unused = claimed;
  let superseded: TableEntry | undefined;
  try {
    const isOwnData = kept !== undefined || (!isManaged && old !== undefined && isSamePlace(old, draft));
    const table = await fill(host, { ...draft, folder: kept ?? claimed }, creation, isOwnData);
    await log.commit(entries => {
      [unused, superseded] = [claimed, undefined];
      const replaced = existing(entries) as TableEntry | undefined;
      if (replaced && ifExists === "ignore") return undefined;
      if (kept && replaced?.folder?.path !== kept.path)
        fail(`Another program dropped or replaced ${fullName(name)} meanwhile. Run this again.`);
      // From here on the new folder may be the table's, even if the commit reports a failure.
      unused = undefined;
      superseded = kept ? undefined : replaced;
      return { put: [table] };
    });
  } finally {
    if (unused) await folders.remove(unused);
    host.metastore.noteChange(keyOf(name));
  }
  if (superseded) await host.metastore.removeFiles(superseded);
  return !unused;
}

/** Names for a lasting view's query. It may not use what ends with the session, nor itself. */
function lastingNames(host: CatalogHost, view: QualifiedName): typeof NO_NAMES {
  const refusing = (views: ReadonlyMap<string, View>): Map<string, View> =>
    new Map(
      [...views].map(([key, { name, database }]) => {
        const refuse = (): never =>
          fail(
            "INVALID_TEMP_OBJ_REFERENCE",
            `The view ${fullName(view)} would outlast the temporary view \`${name}\` that it reads. Make both temporary, or neither.`,
          );
        return [key, { name, database, relation: derive(NO_ROWS, refuse) }];
      }),
    );
  const { database, views, globalViews } = host.names;
  return { ...NO_NAMES, database, views: refusing(views), globalViews: refusing(globalViews) };
}

export async function createView(host: CatalogHost, creation: ViewCreation): Promise<void> {
  const { text, ifExists, comment, properties } = creation;
  const name = tableNamed(creation.path, host.names.database);
  checkNewName(name.name);
  const input: Relation = { kind: "scoped", input: parseWhole(text, query), catalog: lastingNames(host, name) };
  const { fields, views } = await host.inspect(input);
  if (views.includes(keyOf(name)) && ifExists === "replace")
    fail("RECURSIVE_VIEW", `The view ${fullName(name)} would refer to itself.`);
  const named = creation.columns ?? fields.map(field => ({ name: field.name }));
  if (named.length !== fields.length)
    fail(`The view names ${named.length} columns, but its query has ${fields.length}.`);
  checkDistinct(named.map(column => column.name));
  const view: ViewEntry = {
    kind: "view",
    ...name,
    columns: plainFields(fields).map((field, i) => ({ ...field, ...named[i] })),
    text,
    textDatabase: host.names.database,
    textColumns: fields.map(field => field.name),
    timeZone: sessionTimeZone(host.settings),
    comment,
    properties,
  };
  await host.metastore.log.commit(entries => {
    requireDatabase(entries, name.database);
    const old = findEntry(entries, name);
    if (old && ifExists === "ignore") return undefined;
    if (old && ifExists === "error") refuseTaken(name, "Drop it, or use OR REPLACE or IF NOT EXISTS.");
    if (old?.kind === "table") refuseTaken(name, "It is a table, which a view cannot replace.");
    return { put: [view] };
  });
  host.metastore.noteChange(keyOf(name));
}
