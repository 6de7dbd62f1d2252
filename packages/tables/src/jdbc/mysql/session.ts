import type { Duplex } from "node:stream";
import type { Connection, FieldPacket, QueryError, QueryOptions } from "mysql2";
import { HibanaError, importOptional } from "#base";
import { CHUNK_ROWS, type ChunkValues, MAX_CHUNK_BYTES, type VectorCopy } from "#duckdb";
import type { DatabaseAccess } from "#plan";
import type { Field } from "#schema";
import type { DatabaseColumn, Preferences, Session } from "../contract.ts";
import { type FailureKind, failure, networkFailure } from "../failures.ts";
import { type TlsOptions, withTls } from "../tls.ts";
import { columnOf } from "./columns.ts";

/** By the server's number for the error. */
const FAILURES: [kind: FailureKind, ...numbers: number[]][] = [
  ["login", 1045, 1130, 1698],
  ["database", 1044, 1046, 1049],
  ["table", 1146],
  ["privilege", 1142, 1143, 1227],
  ["rows", 1048, 1062, 1264, 1265, 1292, 1364, 1366, 1406, 1451, 1452, 3819, 4025],
  ["busy", 1040, 1203, 1226],
  ["interrupted", 1053, 1205, 1213, 1317, 1927],
];

function explained(access: DatabaseAccess, error: unknown, isOpen: boolean): HibanaError {
  const { errno, code, message, sqlState } = error as QueryError;
  if (code === "PROTOCOL_SEQUENCE_TIMEOUT") return failure(access, "timeout", message);
  if (sqlState === undefined) return failure(access, networkFailure(error as Error, isOpen), message || code);
  const [kind = "statement"] = FAILURES.find(numbers => numbers.includes(errno!)) ?? [];
  return failure(access, kind, message);
}

/** Well below the 4 MB that the oldest servers take by default. */
const STATEMENT_BYTES = 2 ** 20;

/**
 * Strict, so that a value is refused rather than cut. A zero is a key like any other. A reader may be slow, since its
 * query does other work between rows.
 */
const SETTINGS = `SET time_zone = '+00:00', autocommit = 1, net_write_timeout = 3600,
  sql_mode = concat_ws(',', nullif(@@sql_mode, ''), 'STRICT_ALL_TABLES', 'NO_AUTO_VALUE_ON_ZERO')`;

class MysqlSession implements Session {
  readonly #access: DatabaseAccess;
  readonly #connection: Connection;
  /** Ends the read that is under way, which hears nothing of a lost connection by itself. */
  #stopRead: ((error: Error) => void) | undefined;

  constructor(access: DatabaseAccess, connection: Connection) {
    this.#access = access;
    this.#connection = connection;
    connection.on("error", error => this.#stopRead?.(error));
  }

  #optionsFor(sql: string): QueryOptions {
    return { sql, rowsAsArray: true, timeout: this.#access.queryTimeoutMs || undefined };
  }

  #query(sql: string): Promise<[rows: unknown, fields: FieldPacket[]]> {
    return new Promise((resolve, reject) => {
      this.#connection.query(
        { ...this.#optionsFor(sql), typeCast: field => field.string("utf8") },
        (error, rows, fields) => (error ? reject(explained(this.#access, error, true)) : resolve([rows, fields])),
      );
    });
  }

  async run(sql: string): Promise<(string | null)[][]> {
    const [rows] = await this.#query(sql);
    return Array.isArray(rows) ? rows : [];
  }

  async describe(sql: string, preferences: Preferences): Promise<DatabaseColumn[]> {
    const [, fields] = await this.#query(sql);
    return fields.map(field => columnOf(field, preferences));
  }

  async *read(sql: string, wire: Field[]): AsyncGenerator<ChunkValues, void> {
    const ready: ChunkValues[] = [];
    let columns: unknown[][] = wire.map(() => []);
    let bytes = 0;
    let end: Error | "done" | undefined;
    let wake = (): void => {};
    const cut = (): void => {
      if (columns[0].length > 0) ready.push(columns);
      [columns, bytes] = [wire.map(() => []), 0];
      wake();
    };
    this.#stopRead = error => {
      end ??= error;
      wake();
    };
    this.#connection
      .query(this.#optionsFor(sql))
      .on("result", result => {
        const row = result as unknown as (string | Buffer | null)[];
        for (let index = 0; index < row.length; index++) {
          columns[index].push(row[index]);
          bytes += row[index]?.length ?? 0;
        }
        if (columns[0].length < CHUNK_ROWS && bytes < MAX_CHUNK_BYTES) return;
        this.#connection.pause();
        cut();
      })
      .on("error", this.#stopRead)
      .on("end", () => {
        end ??= "done";
        cut();
      });
    while (end !== "done" || ready.length > 0) {
      if (end instanceof Error) throw explained(this.#access, end, true);
      if (ready.length > 0) yield ready.shift()!;
      else {
        await new Promise<void>(resolve => {
          wake = resolve;
          this.#connection.resume();
        });
      }
    }
    this.#connection.resume();
  }

  async load(into: string, _wire: Field[], chunks: AsyncIterable<VectorCopy[]>): Promise<void> {
    for await (const [{ data, offsets, length }] of chunks) {
      // The rows are ASCII, and each begins with a comma.
      const text = Buffer.from(data.buffer, data.byteOffset, data.byteLength);
      for (let row = 0; row < length; ) {
        const start = offsets![row++];
        while (row < length && offsets![row + 1] - start <= STATEMENT_BYTES) row++;
        await this.#query(`INSERT INTO ${into} VALUES ${text.toString("latin1", start + 1, offsets![row])}`);
      }
    }
  }

  close(): void {
    this.#stopRead?.(new Error("the connection was closed"));
    // The library's own `destroy` would go on reading what the server still sends.
    const { stream } = this.#connection as unknown as { stream: Duplex };
    this.#connection.end(() => {});
    stream.end(() => stream.destroy());
  }
}

export async function open(access: DatabaseAccess): Promise<Session> {
  const { default: client } = await importOptional("mysql2", "Using MySQL or MariaDB", () => import("mysql2"));
  const { host, port, database, user, password, initStatement } = access;
  const connected = (ssl?: TlsOptions): Promise<Connection> =>
    new Promise((resolve, reject) => {
      const connection = client.createConnection({
        ...{ host, port, database, user, password },
        ssl: ssl && { ...ssl, verifyIdentity: access.tls.mode === "verify-full" },
        charset: "utf8mb4",
        connectTimeout: access.connectTimeoutMs,
        connectAttributes: { program_name: access.applicationName },
        jsonStrings: true,
        flags: ["-LOCAL_FILES"],
      });
      connection.on("error", reject).connect(error => {
        if (!error) return resolve(connection);
        connection.destroy();
        reject(error);
      });
    });
  const connection = await withTls(access.tls, connected, ({ code }) => code === "HANDSHAKE_NO_SSL_SUPPORT").catch(
    error => Promise.reject(explained(access, error, false)),
  );
  const session = new MysqlSession(access, connection);
  try {
    await session.run(SETTINGS);
    if (!initStatement) return session;
    await session.run(initStatement);
    const [[zone]] = await session.run("SELECT @@time_zone");
    if (zone === "+00:00") return session;
    throw new HibanaError(
      "sessionInitStatement may not set time_zone, since timestamps travel in UTC. Use CONVERT_TZ in a query.",
    );
  } catch (error) {
    session.close();
    throw error;
  }
}
