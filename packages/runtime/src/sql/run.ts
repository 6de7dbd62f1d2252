import fs from "node:fs";
import path from "node:path";
import {
  asQueryError,
  type Care,
  keepProfile,
  loadArrow,
  makeRoom,
  QueryMemoryError,
  readRows,
  removeSoon,
  sharedInstance,
  startProfile,
} from "#duckdb";
import { loadQueryFiles } from "#formats";
import { LEAST_MS_FOR_HOT_KEYS, type SqlOutput, type SqlStep } from "#plan";
import { quoteText } from "#schema";
import { addHotKey } from "../keyed/key-sample.ts";
import type { Batch } from "../loop/segment.ts";
import { fileTask } from "../sources.ts";
import type { SqlContext, SqlPlace } from "./context.ts";
import { defineFunction } from "./functions.ts";
import { isCrowded, sampleHotKeys } from "./hot-keys.ts";
import { openInput } from "./inputs.ts";
import { bufferingFor, writePieces } from "./pieces.ts";
import { stepFigures } from "./step-figures.ts";

/** What a step needs of its connection. */
function preamble({ timeZone, usesPartition, firstPartition, output }: SqlStep, branchPartition: number): string[] {
  const statements = [`SET TimeZone = ${quoteText(timeZone)}`];
  if (output.kind === "pieces" && output.by === "column") statements.push(...bufferingFor(output.buckets));
  if (usesPartition) {
    statements.push(
      `CREATE TEMP MACRO hibana_partition() AS ${firstPartition + branchPartition}`,
      `CREATE TEMP MACRO hibana_branch_partition() AS ${branchPartition}`,
    );
  }
  return statements;
}

async function explained({ task, suspects }: SqlContext, thrown: unknown): Promise<unknown> {
  const error = asQueryError(thrown);
  if (!(error instanceof Error) || error instanceof QueryMemoryError || task.signal.aborted) return error;
  for (const causeOf of suspects) {
    const cause = await causeOf(error);
    if (cause) return cause;
  }
  return error;
}

async function* outputOf(
  context: SqlContext,
  sql: string,
  output: SqlOutput,
  partition: number,
): AsyncGenerator<Batch, void> {
  const { task, connection, care } = context;
  switch (output.kind) {
    case "rows":
    case "batches": {
      const rows =
        output.kind === "rows"
          ? readRows(connection, sql, output.columns, output.shape)
          : (await loadArrow()).readBatches(connection, sql, output.columns, output.layout);
      // A fetch that is under way may be waiting for this thread, and so must end before the connection is closed.
      context.defer(() => rows.return());
      return yield* rows;
    }
    case "pieces":
      return yield* writePieces(context, sql, output, partition);
    case "database":
      return yield [await (await import("./databases.ts")).loadDatabase(context, sql, output.width, output.load)];
    case "files": {
      const files = { ...fileTask(task, context.scope), care };
      return yield [
        await (await loadQueryFiles()).writeQuery(
          connection,
          sql,
          output.columns,
          output.partitionBy,
          output.sink,
          files,
        ),
      ];
    }
  }
}

async function report(
  { task, connection, rangeRows }: SqlContext,
  { profile, output }: SqlStep,
  tables: string[],
  partition: number,
  elapsedMs: number,
): Promise<void> {
  const root = profile && keepProfile(connection);
  if (!root) return;
  const opened = tables.map((sql, index) => ({ sql, rows: rangeRows[index] }));
  const steps = stepFigures(root, profile.steps, opened);
  (task.metrics.profiles ??= []).push({ ...profile, partition, steps });
  task.queryRows = output.kind === "rows" ? undefined : root.rows;
  if (elapsedMs < LEAST_MS_FOR_HOT_KEYS) return;
  for (const [index, { keys, tables: read }] of profile.steps.entries()) {
    if (!keys || !isCrowded(steps[index].rows ?? 0, keys)) continue;
    // The task has done its work, and must not fail for want of a diagnosis.
    const hotKeys = await sampleHotKeys(connection, tables[read[0]], keys).catch(() => []);
    for (const hot of hotKeys) addHotKey(task.metrics, hot);
  }
}

async function* pass(where: SqlPlace, step: SqlStep, care: Care): AsyncGenerator<Batch, void> {
  const { task, place } = where;
  const startMs = performance.now();
  const { scratchDir, memoryBytes } = task.slot;
  const instance = await sharedInstance({ memoryBytes, tempDir: path.join(scratchDir, "duckdb") });
  const connection = await instance.connect();
  const folder = fs.mkdtempSync(path.join(scratchDir, "sql-"));
  const interrupt = (): void => connection.interrupt();
  const cleanUps: (() => unknown)[] = [];
  const close = async (): Promise<void> => {
    undefer();
    task.signal.removeEventListener("abort", interrupt);
    try {
      for (const cleanUp of cleanUps.reverse()) await cleanUp();
    } finally {
      connection.closeSync();
      await removeSoon(folder);
    }
  };
  // A reader may be dropped half way, and then `finally` never runs.
  const undefer = task.defer(close);
  const context: SqlContext = {
    ...where,
    connection,
    timeZone: step.timeZone,
    folder,
    care,
    suspects: [],
    rangeRows: [],
    defer: cleanUp => void cleanUps.push(cleanUp),
  };

  try {
    const tables: string[] = [];
    for (const [index, input] of step.inputs.entries()) tables.push(await openInput(context, input, index));
    for (const [name, definition] of Object.entries(step.functions)) await defineFunction(context, name, definition);

    const sql = step.parts.map(part => (typeof part === "number" ? tables[part] : part)).join("");
    const partition = step.firstPartition + place.partition;
    task.signal.throwIfAborted();
    task.signal.addEventListener("abort", interrupt);
    task.queryRows = undefined;
    const profiling = step.profile ? startProfile(connection, path.join(folder, "profile.json")) : [];
    await connection.run([...preamble(step, place.partition), ...profiling].join(";"));
    if (care !== "none") {
      const queries = [sql, ...tables.map(table => `FROM ${table}`)];
      context.defer(await makeRoom(connection, queries, care === "short groups"));
    }
    yield* outputOf(context, sql, step.output, partition);
    await report(context, step, tables, partition, performance.now() - startMs);
  } catch (error) {
    // An error of the code upstream is not DuckDB's to explain.
    throw task.upstreamError ? task.upstreamError.thrown : await explained(context, error);
  } finally {
    await close();
  }
}

/** The records that a step makes of one partition, in batches. */
export async function* runSql(where: SqlPlace, step: SqlStep): AsyncGenerator<Batch, void> {
  // Nothing tells how wide an RDD's records are, and its partition is computed only once in a task.
  if (step.inputs.some(input => input.kind === "records" && input.isReadOnce))
    return yield* pass(where, step, "slices");
  let hasGiven = false;
  try {
    for await (const batch of pass(where, step, step.needsCare ? "slices" : "none")) {
      hasGiven = true;
      yield batch;
    }
  } catch (error) {
    // Running out depends on the rows and the memory alone, so every attempt at the task takes the same way.
    if (hasGiven || !(error instanceof QueryMemoryError) || where.task.upstreamError) throw error;
    where.task.accumulators.clear(where.scope);
    yield* pass(where, step, "short groups");
  }
}
