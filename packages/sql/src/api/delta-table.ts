import { badArgument, pathText, requireInteger, requireNonNegative, requireText } from "#driver";
import { Deferred } from "../model/deferred.ts";
import { type DeltaOperation, deltaAt, folderToConvert } from "../model/delta-statements.ts";
import { type Expression, literal, reference } from "../model/expression.ts";
import { derive, NO_ROWS } from "../model/relation.ts";
import type { Several } from "./column.ts";
import { type Condition, changeOf, conditionOf, DeltaMergeBuilder, type NewValues } from "./delta-merge-builder.ts";
import { deltaPathOf, loadDelta, performOnDelta } from "./delta-statements.ts";
import { DataFrame } from "./frame/data-frame.ts";
import { StructType } from "./schema.ts";
import { SqlContext } from "./sql-context.ts";
import type { Workspace } from "./workspace.ts";

type Perform = (operation: DeltaOperation) => Promise<DataFrame>;

function workspaceOf(method: string, spark: SqlContext): Workspace {
  if (spark instanceof SqlContext) return spark.workspace;
  throw badArgument(`DeltaTable.${method}'s first argument`, "a SparkSession", spark);
}

function pathOfName(method: string, name: string): string[] {
  const named = reference(requireText(`DeltaTable.${method}'s name`, name));
  if (named.kind === "column") return named.path;
  throw badArgument(`DeltaTable.${method}'s name`, "that of a table", name);
}

/**
 * Chooses how `optimize` writes files again.
 * @example await table.optimize().where("day = '2027-01-01'").executeCompaction();
 */
export class DeltaOptimizeBuilder {
  readonly #perform: Perform;
  readonly #condition?: Expression;

  /** @internal */
  constructor(perform: Perform, condition?: Expression) {
    this.#perform = perform;
    this.#condition = condition;
  }

  /**
   * Keeps to the partitions that pass a condition.
   * @example table.optimize().where("day >= '2027-01-01'")
   */
  where(partitionFilter: Condition): DeltaOptimizeBuilder {
    return new DeltaOptimizeBuilder(this.#perform, conditionOf("where", partitionFilter));
  }

  /**
   * Writes each partition's small files as large ones.
   * @example await table.optimize().executeCompaction();
   */
  executeCompaction(): Promise<DataFrame> {
    return this.executeZOrderBy();
  }

  /**
   * Writes each partition again so that close values of these columns share a file, and queries skip the other files.
   * @example await table.optimize().executeZOrderBy("customer");
   */
  async executeZOrderBy(...columns: Several<string>): Promise<DataFrame> {
    const zOrderBy = columns.flat().map(name => requireText("executeZOrderBy's column", name));
    return this.#perform({ kind: "optimize", condition: this.#condition, zOrderBy });
  }
}

/**
 * Changes a Delta Lake table, and looks after it. Each change is one commit. Nothing is read until a method needs it.
 * @example await DeltaTable.forPath(spark, "orders").delete("status = 'cancelled'");
 */
export class DeltaTable {
  readonly #workspace: Workspace;
  readonly #table: string[];
  readonly #alias?: string;

  private constructor(workspace: Workspace, table: string[], alias?: string) {
    this.#workspace = workspace;
    this.#table = table;
    this.#alias = alias;
  }

  /**
   * The table in a folder.
   * @example DeltaTable.forPath(spark, "s3://lake/orders")
   */
  static forPath(spark: SqlContext, path: string | URL): DeltaTable {
    return new DeltaTable(workspaceOf("forPath", spark), deltaAt(pathText("DeltaTable.forPath", path)));
  }

  /**
   * A table of the catalog.
   * @example DeltaTable.forName(spark, "sales.orders")
   */
  static forName(spark: SqlContext, name: string): DeltaTable {
    const table = pathOfName("forName", name);
    return new DeltaTable(workspaceOf("forName", spark), table, table.at(-1));
  }

  /**
   * Whether a folder holds a Delta table.
   * @example if (await DeltaTable.isDeltaTable(spark, "orders")) console.log("found");
   */
  static isDeltaTable(spark: SqlContext, path: string | URL): Promise<boolean> {
    const workspace = workspaceOf("isDeltaTable", spark);
    return workspace.ask(async () => (await (await loadDelta()).logAt(workspace, path)).exists());
  }

  /**
   * Makes a Delta table of a folder of Parquet files, in place.
   * @example await DeltaTable.convertToDelta(spark, "parquet.`orders`", "day date");
   */
  static async convertToDelta(
    spark: SqlContext,
    identifier: string,
    partitionSchema?: string | StructType,
  ): Promise<DeltaTable> {
    const path = folderToConvert(pathOfName("convertToDelta", identifier));
    if (path === undefined)
      throw badArgument("DeltaTable.convertToDelta's identifier", "written as parquet.`path`", identifier);
    const table = DeltaTable.forPath(spark, path);
    const partitionFields = partitionSchema ? StructType.fieldsOf("convertToDelta", partitionSchema) : undefined;
    await table.#perform({ kind: "convert", partitionFields });
    return table;
  }

