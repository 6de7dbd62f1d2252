// What the catalog asks of a Delta table: CREATE TABLE, REPLACE TABLE, ALTER TABLE and its definition.

import { type Field, fail, holdsType, isSized, sameName, sameType, structOf, typeName } from "#schema";
import {
  bytesOf,
  CONSTRAINT_PREFIX,
  checkedProperties,
  type DefinitionChange,
  DeltaDefinition,
  declaredTypeOf,
  LASTING_PROPERTY,
  SIZED_TYPE,
  type TableColumn,
} from "#tables";
import { childrenOf, type Expression, isNull, not, ordinal } from "../../model/expression.ts";
import type { Relation } from "../../model/relation.ts";
import type { ColumnChange, TableChange } from "../../model/table-statements.ts";
import type { Creating, SourceHost, TableDefinition, TableLocation } from "../contract.ts";
import { requireOfAllRows } from "./constraints.ts";
import { rowsIn, TableEdit } from "./edit.ts";
import { DEFAULT_NOTE, rulesOf } from "./fitting.ts";
import { logAt } from "./logs.ts";
import { byName, readOptions, refuseForeignFiles } from "./save.ts";

/** An undefined note is not kept. */
const deltaFieldOf = ({ name, type, nullable, comment, default: given }: TableColumn): Field => ({
  name,
  type: type.kind === "null" ? { kind: "string" } : type,
  nullable,
  metadata: { comment, [DEFAULT_NOTE]: given },
});

export async function describeTable(host: SourceHost, { path }: TableLocation): Promise<Partial<TableDefinition>> {
  const { fields, metadata } = (await (await logAt(host, path!)).latest()).table;
  const columns = fields.map(field => ({
    name: field.name,
    type: declaredTypeOf(field),
    nullable: field.nullable,
    comment: field.metadata?.comment as string | undefined,
    default: field.metadata?.[DEFAULT_NOTE] as string | undefined,
  }));
  return {
    columns,
    partitionBy: metadata.partitionColumns,
    comment: metadata.description,
    properties: metadata.configuration,
  };
}

/** A table at the LOCATION is taken as it is, so the statement must say nothing else of it. */
function checkAlike(
  found: DeltaDefinition,
  { fields, metadata }: DeltaDefinition,
  given: Record<string, string>,
  root: string,
): void {
  const [own, wanted] = [found.fields, fields].map(each => typeName(structOf(each)));
  const { partitionColumns, configuration } = found.metadata;
  const cure = "Leave out the columns, PARTITIONED BY and TBLPROPERTIES, or use CREATE OR REPLACE TABLE.";
  if (!sameName(own, wanted)) fail(`The Delta table at ${root} has the schema ${own}, not ${wanted}. ${cure}`);
  if (!sameName(partitionColumns.join(), metadata.partitionColumns.join()))
    fail(`The Delta table at ${root} is partitioned by (${partitionColumns.join(", ")}). ${cure}`);
  const other = Object.keys(given).find(key => configuration[key] !== given[key]);
  if (other) fail(`The Delta table at ${root} has another value for ${other}. ${cure}`);
}

export async function createTable(
  host: SourceHost,
  wanted: TableDefinition,
  rows: Relation | undefined,
  { ifExists, options: ofWrite }: Creating,
): Promise<void> {
  const replaces = ifExists === "replace";
  const log = await logAt(host, wanted.path!);
  const options = readOptions(host, {
    options: { ...wanted.options, ...ofWrite },
    mode: replaces ? "overwrite" : "error",
  });
  if (options.replaceWhere !== undefined && (await log.exists()))
    fail("A table that is replaced keeps no rows. Leave out replaceWhere.");
  const snapshot = await log.find();
  if (snapshot && ifExists === "ignore") return;
  const given = { ...options.properties, ...checkedProperties(wanted.properties) };
  // Old versions' files still need the mapping, and the log its times.
  const lasting = Object.entries(snapshot?.table.metadata.configuration ?? {}).filter(
    ([key]) => LASTING_PROPERTY.test(key) || key === "delta.columnMapping.mode",
  );
  const change: DefinitionChange = {
    fields: wanted.columns.map(deltaFieldOf),
    partitionBy: wanted.partitionBy,
    properties: { ...Object.fromEntries(lasting), ...given },
    description: wanted.comment ?? null,
  };
  const table = DeltaDefinition.of(change, snapshot?.table);
  if (snapshot && !replaces) {
    if (rows || ifExists === "error")
      fail(`There is already a Delta table at ${log.root}. Use CREATE OR REPLACE TABLE, or another LOCATION.`);
    return checkAlike(snapshot.table, table, given, log.root);
  }
  if (!snapshot) await refuseForeignFiles(log);
  await TableEdit.run({ host, log }, snapshot, async edit => {
    if (options.appId !== undefined && !edit.transaction.claimBatch(options.appId, options.appVersion!)) return;
    edit.transaction.define(table);
    const added = rows
      ? await edit.write("create table", byName(table, rows, (await host.lower(rows)).fields), options)
      : [];
    const { partitionColumns: partitionBy, description, configuration: properties } = table.metadata;
    await edit.commit({
      operation: `${snapshot ? "CREATE OR REPLACE" : "CREATE"} TABLE${rows ? " AS SELECT" : ""}`,
      parameters: { partitionBy, description, properties },
      metrics: rows && { numFiles: added.length, numOutputRows: rowsIn(added), numOutputBytes: bytesOf(added) },
      added,
      removed: snapshot && (await edit.transaction.read()),
      userMetadata: options.userMetadata,
    });
  });
}

