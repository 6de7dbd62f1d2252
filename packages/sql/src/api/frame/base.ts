import { crc32 } from "node:zlib";
import { HibanaError } from "#base";
import { DRIVER_ONLY } from "#closures";
import { badArgument, type RDD, requireBoolean, requireInteger, requireText, StorageLevel } from "#driver";
import { CallSite } from "../../errors.ts";
import { Deferred } from "../../model/deferred.ts";
import { call, literal, reference, STAR } from "../../model/expression.ts";
import { type Relation, select } from "../../model/relation.ts";
import { collect } from "../../sources/contract.ts";
import { Column } from "../column.ts";
import { StructType } from "../schema.ts";
import { showText } from "../show.ts";
import type { SqlContext } from "../sql-context.ts";
import { DataFrameWriterV2 } from "../table-writer.ts";
import type { Workspace } from "../workspace.ts";
import { DataFrameWriter } from "../writer.ts";
import type { DataFrame } from "./data-frame.ts";

/** A plain object with a property for each column. An action takes a narrower type: `collect<Order>()`. */
// biome-ignore lint/suspicious/noExplicitAny: the columns' types are not known to the compiler
export type Row = Record<string, any>;

/** The session that each workspace is of. */
export const sessions: WeakMap<Workspace, SqlContext> = new WeakMap();

const DEFAULT_TRUNCATION = 20;
const EXPLAIN_MODES = ["simple", "extended", "codegen", "cost", "formatted", "analyze"] as const;

/** The first link of the chain of classes that make up `DataFrame`: what one is, and its actions. */
export abstract class FrameBase {
  /** @internal */
  readonly workspace: Workspace;
  /** @internal */
  readonly relation: Relation;
  #rdd?: RDD<Row>;

  /** @internal */
  constructor(workspace: Workspace, relation: Relation) {
    this.workspace = workspace;
    this.relation = relation;
  }

