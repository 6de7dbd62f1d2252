// One change to a table: tasks write new files into a staging folder, the driver moves those of the attempts that won
// into the table under names of their own, and a commit makes them count. Until then no reader knows of them.

import { randomUUID } from "node:crypto";
import { refuseTemporaryFolder } from "#driver";
import type { FieldIds, Filter, ParquetOutput, StagedPart } from "#plan";
import { type DataType, type Field, fail } from "#schema";
import { baseName, childOf, folderName, isWindowsPath, mapConcurrently, nameOnWindows } from "#storage";
import {
  type AddFile,
  COLUMN_ID,
  DELTA_STAGING_PREFIX,
  type DeltaCommit,
  type DeltaDefinition,
  type DeltaSnapshot,
  DeltaTransaction,
  declaredTypeOf,
  liveRowsOf,
  statisticsOf,
  uriOfPath,
} from "#tables";
import { withLengths } from "../../catalog/assignment.ts";
import { alias, call, type Expression, ordinal, STAR } from "../../model/expression.ts";
import { type Relation, select } from "../../model/relation.ts";
import { collect } from "../contract.ts";
import { checked, generatorOf, loosened, type Rule, rulesOf } from "./fitting.ts";
import { currentTransaction } from "./logs.ts";
import { choiceOf, NumberedRows, type TablePlace } from "./scan.ts";

export interface WriteSettings {
  compression?: ParquetOutput["compression"] | "uncompressed";
  maxRecordsPerFile?: number;
  /** Besides the table's own. */
  rules?: Rule[];
  /** Set for rows that the table has already. */
  isUnchecked?: boolean;
}

/** Tells the files that a write has left behind from those of any other kind of table. */
export const OWN_FILE = /^part-[\d_]+-[\da-f-]{36}-d000\./;

const GUESSED_FILE_ROWS = 100_000;

export const rowsIn = (files: AddFile[]): number =>
  files.reduce((sum, file) => sum + (liveRowsOf(file) ?? GUESSED_FILE_ROWS), 0);

function fieldIdsOf(table: DeltaDefinition, type: DataType): FieldIds {
  const part = (name: string, inner: DataType): FieldIds => {
    const inside = fieldIdsOf(table, inner);
    return inside.length > 0 ? [{ name, inside }] : [];
  };
  if (type.kind === "array") return part("element", type.element);
  if (type.kind === "map") return [...part("key", type.key), ...part("value", type.value)];
  return (type.kind === "struct" ? type.fields : []).map((field: Field) => ({
    name: table.physicalName(field),
    id: field.metadata?.[COLUMN_ID] as number,
    inside: fieldIdsOf(table, field.type),
  }));
}

/** The columns as files hold them, from rows that have the table's. A null in a generated column stands for its value. */
function storedRows(table: DeltaDefinition, rows: Relation, rules: Rule[]): Relation {
  const completed = table.fields.map((field, index) => {
    const generator = generatorOf(field);
    const value = generator ? call("coalesce", ordinal(index), generator) : ordinal(index);
    return alias(withLengths(value, { ...field, type: declaredTypeOf(field) }), field.name);
  });
  const stored = table.fields.filter(({ type }) => type.kind !== "null");
  const items = stored.map((field, place) => {
    const own = ordinal(table.fields.indexOf(field));
    const type = loosened(field.type, inner => table.physicalName(inner));
    const value: Expression = { kind: "cast", value: place === 0 ? checked(own, rules) : own, type };
    return alias(value, table.physicalName(field));
  });
  return select(select(rows, completed), items);
}

export class TableEdit {
  readonly place: TablePlace;
  readonly transaction: DeltaTransaction;
  readonly #startMs = Date.now();
  readonly #placed: string[] = [];

  private constructor(place: TablePlace, snapshot: DeltaSnapshot | undefined) {
    this.place = place;
    this.transaction = new DeltaTransaction(place.log, snapshot);
  }

  /** If `work` fails, the table is as it was. A table that is being made has no `snapshot`. */
  static async run<R>(
    place: TablePlace,
    snapshot: DeltaSnapshot | undefined,
    work: (edit: TableEdit) => Promise<R>,
  ): Promise<R> {
    refuseTemporaryFolder(place.log.root);
    const edit = new TableEdit(place, snapshot);
    try {
      return await currentTransaction.run(edit.transaction, () => work(edit));
    } finally {
      if (!edit.transaction.mayHaveCommitted) await edit.#removeFiles();
    }
  }

  /** As the commit will leave it. */
  get table(): DeltaDefinition {
    return this.transaction.table;
  }

  get elapsedMs(): number {
    return Date.now() - this.#startMs;
  }

