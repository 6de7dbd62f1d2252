// A table's history and details, and RESTORE and VACUUM, none of which reads a row.

import { HibanaError } from "#base";
import { DriverFiles } from "#driver";
import { mapConcurrently } from "#storage";
import {
  type AddFile,
  bytesOf,
  DeltaDefinition,
  deltaHistory,
  featuresOf,
  fileKey,
  findGarbage,
  LASTING_PROPERTY,
  pathsOfFile,
  RETENTION_CHECK,
} from "#tables";
import { hadoopUrl } from "../../execution/file-metadata.ts";
import type { TimeTravel } from "../../model/relation.ts";
import { TableEdit } from "./edit.ts";
import { snapshotAsOf } from "./logs.ts";
import type { Answer } from "./rewrite.ts";
import type { TablePlace } from "./scan.ts";

const textOf = (value: unknown): string | null =>
  value === undefined || value === null ? null : typeof value === "string" ? value : JSON.stringify(value);

const textsOf = (values: unknown): Map<string, string | null> | null =>
  values ? new Map(Object.entries(values).map(([name, value]) => [name, textOf(value)])) : null;

const HISTORY = `version long, timestamp timestamp, userId string, userName string, operation string,
  operationParameters map<string, string>, clusterId string, readVersion long, isolationLevel string,
  isBlindAppend boolean, operationMetrics map<string, string>, userMetadata string, engineInfo string`;

export async function history({ log }: TablePlace, limit?: number): Promise<Answer> {
  const rows = (await deltaHistory(log, limit)).map(({ version, timeMs, info }) => [
    version,
    new Date(timeMs),
    ...[info.userId, info.userName, info.operation].map(textOf),
    textsOf(info.operationParameters),
    textOf(info.clusterId),
    info.readVersion ?? null,
    textOf(info.isolationLevel),
    info.isBlindAppend ?? null,
    textsOf(info.operationMetrics),
    ...[info.userMetadata, info.engineInfo].map(textOf),
  ]);
  return [HISTORY, rows];
}

const DETAIL = `format string, id string, name string, description string, location string, createdAt timestamp,
  lastModified timestamp, partitionColumns array<string>, clusteringColumns array<string>, numFiles long, sizeInBytes long,
  properties map<string, string>, minReaderVersion int, minWriterVersion int, tableFeatures array<string>`;

export async function detail({ log }: TablePlace, name?: string): Promise<Answer> {
  const snapshot = await log.latest();
  const { metadata, protocol } = snapshot.table;
  const { files, bytes } = await snapshot.totals();
  const times = [metadata.createdTime, snapshot.lastFile.modifiedMs].map(ms =>
    ms === undefined ? null : new Date(ms),
  );
  const row = [
    ...["delta", metadata.id, name ?? metadata.name, metadata.description, hadoopUrl(log.root)].map(textOf),
    ...times,
    metadata.partitionColumns,
    [],
    files,
    bytes,
    textsOf(metadata.configuration),
    protocol.minReaderVersion,
    protocol.minWriterVersion,
    featuresOf(protocol).sort(),
  ];
  return [DETAIL, [row]];
}

const lacking = (files: AddFile[], others: AddFile[]): AddFile[] => {
  const known = new Set(others.map(fileKey));
  return files.filter(file => !known.has(fileKey(file)));
};

/** Makes a new version with the files, the schema and the properties of an old one. */
export async function restore(place: TablePlace, asOf: TimeTravel): Promise<Answer> {
  const { host, log } = place;
  const old = await snapshotAsOf(host, log, asOf, true);
  return TableEdit.run(place, await log.latest(), async edit => {
    const [wanted, present] = [await old.files(), await edit.transaction.read()];
    const [added, removed] = [lacking(wanted, present), lacking(present, wanted)];
    const driverFiles = DriverFiles.of(host.context.application);
    await mapConcurrently(
      added.flatMap(file => pathsOfFile(log.root, file)),
      async path => {
        if (await (await driverFiles.fileSystemOf(path)).stat(path)) return;
        throw new HibanaError(
          `Version ${old.version} cannot be restored, since ${path} is gone, as after VACUUM. Choose a later version.`,
        );
      },
    );
    const { protocol, metadata } = edit.table;
    const lasting = Object.entries(metadata.configuration).filter(([name]) => LASTING_PROPERTY.test(name));
    const configuration = { ...old.table.metadata.configuration, ...Object.fromEntries(lasting) };
    edit.transaction.define(new DeltaDefinition(protocol, { ...old.table.metadata, configuration }));
    const metrics = {
      tableSizeAfterRestore: bytesOf(wanted),
      numOfFilesAfterRestore: wanted.length,
      numRemovedFiles: removed.length,
      numRestoredFiles: added.length,
      removedFilesSize: bytesOf(removed),
      restoredFilesSize: bytesOf(added),
    };
    await edit.commit({ operation: "RESTORE", parameters: { version: old.version }, metrics, added, removed });
    const columns = Object.keys(metrics).map(name => `${name.replace(/[A-Z]/g, "_$&").toLowerCase()} long`);
    return [columns.join(), [Object.values(metrics)]];
  });
}

/** Answers with the table's path or, in a dry run, with the files that it would delete. */
export async function vacuum({ host, log }: TablePlace, hours: number | undefined, isDryRun: boolean): Promise<Answer> {
  const { files, folders } = await findGarbage(log, hours, host.settings[RETENTION_CHECK]);
  if (isDryRun) return ["path string", files.map(({ path }) => [hadoopUrl(path)])];
  for (const entries of [files, folders]) await mapConcurrently(entries, entry => log.files.remove(entry));
  return ["path string", [[hadoopUrl(log.root)]]];
}
