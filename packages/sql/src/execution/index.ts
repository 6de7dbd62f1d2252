import {
  Action,
  type Application,
  deferred,
  describeParts,
  describeTable,
  given,
  type Lineage,
  locate,
  mapPartitions,
  RDD,
  runAction,
  type SparkContext,
  StorageLevel,
  syncCallback,
} from "#driver";
import { loadArrow } from "#formats";
import type { BatchLayout, DatabaseLoad, DatabaseRead, LoadReport, RowBatch, StagedPart } from "#plan";
import { column, type DataType, type Field, isCondition, LONG, SparkThrowable, sparkError } from "#schema";
import type { Settings } from "#settings";
import type { QueryRun } from "./actions.ts";
import { analysisText } from "./analysis.ts";
import type {
  BatchStep,
  CachedSource,
  Chain,
  Execution,
  OrderKey,
  Output,
  ParquetParts,
  PartsOutput,
  Query,
  Recursion,
  Repartitioning,
  RowOrder,
  RowShape,
  Scannable,
  Source,
  Udf,
} from "./contract.ts";
import { fileUrl } from "./file-metadata.ts";
import { type CacheState, fileColumnsOf, pathsRead, SourceTable, UserFunction } from "./sources.ts";

export type * from "./contract.ts";

type Actions = typeof import("./actions.ts");

/** The driver holds the first few megabytes of each. */
const MAX_PARTITIONS_AHEAD = 16;
/** A Spark Connect client makes a call for each batch, so they are as large as their limit of bytes allows. */
const STREAMED_BATCH_ROWS = 2 ** 19;
const MAX_RANGES_KEPT = 1000;

/** Files are read and saved below SQL too, so their errors have only the condition, as a code. */
function throwClassed(error: NodeJS.ErrnoException): never {
  throw isCondition(error.code) && !(error instanceof SparkThrowable) ? sparkError(error.code, error.message) : error;
}

class DistributedExecution implements Execution {
  readonly #application: Application;
  readonly #settings: () => Settings;
  /** Equal ranges are one source, so that equal queries over them have the same text. */
  readonly #ranges = new Map<string, Source>();

  constructor(application: Application, settings: () => Settings) {
    this.#application = application;
    this.#settings = settings;
  }