const mentions = (expression: Expression, name: string): boolean =>
  (expression.kind === "column" && sameName(expression.path[0], name)) ||
  childrenOf(expression).some(each => mentions(each, name));

/** A column that is to be dropped or renamed. Files know it by its name, unless columns are mapped. */
function freeField(table: DeltaDefinition, name: string): Field {
  const field = table.field(name);
  if (table.mapping === "none")
    fail("To drop or rename a Delta table's column, first SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name').");
  if (rulesOf(table).some(({ test }) => mentions(test, field.name)))
    fail(`A constraint or a generated column of the Delta table uses \`${field.name}\`. Drop that first.`);
  return field;
}

async function changedField(edit: TableEdit, field: Field, change: ColumnChange): Promise<Field> {
  const { name } = field;
  const { type = declaredTypeOf(field), nullable = field.nullable, comment = field.metadata?.comment } = change;
  if (change.type && (!sameType(type, field.type) || holdsType(type, isSized)))
    fail(
      `The files hold \`${name}\` as ${typeName(field.type)}, so its type cannot change. Overwrite the table, with the option overwriteSchema.`,
    );
  if (field.nullable && !nullable)
    await requireOfAllRows(edit, not(isNull(ordinal(edit.table.fields.indexOf(field)))), `NOT NULL of \`${name}\``);
  const given = change.default === undefined ? field.metadata?.[DEFAULT_NOTE] : (change.default ?? undefined);
  const sizes = change.type ? { [SIZED_TYPE]: undefined } : {};
  return { ...field, nullable, metadata: { ...field.metadata, ...sizes, comment, [DEFAULT_NOTE]: given } };
}

/** What the table becomes, and the operation and parameters that its history shows. */
async function altered(
  edit: TableEdit,
  change: TableChange,
): Promise<[DefinitionChange, string, Record<string, unknown>]> {
  const { table } = edit;
  const { fields, metadata } = table;
  const replacing = (old: Field, fresh: Field): Field[] => fields.with(fields.indexOf(old), fresh);
  switch (change.kind) {
    case "add-columns": {
      const needsValue = change.columns.find(column => !column.nullable || column.default !== undefined);
      if (needsValue)
        fail(
          `Old rows have no value for \`${needsValue.name}\`. Add it without DEFAULT or NOT NULL, and then alter it.`,
        );
      return [
        { fields: [...fields, ...change.columns.map(deltaFieldOf)] },
        "ADD COLUMNS",
        { columns: change.columns.map(({ name }) => name) },
      ];
    }
    case "drop-columns": {
      const names = change.names.filter(name => !change.ifExists || fields.some(field => sameName(field.name, name)));
      const dropped = names.map(name => freeField(table, name));
      if (dropped.some(field => table.partitionFields.includes(field)))
        fail("A partition column cannot be dropped. Replace the table.");
      return [{ fields: fields.filter(field => !dropped.includes(field)) }, "DROP COLUMNS", { columns: names }];
    }
    case "rename-column": {
      const old = freeField(table, change.name);
      const partitionBy = table.partitionFields.map(field => (field === old ? change.to : field.name));
      return [
        { fields: replacing(old, { ...old, name: change.to }), partitionBy },
        "RENAME COLUMN",
        { oldColumnPath: old.name, newColumnPath: change.to },
      ];
    }
    case "change-column": {
      const old = table.field(change.name);
      return [
        { fields: replacing(old, await changedField(edit, old, change.change)) },
        "CHANGE COLUMN",
        { column: old.name },
      ];
    }
    case "set-properties": {
      const { comment, ...properties } = checkedProperties(change.properties);
      return [
        { properties: { ...metadata.configuration, ...properties }, description: comment },
        "SET TBLPROPERTIES",
        { properties },
      ];
    }
    case "unset-properties": {
      const keys = change.keys.map(key => key.toLowerCase());
      if (keys.some(key => key.startsWith(CONSTRAINT_PREFIX)))
        fail("A constraint is removed with ALTER TABLE … DROP CONSTRAINT.");
      const isUnset = (key: string): boolean =>
        key.startsWith("delta.") ? keys.includes(key.toLowerCase()) : change.keys.includes(key);
      const properties = Object.fromEntries(Object.entries(metadata.configuration).filter(([key]) => !isUnset(key)));
      return [
        { properties, description: keys.includes("comment") ? null : undefined },
        "UNSET TBLPROPERTIES",
        { properties: change.keys },
      ];
    }
    case "set-comment":
      return [
        { description: change.comment ?? null },
        "SET TBLPROPERTIES",
        { properties: { comment: change.comment } },
      ];
  }
}

export async function alterTable(host: SourceHost, { path }: TableLocation, change: TableChange): Promise<void> {
  const log = await logAt(host, path!);
  await TableEdit.run({ host, log }, await log.latest(), async edit => {
    const [after, operation, parameters] = await altered(edit, change);
    edit.transaction.define(DeltaDefinition.of(after, edit.table));
    await edit.commit({ operation, parameters });
  });
}
