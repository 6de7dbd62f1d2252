// Checkpoints of every kind are read. The classic kind is written, which the protocol allows for any table.

import fs from "node:fs/promises";
import { HibanaError } from "#base";
import { ANY_VERSION, type ListedFile } from "#plan";
import { MS_PER_DAY, quoteText } from "#schema";
import { childOf, mapConcurrently, readWhole } from "#storage";
import { type Action, damagedLog, parseAction, pathOfUri } from "./actions.ts";
import { FileSet } from "./file-set.ts";
import { ACTION_TYPES, LogDatabase } from "./log-database.ts";
import type { LogFiles } from "./log-files.ts";
import { type DeltaSnapshot, NO_TABLE, replayed, type TableState } from "./snapshot.ts";

const KINDS = Object.keys(ACTION_TYPES) as (keyof typeof ACTION_TYPES)[];
const ABOUT_THE_TABLE = ["txn", "metaData", "protocol", "domainMetadata", "sidecar"];

/** A checkpoint that cannot be decoded. An older one may do in its place. */
export class UnreadableCheckpoint extends HibanaError {}

async function actionsAboutTable(parts: Uint8Array[], path: string): Promise<Action[]> {
  const rows = await LogDatabase.use(async database => {
    const columns = ABOUT_THE_TABLE.map(kind => `"${kind}"`);
    const sql = `SELECT to_json(struct_pack(${columns})) FROM ${await database.checkpoint(parts, ABOUT_THE_TABLE)}
      WHERE ${columns.map(column => `${column} IS NOT NULL`).join(" OR ")}`;
    return database.rows(sql).catch(cause => {
      throw new UnreadableCheckpoint(damagedLog(path, "cannot be read as a checkpoint").message, { cause });
    });
  });
  try {
    return rows.map(([line]) => parseAction(line as string));
  } catch (error) {
    throw damagedLog(path, "has an action that lacks a required field", error);
  }
}

export async function readCheckpoint(log: LogFiles, parts: ListedFile[]): Promise<TableState> {
  const readAll = (files: ListedFile[]): Promise<Buffer[]> =>
    mapConcurrently(files, file => readWhole(log.files, file));
  const isJson = parts[0].path.endsWith(".json");
  const own = isJson ? [] : await readAll(parts);
  const actions = await (isJson ? log.readActions(parts[0]) : actionsAboutTable(own, parts[0].path));
  const sidecars = actions.flatMap(({ sidecar }) => {
    if (!sidecar) return [];
    const path = pathOfUri(childOf(log.folder, "_sidecars"), sidecar.path);
    return { path, size: sidecar.sizeInBytes, version: ANY_VERSION };
  });
  return replayed({ ...NO_TABLE, files: new FileSet(sidecars.length > 0 ? await readAll(sidecars) : own) }, actions);
}

/** Whether it is the snapshot's turn. A table that wants its statistics as a struct is left to writers that have that. */
export const wantsCheckpoint = ({ version, table, replayedCommits }: DeltaSnapshot): boolean => {
  const interval = table.property("delta.checkpointInterval");
  // The writer whose turn it was may have died.
  const isDue = version > 0 && (version % interval === 0 || replayedCommits > 2 * interval);
  return (
    isDue &&
    table.property("delta.checkpoint.writeStatsAsJson") &&
    !table.property("delta.checkpoint.writeStatsAsStruct")
  );
};

export async function writeCheckpoint(log: LogFiles, { version, table, state }: DeltaSnapshot): Promise<void> {
  const about = [{ protocol: table.protocol }, { metaData: table.metadata }, ...state.notes.values()];
  const expiry = Date.now() - table.property("delta.deletedFileRetentionDuration");
  const { bytes, size, numOfAddFiles } = await LogDatabase.use(async database => {
    const path = database.newPath();
    const unchanging = "struct_update(file, dataChange := false)";
    await database.rows(`COPY (${await state.files.tables(database)}
      FROM ${await database.actions(about, KINDS)}
      UNION ALL BY NAME SELECT ${unchanging} AS "add" FROM live
      UNION ALL BY NAME SELECT ${unchanging} AS "remove" FROM tombstones WHERE file.deletionTimestamp > ${expiry}
    ) TO ${quoteText(path)} (FORMAT parquet, COMPRESSION snappy)`);
    const [counts] = await database.rows(`SELECT count(*), count("add".path) FROM read_parquet(${quoteText(path)})`);
    return { bytes: await fs.readFile(path), size: Number(counts[0]), numOfAddFiles: Number(counts[1]) };
  });
  await log.replace(log.pathOf(version, "checkpoint.parquet"), bytes);
  const pointer = JSON.stringify({ version, size, sizeInBytes: bytes.length, numOfAddFiles });
  await log.replace(childOf(log.folder, "_last_checkpoint"), Buffer.from(`${pointer}\n`));
}

/** Removes the versions that have outlived the log's retention, up to a checkpoint that then stands for them. */
export async function removeExpiredLog(log: LogFiles, { table }: DeltaSnapshot): Promise<void> {
  if (!table.property("delta.enableExpiredLogCleanup")) return;
  const midnight = Math.floor((Date.now() - table.property("delta.logRetentionDuration")) / MS_PER_DAY) * MS_PER_DAY;
  const { commits, checkpoints, numbered } = await log.list();
  const firstKept = [...commits].reduce(
    (least, [version, { modifiedMs = Infinity }]) => (modifiedMs > midnight ? Math.min(least, version) : least),
    Infinity,
  );
  const base = checkpoints.find(({ version }) => version < firstKept);
  const expired = numbered.filter(({ version }) => base && version < base.version);
  if (expired.length === 0) return;
  // Nothing else will tell what came before it, so it must be sound.
  await readCheckpoint(log, base!.parts);
  for (const { file } of expired.sort((a, b) => a.version - b.version))
    await log.files.remove({ kind: "file", path: file.path });
}