  /** The table's rows, of which what a query reads becomes a part of the transaction. They may be known to pass `filters`. */
  async allRows(known: Filter[] = []): Promise<NumberedRows> {
    const { transaction, place } = this;
    const { rows } = await transaction.snapshot!.totals();
    return new NumberedRows(place, this.table, rows, filters =>
      transaction.read(choiceOf(place.host, [...filters, ...known])),
    );
  }

  rowsOf(files: AddFile[]): NumberedRows {
    return new NumberedRows(this.place, this.table, rowsIn(files), async () => files);
  }

  /** How many rows the files have. */
  async count(files: AddFile[]): Promise<number> {
    if (files.every(file => liveRowsOf(file) !== undefined)) return rowsIn(files);
    const [[count]] = await collect(
      this.place.host,
      "count rows",
      select(this.rowsOf(files).relation, [call("count", STAR)]),
    );
    return Number(count);
  }

  /** `rows` begin with the table's columns, in its order and its types. */
  async write(label: string, rows: Relation, settings: WriteSettings = {}): Promise<AddFile[]> {
    const { table } = this;
    const { host, log } = this.place;
    if (!settings.isUnchecked) this.transaction.checkAdding();
    const binary = table.partitionFields.find(({ type }) => type.kind === "binary");
    if (binary)
      fail(`hibana cannot write a table that is partitioned by a binary column, as \`${binary.name}\` is. Use hex().`);
    const partitionBy = table.partitionFields.map(field => table.physicalName(field));
    const rules = settings.isUnchecked ? [] : [...rulesOf(table), ...(settings.rules ?? [])];
    const query = await host.lower(storedRows(table, rows, rules), {
      format: "parquet",
      partitionBy,
      hasUtcFolders: true,
    });
    const codec = settings.compression ?? host.settings["spark.sql.parquet.compression.codec"];
    const fields = table.dataFields.filter(({ type }) => type.kind !== "null");
    const format: ParquetOutput = {
      format: "parquet",
      compression: codec === "uncompressed" ? "none" : codec,
      fieldIds: table.mapping === "none" ? undefined : fieldIdsOf(table, { kind: "struct", fields }),
      reportsContents: true,
    };
    const staging = childOf(log.root, DELTA_STAGING_PREFIX + randomUUID());
    const { maxRecordsPerFile = host.settings["spark.sql.files.maxRecordsPerFile"] } = settings;
    await log.files.makeFolder(staging);
    try {
      const parts = await host.execution.writeParts(label, query, { format, staging, maxRecordsPerFile, partitionBy });
      const filled = parts.filter(({ contents }) => contents!.rows > 0);
      return await mapConcurrently(filled, part => this.#place(staging, part, partitionBy));
    } finally {
      // A task that lost may still be writing there. VACUUM finds what stays.
      await log.files.remove({ kind: "folder", path: staging }).catch(() => {});
    }
  }

  /** As in Delta, a change that changes nothing makes no version. */
  async commit(change: DeltaCommit): Promise<void> {
    const { transaction, place } = this;
    if (!change.added?.length && !change.removed?.length && !transaction.changesTable) return;
    const userMetadata = change.userMetadata ?? place.host.settings["spark.databricks.delta.commitInfo.userMetadata"];
    const version = await transaction.commit({ ...change, userMetadata });
    place.host.metastore.noteChange(place.log.root);
    if (version === undefined) return;
    await transaction.tidyUp(version).catch(error => {
      const warning = `Version ${version} of ${place.log.root} is committed, but has no checkpoint: ${error.message}`;
      place.host.context.application.log.write("WARN", warning);
    });
  }

  async #place(
    staging: string,
    { staged, name, bytes, contents }: StagedPart,
    partitionBy: string[],
  ): Promise<AddFile> {
    const { files, root } = this.place.log;
    const values = partitionBy.map((column, index) => [column, contents!.keys[index] || null] as const);
    const folders = values.map(([column, value]) => folderName(column, value));
    const ownName = baseName(name).replace(".", `-${randomUUID()}-d000.`);
    const relative = [...(isWindowsPath(root) ? folders.map(nameOnWindows) : folders), ownName].join("/");
    const path = childOf(root, relative);
    this.#placed.push(path);
    await files.move(childOf(staging, staged), path);
    await files.flush(path);
    return {
      path: uriOfPath(relative),
      partitionValues: Object.fromEntries(values),
      size: bytes,
      modificationTime: Date.now(),
      dataChange: true,
      stats: statisticsOf(this.table, contents!),
    };
  }

  /** The error that ended the change matters more than a failure here. */
  async #removeFiles(): Promise<void> {
    await mapConcurrently(this.#placed, path => this.place.log.files.remove({ kind: "file", path })).catch(() => {});
  }
}
