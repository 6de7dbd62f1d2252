import { badArgument, requireText } from "#driver";
import { fail, sameName } from "#schema";
import type { Properties } from "#tables";
import { definitionOf, writeTable } from "../catalog/contents.ts";
import { createTable } from "../catalog/create.ts";
import { insert } from "../catalog/insert.ts";
import { findEntry, fullName, tableNamed } from "../catalog/names.ts";
import type { Relation } from "../model/relation.ts";
import type { Insertion, TableCreation } from "../model/table-statements.ts";
import { parseExpression } from "../parser/statements.ts";
import { parseName } from "../parser/table-clauses.ts";
import type { WriteMode } from "../sources/contract.ts";
import type { Options } from "../sources/options.ts";
import { formatNamed, sourceFor } from "../sources/registry.ts";
import { Column, type Several } from "./column.ts";
import type { Workspace } from "./workspace.ts";

export const tablePath = (name: string): string[] => parseName(requireText("A table's name", name));

/** A table stores its options as text. */
export const asText = (options: Options): Properties =>
  Object.fromEntries(
    Object.entries(options).flatMap(([name, value]) =>
      value === undefined || value === null ? [] : [[name, String(value)]],
    ),
  );

/** These are about one write, and must not apply to every later one. */
const OF_ONE_WRITE =
  /^(overwriteSchema|mergeSchema|replaceWhere|partitionOverwriteMode|txnAppId|txnVersion|userMetadata)$/i;

function splitOptions(options: Options): Pick<TableCreation, "options" | "writeOptions"> {
  const those = (isOfOneWrite: boolean): Options =>
    Object.fromEntries(Object.entries(options).filter(([name]) => OF_ONE_WRITE.test(name) === isOfOneWrite));
  return { options: asText(those(false)), writeOptions: those(true) };
}

export const insertInto = (workspace: Workspace, path: string[], insertion: Insertion): Promise<void> =>
  workspace.afterCommands(async () => insert(workspace, await workspace.tableAt(path, "an insert"), insertion));

interface Saving {
  rows: Relation;
  mode: WriteMode;
  /** Unset unless the user chose one. */
  format?: string;
  partitionBy: string[];
  options: Options;
}

/** Writes into a table that exists, if the mode is for that. Gives whether it did. */
async function saveIntoExisting(workspace: Workspace, path: string[], saving: Saving): Promise<boolean> {
  const {
    rows,
    mode,
    format,
    partitionBy,
    options: { path: location, ...options },
  } = saving;
  const table = findEntry(await workspace.metastore.log.read(), tableNamed(path, workspace.names.database));
  if (table?.kind !== "table" || (mode !== "append" && mode !== "overwrite")) return false;
  const { isPlainFiles } = await sourceFor(table.format);
  const isElsewhere = location !== undefined && !workspace.metastore.isAt(table, String(location));
  const isOtherFormat = format !== undefined && format !== table.format;
  if (mode === "overwrite" && (isPlainFiles || isElsewhere || isOtherFormat)) return false;
  if (isOtherFormat)
    fail(`${fullName(table)} is a ${table.format} table, so ${format} cannot be added to it. Leave out format().`);
  if (isElsewhere) fail(`${fullName(table)} is not at ${location}. Leave out the option path.`);
  const own = (await definitionOf(workspace, table)).partitionBy;
  if (!isPlainFiles) {
    // Such a format checks the rows against its schema, and may widen it.
    await writeTable(workspace, { ...table, partitionBy: partitionBy.length > 0 ? partitionBy : own }, rows, {
      mode,
      options,
    });
    return true;
  }
  if (partitionBy.length > 0 && !sameName(partitionBy.join("\0"), own.join("\0"))) {
    fail(
      `${fullName(table)} is partitioned by (${own.join(", ")}), not by (${partitionBy.join(", ")}). Leave out partitionBy().`,
    );
  }
  await insert(workspace, table, { rows, overwrites: false, columns: "by-name", needsEveryColumn: true, options });
  return true;
}

export function saveAsTable(workspace: Workspace, path: string[], saving: Saving): Promise<void> {
  const { rows, mode, format, partitionBy } = saving;
  return workspace.afterCommands(async () => {
    if (await saveIntoExisting(workspace, path, saving)) return;
    const ifExists = mode === "overwrite" ? "replace" : mode === "error" ? "error" : "ignore";
    const creation = {
      path,
      ifExists,
      format,
      rows,
      partitionBy,
      properties: {},
      ...splitOptions(saving.options),
    } as const;
    const ifDataExists = mode === "append" || mode === "overwrite" ? mode : undefined;
    // Another program may create the table first.
    if (!(await createTable(workspace, { ...creation, ifDataExists })) && mode === "append") {
      if (!(await saveIntoExisting(workspace, path, saving)))
        fail(`\`${path.join(".")}\` is no table, so rows cannot be added to it.`);
    }
  });
}