  /**
   * The rows as an RDD of plain objects. Nothing runs until it is used.
   * @example df.rdd.map(row => row.name)
   */
  get rdd(): RDD<Row> {
    return (this.#rdd ??= this.workspace.execution.toRdd(() => this.workspace.lower(this.relation)));
  }

  /**
   * The session that made this DataFrame.
   * @example df.sparkSession.range(3)
   */
  get sparkSession(): SqlContext {
    return sessions.get(this.workspace)!;
  }

  /**
   * Saves the rows as files.
   * @example await df.write.mode("overwrite").partitionBy("day").parquet("out");
   */
  get write(): DataFrameWriter {
    return new DataFrameWriter(this.workspace, this.relation);
  }

  /**
   * This DataFrame's own column, which tells it from one of the same name in a join.
   * @example staff.join(depts, staff.col("dept").eq(depts.col("dept")))
   */
  col(name: string): Column {
    return new Column(reference(requireText("col's name", name), this.relation));
  }

  /**
   * A hidden column, which for files is `_metadata`.
   * @example df.select(df.metadataColumn("_metadata").getField("file_name"))
   */
  metadataColumn(name: string): Column {
    return new Column(reference(requireText("metadataColumn's name", name)));
  }

  /**
   * The columns whose whole names match a regular expression, in any case. As in Spark, it stands between backticks.
   * @example df.select(df.colRegex("`sales_.*`"))
   */
  colRegex(name: string): Column {
    const [, table, pattern] = /^(?:([^`]+)\.)?`(.+)`$/s.exec(requireText("colRegex's pattern", name)) ?? [];
    return pattern ? new Column({ kind: "star", path: table ? [table] : [], pattern }) : this.col(name);
  }

  /**
   * The columns and their types. Finding them may read files or some records.
   * @example (await df.schema()).fields[0] // { name: "id", dataType: "int", nullable: true }
   */
  async schema(): Promise<StructType> {
    return StructType.of((await this.workspace.lower(this.relation)).fields);
  }

  /**
   * The names of the columns.
   * @example await df.columns() // ["id", "name"]
   */
  async columns(): Promise<string[]> {
    return (await this.schema()).names;
  }

  /**
   * The name and type of each column.
   * @example await df.dtypes() // [["id", "int"], ["name", "string"]]
   */
  async dtypes(): Promise<[string, string][]> {
    return (await this.schema()).fields.map(({ name, dataType }) => [name, dataType]);
  }

  /**
   * Prints the columns as a tree, down to `levels` of nesting.
   * @example await df.printSchema();
   */
  async printSchema(levels?: number): Promise<void> {
    print((await this.schema()).treeString(levels));
  }

  /**
   * Whether two DataFrames are known to give the same rows, whatever their columns are called.
   * @example await df.select("id").sameSemantics(df.select(F.col("id").alias("key"))) // true
   */
  async sameSemantics(other: DataFrame): Promise<boolean> {
    const theirs = await this.workspace.lower(this.relationOf("sameSemantics", other));
    return (await this.workspace.lower(this.relation)).sql === theirs.sql;
  }

  /**
   * A number that is the same for DataFrames with the same semantics.
   * @example await df.semanticHash()
   */
  async semanticHash(): Promise<number> {
    return crc32((await this.workspace.lower(this.relation)).sql) | 0;
  }

  /**
   * Always false: even a DataFrame of local rows is computed by tasks.
   * @example df.isLocal() // false
   */
  isLocal(): boolean {
    return false;
  }

  /**
   * Always false.
   * @example df.isStreaming // false
   */
  get isStreaming(): boolean {
    return false;
  }

  /**
   * Prints the stages that would run, without running them. With "analyze" it runs them, and prints the rows, bytes
   * and time of each step. PySpark's other modes all print the same.
   * @example await df.explain();
   * @example await df.explain("analyze");
   */
  async explain(mode: boolean | (typeof EXPLAIN_MODES)[number] = "simple"): Promise<void> {
    if (typeof mode !== "boolean" && !EXPLAIN_MODES.includes(mode))
      throw badArgument("explain's mode", `one of ${EXPLAIN_MODES.join(", ")}`, mode);
    const { execution } = this.workspace;
    const query = await this.workspace.lower(this.relation);
    print(await (mode === "analyze" ? execution.analyze(query) : execution.explain(query)));
  }

  /**
   * Prints the first rows as a table. `truncate` is the longest cell, or false for no limit.
   * @example await df.show(5, false);
   * @example await df.show(false);
   */
  async show(rows: number | boolean = 20, truncate: boolean | number = true, vertical = false): Promise<void> {
    if (typeof rows === "boolean") return this.show(undefined, rows, vertical);
    const width = requireInteger("show's truncate", truncate === true ? DEFAULT_TRUNCATION : Number(truncate), 0);
    const { names, cells } = await this.shownCells(rows);
    print(showText(names, cells, rows, { truncate: width, vertical }));
  }

  /**
   * Every row, brought to the driver.
   * @example await df.collect() // [{ id: 1, name: "Ines" }]
   */
  collect<R = Row>(): Promise<R[]> {
    return this.#rows("collect", this.relation);
  }

  /**
   * The rows, fetched a partition at a time.
   * @example for await (const row of df.toLocalIterator()) console.log(row);
   */
  async *toLocalIterator<R = Row>(): AsyncGenerator<R, void> {
    yield* this.workspace.execution.iterate<R>("toLocalIterator", await this.workspace.lower(this.relation));
  }

  /**
   * The first rows.
   * @example await df.take(3)
   */
  async take<R = Row>(count: number): Promise<R[]> {
    return this.#rows("take", this.limited("take", count));
  }

  /**
   * The first row, or null if there is none.
   * @example await df.first()
   */
  async first<R = Row>(): Promise<R | null> {
    return (await this.#rows<R>("first", this.limited("first", 1)))[0] ?? null;
  }

  /**
   * `first`, or with a count, `take`.
   * @example await df.head(3)
   */
  head<R = Row>(): Promise<R | null>;
  head<R = Row>(count: number): Promise<R[]>;
  head(count?: number): Promise<unknown> {
    return count === undefined ? this.first() : this.take(count);
  }

  /**
   * The last rows. Every partition is computed.
   * @example await df.tail(3)
   */
  async tail<R = Row>(count: number): Promise<R[]> {
    if (requireInteger("tail's count", count, 0) === 0) return [];
    const lastOf = (rows: Iterable<Row>): Row[] => {
      const kept: Row[] = [];
      for (const row of rows) if (kept.push(row) > 2 * count) kept.splice(0, count);
      return kept.slice(-count);
    };
    return lastOf(await this.rdd.mapPartitions(lastOf).collect()) as R[];
  }

  /**
   * The number of rows.
   * @example await df.count()
   */
  count(): Promise<number> {
    return this.onlyValue("count", select(this.relation, [call("count", STAR)]));
  }

  /**
   * Whether there are no rows.
   * @example await df.filter("pay < 0").isEmpty()
   */
  async isEmpty(): Promise<boolean> {
    return (await this.#rows("isEmpty", select(this.limited("isEmpty", 1), [literal(1)]))).length === 0;
  }

  /**
   * Calls a function on each row, in tasks.
   * @example await df.foreach(row => total.add(row.pay));
   */
  foreach(f: (row: Row) => unknown): Promise<void> {
    return this.rdd.foreach(f);
  }

  /**
   * Calls a function on the rows of each partition, in tasks.
   * @example await df.foreachPartition(async rows => insertAll(await db.get(), rows));
   */
  foreachPartition(f: (rows: Iterable<Row>) => unknown): Promise<void> {
    return this.rdd.foreachPartition(f);
  }

  /**
   * Keeps the rows on the executors once they are computed, for this DataFrame and those made from it.
   * @example df.persist(StorageLevel.DISK_ONLY)
   */
  persist(level: StorageLevel = StorageLevel.MEMORY_AND_DISK_DESER): this {
    if (!(level instanceof StorageLevel)) throw badArgument("persist's level", "such as StorageLevel.DISK_ONLY", level);
    this.workspace.persist(this.relation, level);
    return this;
  }

  /**
   * `persist` in memory, and on disk past it.
   * @example const clean = df.dropna().cache();
   */
  cache(): this {
    return this.persist();
  }

  /**
   * Drops what `persist` kept.
   * @example df.unpersist();
   */
  unpersist(): this {
    this.workspace.unpersist(this.relation);
    return this;
  }

  /**
   * The level that `persist` set, or `StorageLevel.NONE`.
   * @example df.cache().storageLevel.useDisk // true
   */
  get storageLevel(): StorageLevel {
    return this.workspace.caches.get(this.relation)?.level ?? StorageLevel.NONE;
  }

  /**
   * Whether `persist` or `cache` is in force.
   * @example df.cache().is_cached // true
   */
  get is_cached(): boolean {
    return this.storageLevel !== StorageLevel.NONE;
  }

  /**
   * Saves the rows under the checkpoint directory, and gives a DataFrame that has forgotten how they were made.
   * With `false`, the first action on that DataFrame saves them.
   * @example sc.setCheckpointDir("checkpoints"); const saved = await df.checkpoint();
   */
  checkpoint(eager?: true): Promise<DataFrame>;
  checkpoint(eager: false): DataFrame;
  checkpoint(eager = true): DataFrame | Promise<DataFrame> {
    const directory = this.workspace.context.application.checkpointDirectory;
    if (directory === null) throw new HibanaError("checkpoint() needs a folder. Call sc.setCheckpointDir(path) first.");
    return this.#checkpointed("checkpoint", eager, directory);
  }

  /**
   * Like `checkpoint`, but keeps the rows on the executors. It is faster, but losing an executor loses them for good.
   * @example const kept = await df.localCheckpoint();
   */
  localCheckpoint(eager?: true): Promise<DataFrame>;
  localCheckpoint(eager: false): DataFrame;
  localCheckpoint(eager = true): DataFrame | Promise<DataFrame> {
    return this.#checkpointed("localCheckpoint", eager);
  }

  /**
   * The URLs of the files that the rows come from, before any filter.
   * @example await df.inputFiles() // ["file:///data/orders/part-00000.snappy.parquet"]
   */
  async inputFiles(): Promise<string[]> {
    return this.workspace.execution.inputFiles(await this.workspace.lower(this.relation));
  }

  /**
   * Names this DataFrame for SQL, until the session ends.
   * @example df.createOrReplaceTempView("staff");
   */
  createOrReplaceTempView(name: string): void {
    this.workspace.createView(requireText("A view's name", name), this.relation, true);
  }

  /**
   * As `createOrReplaceTempView`, but a name that is taken is an error.
   * @example df.createTempView("staff");
   */
  createTempView(name: string): void {
    this.workspace.createView(requireText("A view's name", name), this.relation, false);
  }

  /**
   * Names this DataFrame `global_temp.name` for every session, until the application ends.
   * @example df.createOrReplaceGlobalTempView("staff");
   */
  createOrReplaceGlobalTempView(name: string): void {
    this.workspace.createView(requireText("A view's name", name), this.relation, true, { isGlobal: true });
  }

  /**
   * As `createOrReplaceGlobalTempView`, but a name that is taken is an error.
   * @example df.createGlobalTempView("staff");
   */
  createGlobalTempView(name: string): void {
    this.workspace.createView(requireText("A view's name", name), this.relation, false, { isGlobal: true });
  }

  /**
   * Creates, replaces or adds to a table.
   * @example await df.writeTo("sales.orders").append();
   */
  writeTo(table: string): DataFrameWriterV2 {
    return new DataFrameWriterV2(this.workspace, this.relation, table);
  }

  /** @internal */
  [Symbol.for("nodejs.util.inspect.custom")](): string {
    return "DataFrame (use await df.show() to see its rows)";
  }

  /** @internal */
  get [DRIVER_ONLY](): string {
    return "A DataFrame works only on the driver, not inside a task. Join it, or collect() it and broadcast the rows.";
  }

  /** @internal The DataFrame that `method` makes. An error in its step will say where the method was called. */
  step(method: string, relation: Relation): DataFrame {
    const make = this.constructor as typeof DataFrame;
    return new make(this.workspace, { ...relation, at: new CallSite(method) });
  }

  /** @internal The first rows as text, and one more if there is one. */
  async shownCells(rows: number): Promise<{ names: string[]; cells: (string | null)[][] }> {
    const first = this.limited("show", requireInteger("show's count", rows, 0) + 1);
    const query = await this.workspace.lower(first, "display");
    const cells = await this.workspace.execution.collect<(string | null)[]>("show", query, "array");
    return { names: query.fields.map(({ name }) => name), cells };
  }

  /** @internal The value of a relation of one row and one column. */
  async onlyValue<T>(label: string, relation: Relation): Promise<T> {
    return (await collect<T[]>(this.workspace, label, relation))[0][0];
  }

  /** @internal The relation of a value that was given to `method` as a DataFrame of this session. */
  protected relationOf(method: string, other: DataFrame): Relation {
    if (!(other instanceof FrameBase)) throw badArgument(`${method}'s argument`, "a DataFrame", other);
    if (other.workspace.context === this.workspace.context) return other.relation;
    throw new HibanaError(`${method} was given a DataFrame of another session. Create it again with this one.`);
  }

  /** @internal */
  protected limited(method: string, count: number): Relation {
    return { kind: "limit", input: this.relation, count: literal(requireInteger(`${method}'s count`, count, 0)) };
  }

  #checkpointed(method: string, eager: boolean, directory?: string): DataFrame | Promise<DataFrame> {
    const { workspace, relation } = this;
    const source = new Deferred(async () => workspace.execution.checkpoint(await workspace.lower(relation), directory));
    const frame = this.step(method, { kind: "source", source });
    if (!requireBoolean(`${method}'s eager`, eager)) return frame;
    return frame.onlyValue(method, select(frame.relation, [call("count", STAR)])).then(() => frame);
  }

  async #rows<R>(label: string, relation: Relation): Promise<R[]> {
    return this.workspace.execution.collect<R>(label, await this.workspace.lower(relation), "object");
  }
}

function print(text: string): void {
  process.stdout.write(`${text}\n`);
}
