// Finds the files in a table's folder that no version within the retention needs.

import fs from "node:fs";
import { HibanaError } from "#base";
import { baseName, type Entry, isRemote, mapConcurrently } from "#storage";
import { type AddFile, pathOfUri, type RemoveFile } from "./actions.ts";
import { vectorPath } from "./deletion-vectors.ts";
import { checkWritable } from "./features.ts";
import type { DeltaLog } from "./log.ts";
import { HOUR_MS } from "./properties.ts";

/** Begins the name of the folder in which the tasks of one write leave their files. */
export const DELTA_STAGING_PREFIX = "_hibana-staging-";

export const RETENTION_CHECK = "spark.databricks.delta.retentionDurationCheck.enabled";

export interface Garbage {
  files: (Entry & { kind: "file" })[];
  /** Staging folders that hold nothing else. */
  folders: Entry[];
}

/** The data file of an action, and that of its deletion vector. */
export function pathsOfFile(root: string, { path, deletionVector }: AddFile | RemoveFile): string[] {
  const vector = deletionVector && vectorPath(root, deletionVector);
  return vector ? [pathOfUri(root, path), vector] : [pathOfUri(root, path)];
}

const folded = (path: string): string => path.normalize().toLowerCase();
const hasUuid = (path: string): boolean => /[\da-f]{8}(-[\da-f]{4}){3}-[\da-f]{12}/i.test(baseName(path));

/** What a link leads to is not the table's to delete. */
const isLink = (path: string): boolean =>
  !isRemote(path) && fs.lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink() === true;

/** From the commits themselves, since a checkpoint remembers removed files only for the table's own retention. */
async function removedSince({ entries }: DeltaLog, cutoffMs: number): Promise<RemoveFile[]> {
  const commits = [...(await entries.list()).commits.values()].filter(
    ({ modifiedMs = Infinity }) => modifiedMs >= cutoffMs,
  );
  const actions = await mapConcurrently(commits, file => entries.readActions(file));
  return actions.flat().flatMap(({ remove }) => remove ?? []);
}

/** A file that no commit names may belong to a write that is still running, so only an old one is garbage. */
export async function findGarbage(
  log: DeltaLog,
  hours: number | undefined,
  checksRetention: boolean,
): Promise<Garbage> {
  const startMs = Date.now();
  const snapshot = await log.latest();
  const { table } = snapshot;
  checkWritable(log.root, table.protocol);
  const safeMs = table.property("delta.deletedFileRetentionDuration");
  const retentionMs = hours === undefined ? safeMs : Math.round(hours * HOUR_MS);
  if (retentionMs < safeMs && checksRetention) {
    throw new HibanaError(
      `To retain less than ${safeMs / HOUR_MS} hours could delete the files of writes and queries that are running on ` +
        `${log.root}. Retain more or, if nothing else uses the table, set ${RETENTION_CHECK} to false.`,
    );
  }
  const cutoffMs = startMs - retentionMs;
  const inUse = [
    ...(await snapshot.files()),
    ...(await snapshot.tombstones(cutoffMs)),
    ...(retentionMs > safeMs ? await removedSince(log, cutoffMs) : []),
  ];
  // The log may reach a file by another way than the listing does, such as a link, or a name in another case.
  const isNamedAlone = ({ path }: AddFile | RemoveFile): boolean => /^[^/]*:\/|(^|\/)\.*\//.test(path);
  const needed = new Set(
    inUse.flatMap(file =>
      pathsOfFile(log.root, file).map(path => folded(isNamedAlone(file) || hasUuid(path) ? baseName(path) : path)),
    ),
  );
  const isNeeded = (path: string): boolean => needed.has(folded(path)) || needed.has(folded(baseName(path)));
  const visible = [
    DELTA_STAGING_PREFIX,
    "_change_data",
    ...table.partitionFields.map(field => `${table.physicalName(field)}=`),
  ];
  const isHidden = (name: string): boolean => /^[._]/.test(name) && !visible.some(start => name.startsWith(start));
  const garbage: Garbage = { files: [], folders: [] };
  for (let folders = [log.root]; folders.length > 0; ) {
    const below = await mapConcurrently(folders, async folder => {
      const entries = await log.files.list(folder);
      const isAnotherTable = folder !== log.root && entries.some(({ path }) => baseName(path) === "_delta_log");
      const shown = isAnotherTable ? [] : entries.filter(({ path }) => !isHidden(baseName(path)));
      const files = shown.filter(entry => entry.kind === "file");
      const old = files.filter(({ path, modifiedMs = Infinity }) => modifiedMs < cutoffMs && !isNeeded(path));
      for (const file of old) garbage.files.push(file);
      const isDeserted =
        baseName(folder).startsWith(DELTA_STAGING_PREFIX) && old.length > 0 && old.length === entries.length;
      if (isDeserted) garbage.folders.push({ kind: "folder", path: folder });
      return shown.flatMap(({ kind, path }) => (kind === "folder" && !isLink(path) ? path : []));
    });
    folders = below.flat();
  }
  return garbage;
}
