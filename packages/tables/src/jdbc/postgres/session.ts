import type { Duplex } from "node:stream";
import type { Client, DatabaseError, QueryArrayResult, Query as QueryClass } from "pg";
import { HibanaError, importOptional } from "#base";
import type { ChunkValues, VectorCopy } from "#duckdb";
import type { DatabaseAccess } from "#plan";
import type { Field } from "#schema";
import type { DatabaseColumn, Session } from "../contract.ts";
import { type FailureKind, failure, networkFailure } from "../failures.ts";
import { type TlsOptions, withTls } from "../tls.ts";
import { describeFields } from "./columns.ts";
import { COPY_HEADER, COPY_TRAILER, encodeRows } from "./copy-format.ts";
import { CopyMessages } from "./copy-messages.ts";
import { textLiteral } from "./dialect.ts";

/** By the start of an SQLSTATE. The first that fits counts. */
const FAILURES: [start: string, kind: FailureKind][] = [
  ["28", "login"],
  ["3D", "database"],
  ["3F", "table"],
  ["42P01", "table"],
  ["42501", "privilege"],
  ["22", "rows"],
  ["23", "rows"],
  ["53300", "busy"],
  ["57014", "timeout"],
  ["57", "interrupted"],
  ["08", "interrupted"],
  ["40", "interrupted"],
];

function explained(access: DatabaseAccess, error: unknown, isOpen: boolean): HibanaError {
  if (error instanceof HibanaError) return error;
  const { severity, code = "", message, detail } = error as DatabaseError;
  if (!severity) return failure(access, networkFailure(error as Error, isOpen), message || code);
  const [, kind = "statement"] = FAILURES.find(([start]) => code.startsWith(start)) ?? [];
  return failure(access, kind, detail ? `${message}. ${detail}` : message);
}

/** The part of pg's connection that its own COPY streams use. */
interface CopyConnection {
  stream: Duplex;
  sendCopyFromChunk(chunk: Buffer): void;
  endCopyFrom(): void;
}

const AS_TEXT = { getTypeParser: () => (text: string) => text };

class PostgresSession implements Session {
  readonly #access: DatabaseAccess;
  readonly #client: Client;
  readonly #Query: typeof QueryClass;

  constructor(access: DatabaseAccess, client: Client, Query: typeof QueryClass) {
    this.#access = access;
    this.#client = client;
    this.#Query = Query;
  }

  get #connection(): CopyConnection {
    return this.#client.connection as unknown as CopyConnection;
  }

  readonly #fail = (error: unknown): never => {
    throw explained(this.#access, error, true);
  };

  #query(text: string): Promise<QueryArrayResult> {
    return this.#client.query({ text, rowMode: "array", types: AS_TEXT }).catch(this.#fail);
  }

  async run(sql: string): Promise<(string | null)[][]> {
    return (await this.#query(sql)).rows;
  }

  async describe(sql: string): Promise<DatabaseColumn[]> {
    // In brackets, as it will be read, it can be only one statement.
    return describeFields(this, (await this.#query(`(${sql})`)).fields);
  }

  async *read(sql: string, wire: Field[]): AsyncGenerator<ChunkValues, void> {
    const { stream } = this.#connection;
    const [parse] = stream.listeners("data") as ((bytes: Buffer) => void)[];
    const messages = new CopyMessages(wire, parse);
    stream.off("data", parse);
    const outcome = this.#query(`COPY (${sql}) TO STDOUT (FORMAT binary)`);
    outcome.catch(() => {});
    try {
      for await (const bytes of stream.iterator({ destroyOnReturn: false })) {
        yield* messages.add(bytes);
        if (messages.isOver) break;
      }
    } catch (error) {
      this.#fail(error);
    }
    stream.on("data", parse).resume();
    await outcome;
  }

  async load(into: string, wire: Field[], chunks: AsyncIterable<VectorCopy[]>): Promise<void> {
    const connection = this.#connection;
    let wake = (): void => {};
    let isOver = false;
    const woken = (): Promise<void> => new Promise(resolve => (isOver ? resolve() : (wake = resolve)));
    const outcome = new Promise<unknown>(resolve => {
      const query = new this.#Query(`COPY ${into} FROM STDIN (FORMAT binary)`, error => {
        isOver = true;
        wake();
        resolve(error);
      });
      this.#client.query(Object.assign(query, { handleCopyInResponse: () => wake() }));
    });
    await woken();
    connection.stream.on("drain", () => wake());
    if (!isOver) connection.sendCopyFromChunk(COPY_HEADER);
    for await (const vectors of chunks) {
      const bytes = encodeRows(vectors, wire);
      if (connection.stream.writableNeedDrain) await woken();
      if (isOver) break;
      connection.sendCopyFromChunk(bytes);
    }
    if (!isOver) {
      connection.sendCopyFromChunk(COPY_TRAILER);
      connection.endCopyFrom();
    }
    const error = await outcome;
    if (error) this.#fail(error);
  }

  close(): void {
    // It says goodbye if it is idle, and else drops the socket.
    this.#client.end().catch(() => {});
  }
}

function settingsOf({ timeZone, queryTimeoutMs, searchPath }: DatabaseAccess): string {
  const settings = {
    TimeZone: timeZone,
    DateStyle: "ISO",
    client_encoding: "UTF8",
    extra_float_digits: "3",
    bytea_output: "hex",
    // A scan then starts at the table's start, so that a retry gives its rows in the same order.
    synchronize_seqscans: "off",
    ...(queryTimeoutMs > 0 && { statement_timeout: String(queryTimeoutMs) }),
    ...(searchPath && { search_path: searchPath }),
  };
  return `SELECT ${Object.entries(settings).map(([name, value]) => `set_config('${name}', ${textLiteral(value)}, false)`)}`;
}

export async function open(access: DatabaseAccess): Promise<Session> {
  const { default: pg } = await importOptional("pg", "Using PostgreSQL", () => import("pg"));
  const { host, port, database, user, password } = access;
  async function connected(ssl?: TlsOptions): Promise<Client> {
    const client = new pg.Client({
      ...{ host, port, database, user, password },
      ssl: ssl ?? false,
      keepAlive: true,
      application_name: access.applicationName,
      connectionTimeoutMillis: access.connectTimeoutMs,
    });
    // The statement that is under way, or else the next, fails too.
    client.on("error", () => {});
    await client.connect().catch(error => {
      client.connection.stream.destroy();
      throw error;
    });
    return client;
  }
  const client = await withTls(access.tls, connected, ({ message }) => message.includes("not support SSL")).catch(
    error => Promise.reject(explained(access, error, false)),
  );
  const session = new PostgresSession(access, client, pg.Query);
  try {
    await session.run(settingsOf(access));
    if (access.initStatement) await session.run(access.initStatement);
    return session;
  } catch (error) {
    session.close();
    throw error;
  }
}