/**
 * Creates, replaces or adds to a table. Columns are matched by name.
 * @example await df.writeTo("sales.orders").using("parquet").partitionedBy("day").createOrReplace();
 */
export class DataFrameWriterV2 {
  readonly #workspace: Workspace;
  readonly #rows: Relation;
  readonly #path: string[];
  readonly #properties: Properties = {};
  readonly #options: Options = {};
  #format?: string;
  #partitionBy: string[] = [];

  /** @internal */
  constructor(workspace: Workspace, rows: Relation, table: string) {
    this.#workspace = workspace;
    this.#rows = rows;
    this.#path = tablePath(table);
  }

  /**
   * The format of a new table. By default, parquet.
   * @example df.writeTo("events").using("json")
   */
  using(format: string): this {
    this.#format = formatNamed(format);
    return this;
  }

  /**
   * Sets one option of the format.
   * @example df.writeTo("events").option("compression", "zstd")
   */
  option(name: string, value: unknown): this {
    return this.options({ [requireText("An option's name", name)]: value });
  }

  /**
   * Sets several options.
   * @example df.writeTo("events").using("csv").options({ header: true })
   */
  options(options: object): this {
    Object.assign(this.#options, options);
    return this;
  }

  /**
   * Sets a property of a new table.
   * @example df.writeTo("events").tableProperty("team", "growth")
   */
  tableProperty(name: string, value: string): this {
    this.#properties[requireText("A property's name", name)] = String(value);
    return this;
  }

  /**
   * The columns that a new table is partitioned by.
   * @example df.writeTo("events").partitionedBy("day")
   */
  partitionedBy(...columns: Several<string | Column>): this {
    this.#partitionBy = columns.flat().map(column => {
      if (!(column instanceof Column)) return requireText("partitionedBy's column", column);
      if (column.expression.kind === "column") return column.expression.path.join(".");
      throw badArgument("partitionedBy's column", "a plain column", column);
    });
    return this;
  }

  /**
   * Makes the table, which must not exist.
   * @example await df.writeTo("events").create();
   */
  create(): Promise<void> {
    return this.#create({ ifExists: "error" });
  }

  /**
   * Replaces the table, which must exist.
   * @example await df.writeTo("events").replace();
   */
  replace(): Promise<void> {
    return this.#create({ ifExists: "replace", mustExist: true });
  }

  /**
   * Makes the table, or replaces it.
   * @example await df.writeTo("events").createOrReplace();
   */
  createOrReplace(): Promise<void> {
    return this.#create({ ifExists: "replace" });
  }

  /**
   * Adds the rows.
   * @example await df.writeTo("events").append();
   */
  append(): Promise<void> {
    return this.#insert({ overwrites: false });
  }

  /**
   * Replaces the rows for which a condition holds. In a table of plain files, it may only give partition columns values.
   * @example await df.writeTo("events").overwrite(col("day").eq("2027-01-02"));
   */
  overwrite(condition: Column | string): Promise<void> {
    const expression =
      condition instanceof Column
        ? condition.expression
        : parseExpression(requireText("overwrite's condition", condition));
    return this.#insert({
      overwrites: true,
      replaceWhere: { expression, text: typeof condition === "string" ? condition : undefined },
    });
  }

  /**
   * Replaces the partitions that get rows.
   * @example await df.writeTo("events").overwritePartitions();
   */
  overwritePartitions(): Promise<void> {
    return this.#insert({ overwrites: "partitions" });
  }

  async #create(how: Pick<TableCreation, "ifExists" | "mustExist">): Promise<void> {
    const table = { path: this.#path, rows: this.#rows, format: this.#format, partitionBy: this.#partitionBy };
    const creation = { ...table, ...how, properties: { ...this.#properties }, ...splitOptions(this.#options) };
    await this.#workspace.afterCommands(() => createTable(this.#workspace, creation));
  }

  #insert(how: Pick<Insertion, "overwrites" | "replaceWhere">): Promise<void> {
    return insertInto(this.#workspace, this.#path, {
      ...how,
      rows: this.#rows,
      columns: "by-name",
      options: { ...this.#options },
    });
  }
}
