// A task's side of reading and writing a database's table.

import { type ChunkValues, type OpenScan, readAhead, readVectors, streamTable, type VectorCopy } from "#duckdb";
import type { DatabaseLoad, DatabaseRead, LoadReport } from "#plan";
import { ATTEMPT_VALUE, ConnectionLost, connect, type Session } from "#tables";
import type { SqlContext } from "./context.ts";
import { CLAIMED_ROWS } from "./records.ts";

/** A task that throws a HibanaError is not tried again. */
const forRetry = (error: unknown): unknown => (error instanceof ConnectionLost ? new Error(error.message) : error);

/** The connection ends with the query, or at once if the task is cancelled. */
async function sessionFor({ task, defer }: SqlContext, { access }: DatabaseRead | DatabaseLoad): Promise<Session> {
  const session = await connect(access);
  const close = (): void => {
    task.signal.removeEventListener("abort", close);
    session.close();
  };
  task.signal.addEventListener("abort", close);
  defer(close);
  return session;
}

/** The SQL of a table of the rows that `queries` give, one after another. */
export function streamDatabase(context: SqlContext, read: DatabaseRead, queries: string[]): string {
  const { task, connection, defer } = context;
  const wire = read.columns.map(column => column.wire);
  const scans: OpenScan[] = [];
  let isClosed = false;
  async function* chunks(): AsyncGenerator<ChunkValues, void> {
    try {
      const session = await sessionFor(context, read);
      if (isClosed) return session.close();
      for (const query of queries) yield* session.read(query, wire);
    } catch (error) {
      throw forRetry(error);
    }
  }
  const { sql, release } = streamTable(connection, {
    columns: wire,
    rows: CLAIMED_ROWS,
    mayWait: true,
    startScan: () => scans[scans.push(readAhead(chunks())) - 1].next,
    onError: thrown => void (task.upstreamError ??= { thrown }),
  });
  // It runs after the sessions have been closed, which wakes a scan that is waiting for its server.
  defer(() => {
    isClosed = true;
    release();
    return Promise.all(scans.map(scan => scan.close()));
  });
  return `(SELECT ${read.columns.map(column => column.sql)} FROM ${sql})`;
}

/** `width` is the number of the query's columns. */
export async function loadDatabase(
  context: SqlContext,
  sql: string,
  width: number,
  load: DatabaseLoad,
): Promise<LoadReport> {
  const report = { attempt: context.task.spec.id, rows: 0 };
  const wire = load.columns.map(column => column.wire);
  const names = Array.from({ length: width }, (_, index) => `#${index + 1} AS c${index}`);
  const rows = `SELECT ${names}, ${report.attempt} AS ${ATTEMPT_VALUE} FROM (${sql})`;
  const converted = `SELECT ${load.columns.map(column => column.sql)} FROM (${rows})`;
  async function* counted(): AsyncGenerator<VectorCopy[], void> {
    for await (const vectors of readVectors(context.connection, converted, wire)) {
      report.rows += vectors[0].length;
      yield vectors;
    }
  }
  try {
    await (await sessionFor(context, load)).load(load.into, wire, counted());
    return report;
  } catch (error) {
    throw forRetry(error);
  }
}