  /**
   * The same table, with a name by which conditions can tell its columns from a source's.
   * @example table.alias("t")
   */
  alias(name: string): DeltaTable {
    return new DeltaTable(this.#workspace, this.#table, requireText("alias's name", name));
  }

  /**
   * The same as `alias`.
   * @example table.as("t")
   */
  as(name: string): DeltaTable {
    return this.alias(name);
  }

  /**
   * Its rows. Each action reads the latest version.
   * @example await table.toDF().show();
   */
  toDF(): DataFrame {
    const workspace = this.#workspace;
    const source = new Deferred(async () =>
      workspace.openPath("delta", (await deltaPathOf(workspace, this.#table)).path),
    );
    return new DataFrame(workspace, { kind: "alias", input: { kind: "source", source }, name: this.#alias });
  }

  /**
   * Deletes the rows that pass a condition, or all.
   * @example await table.delete("day < '2020-01-01'");
   */
  async delete(condition?: Condition): Promise<void> {
    await this.#perform({ kind: "delete", condition: conditionOf("delete", condition) });
  }

  /**
   * Sets columns of the rows that pass a condition, or of all.
   * @example await table.update("status = 'new'", { status: "'open'", tries: "tries + 1" });
   */
  async update(conditionOrSet: Condition | NewValues | null, set?: NewValues): Promise<void> {
    await this.#perform({ kind: "update", ...changeOf("update", conditionOrSet, set) });
  }

  /**
   * Begins a merge, or upsert, of a DataFrame's rows into the table. `condition` says which rows are partners.
   * @example table.as("t").merge(news.alias("s"), "t.id = s.id")
   */
  merge(source: DataFrame, condition: Condition): DeltaMergeBuilder {
    if (!(source instanceof DataFrame)) throw badArgument("merge's source", "a DataFrame", source);
    const on = conditionOf("merge", condition);
    if (!on) throw badArgument("merge's condition", 'such as "t.id = s.id"', condition);
    return new DeltaMergeBuilder(
      {
        source: source.relation,
        condition: on,
        matched: [],
        notMatched: [],
        notMatchedBySource: [],
        evolvesSchema: false,
      },
      merge => this.#perform({ kind: "merge", merge }),
    );
  }

  /**
   * Its commits, newest first.
   * @example await table.history(10).select("version", "operation").show();
   */
  history(limit?: number): DataFrame {
    return this.#lazily({
      kind: "history",
      limit: limit === undefined ? undefined : requireInteger("history's limit", limit, 0),
    });
  }

  /**
   * One row, with its size, partitioning, properties and protocol.
   * @example await table.detail().show();
   */
  detail(): DataFrame {
    return this.#lazily({ kind: "detail" });
  }

  /**
   * Makes a new version that is the same as an old one.
   * @example await table.restoreToVersion(3);
   */
  restoreToVersion(version: number): Promise<DataFrame> {
    return this.#perform({ kind: "restore", asOf: { version } });
  }

  /**
   * Makes a new version that is the same as the table was at a time.
   * @example await table.restoreToTimestamp("2027-01-31 18:00:00");
   */
  restoreToTimestamp(timestamp: string | Date): Promise<DataFrame> {
    return this.#perform({ kind: "restore", asOf: { timestamp: literal(timestamp) } });
  }

  /**
   * Begins to write its files again, so that queries run faster. Its rows stay the same.
   * @example await table.optimize().executeCompaction();
   */
  optimize(): DeltaOptimizeBuilder {
    return new DeltaOptimizeBuilder(operation => this.#perform(operation));
  }

  /**
   * Deletes the files that no version of the last `retentionHours` needs: by default, of the last week.
   * @example await table.vacuum();
   */
  async vacuum(retentionHours?: number): Promise<DataFrame> {
    const hours =
      retentionHours === undefined ? undefined : requireNonNegative("vacuum's retentionHours", retentionHours);
    return this.#perform({ kind: "vacuum", hours, isDryRun: false });
  }

  async #perform(operation: DeltaOperation): Promise<DataFrame> {
    const workspace = this.#workspace;
    const statement = { table: this.#table, alias: this.#alias, operation };
    return new DataFrame(workspace, await workspace.afterCommands(() => performOnDelta(workspace, statement)));
  }

  #lazily(operation: DeltaOperation): DataFrame {
    const answer = new Deferred(() => this.#perform(operation));
    return new DataFrame(
      this.#workspace,
      derive(NO_ROWS, () => answer.now().relation),
    );
  }
}
