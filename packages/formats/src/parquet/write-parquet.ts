// Rows gather in a table, which DuckDB spills as it must. Without a schema, a new table begins wherever a column
// is added or widened, and they are all written as one file with the types of the last. With a schema, a
// compiled loop's rows go straight into the query that writes the file, after those that have gathered so far.
import { HibanaError } from "#base";
import {
  type ChunkValues,
  type Connection,
  connectForFiles,
  FedQuery,
  flatChunk,
  isStreamingRows,
  namesAreKnown,
  Scratch,
  type Spares,
  TableWriter,
} from "#duckdb";
import type { ParquetOutput } from "#plan";
import { DECLINED } from "#records";
import { type Field, NULL, typeOfValue, widerType } from "#schema";
import { checkNames } from "../query/check-names.ts";
import { copyTo, parquetOptions, stageFile } from "../query/copy-out.ts";
import type { FileTask, PartWriter } from "../task.ts";
import { appendedColumns } from "./append.ts";
import { positionalNames } from "./fit.ts";
import { RowBuffer } from "./row-buffer.ts";
import { storedList } from "./stored-query.ts";

const MAX_COLUMNS = 10_000;

/** Gives `known` itself if the rows fit it. */
function columnsFor(names: string[], values: unknown[][], known: Field[]): Field[] {
  if (names.length === 0 || names.length > MAX_COLUMNS) {
    throw new HibanaError(
      `A Parquet file needs from 1 to ${MAX_COLUMNS} columns, but these rows have ${names.length} fields.`,
    );
  }
  const columns = names.map((name, index) => {
    let type = known[index]?.type ?? NULL;
    for (const value of values[index]) {
      const own = typeOfValue(value, name);
      if (own !== type) type = widerType(type, own, name);
    }
    return { name, nullable: true, type };
  });
  return columns.every(({ type }, index) => type === known[index]?.type) ? known : columns;
}

class Tables {
  readonly all: { table: string; columns: Field[]; writer: TableWriter }[] = [];
  columns: Field[];
  readonly #connection: Connection;
  /** Work that waits for a new table, in order. */
  #backlog?: Promise<void>;

  constructor(connection: Connection, columns: Field[]) {
    this.#connection = connection;
    this.columns = columns;
  }

  /** Whether `append` would use its values at once. */
  get isReady(): boolean {
    return !this.#backlog && this.columns === this.all.at(-1)?.columns;
  }

  append(values: ChunkValues): void | Promise<void> {
    const { columns } = this;
    if (this.isReady) return this.all.at(-1)!.writer.addColumns(values);
    const backlog: Promise<void> = Promise.resolve(this.#backlog).then(async () => {
      if (columns !== this.all.at(-1)?.columns) {
        this.all.at(-1)?.writer.finish();
        checkNames(columns);
        const table = `rows_${this.all.length}`;
        this.all.push({ table, columns, writer: await TableWriter.create(this.#connection, table, columns) });
      }
      this.all.at(-1)!.writer.addColumns(values);
      if (this.#backlog === backlog) this.#backlog = undefined;
    });
    return (this.#backlog = backlog);
  }

  async settle(): Promise<void> {
    await this.#backlog;
  }
}

export async function parquetWriter(
  sink: ParquetOutput & { staging: string },
  task: FileTask,
  name: string,
): Promise<PartWriter> {
  const connection = await connectForFiles(task.scratchDir);
  const scratch = new Scratch(task.scratchDir);
  const rows = new RowBuffer(sink.columns?.map(column => column.name));
  const tables = new Tables(connection, sink.columns ?? []);

  const path = scratch.newPath();
  const spares: Spares = [];
  let fed: FedQuery | undefined;

  function flush(): void | Promise<void> {
    const values = rows.take();
    if (!sink.columns) tables.columns = columnsFor(rows.names, values, tables.columns);
    return fed ? fed.feed(values) : tables.append(values);
  }

  async function copyOut(...more: { table: string; columns: Field[] }[]): Promise<void> {
    tables.all.at(-1)!.writer.finish();
    const stored = appendedColumns(tables.columns, sink);
    const selects = [...tables.all, ...more].map(
      ({ table, columns }) =>
        `SELECT ${storedList(columns, stored, sink)} FROM ${table} AS rows(${positionalNames(columns)})`,
    );
    await copyTo(connection, selects.join(" UNION ALL "), path, parquetOptions(sink));
  }

  async function release(): Promise<void> {
    await fed?.stop();
    await tables.settle().catch(() => {});
    tables.all.pop()?.writer.discard();
    connection.closeSync();
    await scratch.removeSoon();
  }

  return {
    write(record) {
      rows.add(record);
      if (rows.isFull) return flush();
    },
    writeFlat(batch) {
      const { columns } = tables;
      // Without a schema, only objects are rows, and one with a new field adds a column.
      const isRows = sink.columns ? batch.form !== "value" : batch.form === "object" && namesAreKnown(batch, columns);
      const chunk =
        isRows && rows.length === 0 && tables.isReady && flatChunk(batch, columns, [...columns.keys()], spares);
      if (!chunk) return DECLINED;
      // Beside a query that makes the rows, the writer would take memory and threads from it.
      if (sink.columns && !isStreamingRows())
        fed ??= new FedQuery(connection, columns, table => copyOut({ table, columns }));
      return fed ? fed.feed(chunk) : tables.append(chunk);
    },
    async close() {
      if (rows.length > 0 || sink.columns) await flush();
      await tables.settle();
      const parts = [];
      const stored = appendedColumns(tables.columns, sink);
      // An empty partition with no schema has no columns, and so no file.
      if (tables.all.length > 0) {
        await (fed ? fed.finish() : copyOut());
        parts.push(await stageFile(path, sink.staging, task, name));
      }
      await release();
      return { parts, columns: parts.length > 0 ? stored : undefined };
    },
    abort: release,
  };
}
