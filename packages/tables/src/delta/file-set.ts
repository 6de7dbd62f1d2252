// A table's files, which may be millions. Those of the last checkpoint stay in its Parquet, and only the actions since
// then are objects. DuckDB joins the two for each question, so a new version costs no more than its own actions.

import { quoteText } from "#schema";
import { type Action, damagedLog, fileKey, fileKeySql } from "./actions.ts";
import { ACTION_TYPES, ADD_FIELDS, LogDatabase } from "./log-database.ts";

export class FileSet {
  readonly #parts: Uint8Array[];
  /** The last `add` or `remove` of each file since the checkpoint. */
  readonly #recent: ReadonlyMap<string, Action>;

  constructor(parts: Uint8Array[] = [], recent: ReadonlyMap<string, Action> = new Map()) {
    this.#parts = parts;
    this.#recent = recent;
  }

  after(actions: Action[]): FileSet {
    const recent = new Map(this.#recent);
    for (const action of actions) {
      const file = action.add ?? action.remove;
      if (file) recent.set(fileKey(file), action);
    }
    return new FileSet(this.#parts, recent);
  }

  /**
   * A WITH clause that makes the tables `live` and `tombstones`. Each has a column `file`, and `live` has `stats` too,
   * which is JSON even if the checkpoint holds them as a struct.
   */
  async tables(database: LogDatabase): Promise<string> {
    const recent = await database.actions(this.#recent.values(), ["add", "remove"]);
    const stored = await database.checkpoint(this.#parts, ["add", "remove"]);
    const unchanged = (kind: string, type: string): string =>
      `FROM (SELECT CAST("${kind}" AS ${type}) AS file FROM ${stored}) WHERE file.path IS NOT NULL` +
      (this.#recent.size > 0 ? ` AND ${fileKeySql("file")} NOT IN (FROM changed)` : "");
    return `WITH recent AS (FROM ${recent}),
      changed AS (SELECT coalesce(${fileKeySql('"add"')}, ${fileKeySql('"remove"')}) FROM recent),
      live AS (
        SELECT CAST(file AS ${ACTION_TYPES.add}) AS file, coalesce(file.stats, file.stats_parsed::VARCHAR) AS stats
        ${unchanged("add", `STRUCT(${ADD_FIELDS}, stats_parsed JSON)`)}
        UNION ALL SELECT "add", "add".stats FROM recent WHERE "add" IS NOT NULL),
      tombstones AS (
        SELECT file ${unchanged("remove", ACTION_TYPES.remove)}
        UNION ALL SELECT "remove" FROM recent WHERE "remove" IS NOT NULL)`;
  }

  /** Runs a query of the tables `live` and `tombstones`. Times that name no zone are in `timeZone`. */
  query(sql: string, timeZone?: string): Promise<unknown[][]> {
    return LogDatabase.use(async database => {
      if (timeZone) await database.rows(`SET TimeZone = ${quoteText(timeZone)}`);
      return database.rows(`${await this.tables(database)} ${sql}`).catch(async error => {
        const { message } = (await import("#duckdb")).asQueryError(error) as Error;
        throw damagedLog("_delta_log", `has a checkpoint or a commit whose files cannot be listed (${message})`, error);
      });
    });
  }
}