  fromRdd(rdd: RDD<unknown>, fields: Field[], isInferred?: boolean): Source {
    const lineage = RDD.lineageOf("createDataFrame", rdd, this.#application);
    return new SourceTable(fields, { kind: "records", lineage, isInferred });
  }

  fromRows(rows: unknown[], fields: Field[]): Source {
    const partitions = Math.max(1, Math.min(rows.length, this.#application.defaultParallelism));
    const lineage = given(this.#application, "createDataFrame", rows, partitions);
    return new SourceTable(fields, { kind: "records", lineage, rows: rows.length });
  }

  range(start: number, end: number, step: number, partitions = this.#application.defaultParallelism): Source {
    const rows = Math.max(0, Math.ceil((end - start) / step));
    const origin = { kind: "range", start, step, rows, partitions } as const;
    const key = JSON.stringify(origin);
    const source = this.#ranges.get(key) ?? new SourceTable([{ name: "id", type: LONG, nullable: false }], origin);
    if (this.#ranges.size < MAX_RANGES_KEPT) this.#ranges.set(key, source);
    return source;
  }

  async fromFiles(
    format: string,
    paths: string[],
    options: Record<string, unknown>,
    fields?: Field[],
  ): Promise<Source> {
    const schema = fields && fileColumnsOf(fields);
    const table = await this.#inSession(() => describeTable(this.#application, format, paths, options, schema)).catch(
      throwClassed,
    );
    const name = `${format} ${paths[0]}${paths.length > 1 ? " and others" : ""}`;
    return new SourceTable([...table.columns, ...table.folderColumns], { kind: "files", name, table });
  }

  folderColumnsOf(source: Source): Field[] {
    const { origin } = source as SourceTable;
    return origin.kind === "files" ? origin.table.folderColumns : [];
  }

  fromScannable(table: Scannable): Source {
    return new SourceTable(table.fields, { kind: "scannable", table });
  }

  async fromParquetParts({ name, files, columns, folderColumns, rowIndex }: ParquetParts): Promise<Source> {
    const table = await describeParts(this.#application, files, columns, folderColumns);
    const fields = [...columns, ...folderColumns, ...(rowIndex ? [column(rowIndex, LONG)] : [])];
    return new SourceTable(fields, { kind: "files", name, table });
  }

  async fromArrow(tables: unknown[]): Promise<Source> {
    const { acceptCompression, dealtOut } = await loadArrow();
    await acceptCompression();
    const { columns, rows, partitions, batches } = dealtOut(tables, this.#application.defaultParallelism);
    const lineage = given(this.#application, "createDataFrame", batches, partitions);
    return new SourceTable(columns, { kind: "records", lineage, rows, isBatches: true });
  }

  mapBatches(label: string, query: Query, { layout, fn, gives, fields }: BatchStep): Source {
    const lineage = mapPartitions(label, [this.#batches(label, query, layout)], fn);
    return new SourceTable(fields, { kind: "records", lineage, isBatches: gives === "batches" });
  }

  asBatches(label: string, query: Query, isStored: boolean): Source {
    const lineage = this.#batches(label, query);
    if (isStored) new RDD(lineage).persist(StorageLevel.DISK_ONLY);
    return new SourceTable(query.fields, { kind: "records", lineage, isBatches: true });
  }

  fromDatabase(fields: Field[], read: DatabaseRead, step: string): Source {
    return new SourceTable(fields, { kind: "database", read, step });
  }

  cache(
    query: Query,
    level: StorageLevel,
    { name, isOnlyCopy }: { name?: string; isOnlyCopy?: boolean },
  ): CachedSource {
    const cache: CacheState = { level, name, checkpoint: isOnlyCopy ? {} : undefined };
    const unpersist = (): void => {
      cache.level = StorageLevel.NONE;
      const from = cache.stored?.input.from;
      if (from?.kind === "lineage") new RDD(from.lineage).unpersist();
      cache.stored = undefined;
    };
    return Object.assign(new SourceTable(query.fields, { kind: "cache", query, cache }), { unpersist });
  }

  checkpoint(query: Query, directory?: string): Source {
    const cache = { level: StorageLevel.NONE, checkpoint: { directory } };
    return new SourceTable(query.fields, { kind: "cache", query, cache });
  }

  shared(query: Query): Source {
    return new SourceTable(query.fields, { kind: "shared", query });
  }

  recursive(query: Query, recursion: Recursion): Source {
    return new SourceTable(query.fields, { kind: "recursive", query, recursion });
  }

  chained(query: Query, chain: Chain): Source {
    return new SourceTable(chain.fields, { kind: "chain", query, chain });
  }

  repartition(query: Query, how: Repartitioning): Source {
    return new SourceTable(query.fields, { kind: "repartition", query, how });
  }

  coalesce(query: Query, partitions: number): Source {
    return new SourceTable(query.fields, { kind: "coalesce", query, partitions });
  }

  sortWithinPartitions(query: Query, keys: OrderKey[]): Source {
    return new SourceTable(query.fields, { kind: "sortWithinPartitions", query, keys });
  }

  numbered(query: Query, order: RowOrder): Source {
    const numbers = ["id", "position"].map(name => ({ name, type: LONG, nullable: false }));
    return new SourceTable([...query.fields, ...numbers], { kind: "numbered", query, order, kept: new Map() });
  }

  udf(fn: (...values: never[]) => unknown, parameters: DataType[], returns: DataType): Udf {
    return new UserFunction(syncCallback("udf", fn), parameters, returns);
  }

  collect<R>(label: string, query: Query, shape: RowShape): Promise<R[]> {
    return this.#act(label, query, async ({ rowsOf }, run) => {
      const rows = await rowsOf(this.#application, run, query, shape);
      return run.action.collect<R>({ of: rows, purpose: rows.label });
    });
  }

  async *iterate<R>(label: string, query: Query): AsyncGenerator<R, void> {
    yield* this.#rdd<R>(label, async () => query).toLocalIterator();
  }

  async *iterateBatches(label: string, query: Query): AsyncGenerator<RowBatch, void> {
    const action = new Action(label, this.#batches(label, query, { batchRows: STREAMED_BATCH_ROWS }), []);
    action.labels.callSite = query.author?.callSite ?? action.labels.callSite;
    try {
      for await (const batches of action.stream<RowBatch>(
        Math.min(this.#application.defaultParallelism, MAX_PARTITIONS_AHEAD),
      ))
        yield* batches;
    } finally {
      action.end();
    }
  }

  toRdd<R>(query: () => Promise<Query>): RDD<R> {
    return this.#rdd("rdd", query);
  }

  write(label: string, query: Query, output: Output): Promise<void> {
    const path = locate(output.path, process.cwd());
    return this.#act(label, query, ({ write }, run) => write(this.#application, run, query, { ...output, path })).catch(
      throwClassed,
    );
  }

  writeParts(label: string, query: Query, output: PartsOutput): Promise<StagedPart[]> {
    return this.#act(label, query, ({ writeParts }, run) => writeParts(this.#application, run, query, output));
  }

  async inputFiles(query: Query): Promise<string[]> {
    return (await pathsRead(query)).map(fileUrl);
  }

  load(label: string, query: Query, into: DatabaseLoad): Promise<LoadReport[]> {
    return this.#act(label, query, ({ load }, run) => load(this.#application, run, query, into));
  }

  async explain(query: Query): Promise<string> {
    return this.#inSession(async () => (await import("./actions.ts")).explain(this.#application, query));
  }

  analyze(query: Query): Promise<string> {
    const measure = async ({ rowsOf }: Actions, run: QueryRun): Promise<string> => {
      await run.action.run({ kind: "count" }, { of: await rowsOf(this.#application, run, query, "array") });
      return analysisText(run.record!.progress);
    };
    return this.#act("explain", query, measure, true);
  }

  /** As in Spark, finding its partitions runs every stage but the last. */
  #rdd<R>(label: string, query: () => Promise<Query>): RDD<R> {
    const application = this.#application;
    return new RDD(
      deferred(application, label, async () => {
        const lowered = await this.#inSession(query);
        return this.#act(label, lowered, ({ rowsOf }, run) => rowsOf(application, run, lowered, "object"));
      }),
    );
  }

  #batches(label: string, query: Query, layout: BatchLayout = {}): Lineage {
    const application = this.#application;
    return deferred(application, label, () =>
      this.#act(label, query, ({ batchesOf }, run) => batchesOf(application, run, query, layout)),
    );
  }

  /** The action has no RDD of its own, since a query's are made as it goes. */
  #act<R>(
    label: string,
    { author }: Query,
    body: (actions: Actions, run: QueryRun) => Promise<R>,
    isMeasured: boolean = this.#application.queries.listener !== undefined,
  ): Promise<R> {
    const { queries } = this.#application;
    return this.#inSession(() =>
      runAction(label, given(this.#application, label, [], 0), [], async action => {
        const callSite = author?.callSite;
        const { description } = Object.assign(action.labels, callSite && { callSite });
        const record = isMeasured
          ? queries.start({ label, callSite, description, calls: author?.calls() ?? [] })
          : undefined;
        try {
          const result = await body(await import("./actions.ts"), { action, record });
          record?.end("succeeded");
          return result;
        } catch (error) {
          record?.fail(error);
          throw error;
        }
      }),
    );
  }

  #inSession<R>(work: () => R): R {
    return this.#application.withSettings(this.#settings(), work);
  }
}

export function executionOf(context: SparkContext, settings: () => Settings): Execution {
  return new DistributedExecution(context.application, settings);
}
