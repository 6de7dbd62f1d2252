// The lines of a Delta log, under the protocol's names. What is unknown in them is ignored, as the protocol asks.

import { unescape as unescapePercents } from "node:querystring";
import { HibanaError } from "#base";
import { childOf, locate } from "#storage";

export interface Protocol {
  minReaderVersion: number;
  minWriterVersion: number;
  readerFeatures?: string[];
  writerFeatures?: string[];
}

export interface Metadata {
  id: string;
  name?: string;
  description?: string;
  format: { provider: string; options: Record<string, string> };
  schemaString: string;
  partitionColumns: string[];
  configuration: Record<string, string>;
  createdTime?: number;
}

export interface DeletionVector {
  storageType: string;
  pathOrInlineDv: string;
  offset?: number;
  sizeInBytes: number;
  cardinality: number;
}

/** By the physical name of each partition column. */
export type PartitionValues = Record<string, string | null>;

export interface AddFile {
  /** A URI, which is usually relative to the table. */
  path: string;
  partitionValues: PartitionValues;
  size: number;
  modificationTime: number;
  dataChange: boolean;
  stats?: string;
  tags?: Record<string, string>;
  deletionVector?: DeletionVector;
}

export type ScannedFile = Omit<AddFile, "dataChange" | "stats" | "tags">;

export interface RemoveFile {
  path: string;
  deletionTimestamp?: number;
  dataChange: boolean;
  extendedFileMetadata?: boolean;
  partitionValues?: PartitionValues;
  size?: number;
  tags?: Record<string, string>;
  deletionVector?: DeletionVector;
}

export interface AppTransaction {
  appId: string;
  /** Digits, where a number would round them. */
  version: number | string;
  lastUpdated?: number;
}

export interface CommitInfo {
  timestamp?: number;
  inCommitTimestamp?: number;
  operation?: string;
  txnId?: string;
  [more: string]: unknown;
}

/** Just one of these is set. */
export interface Action {
  commitInfo?: CommitInfo;
  metaData?: Metadata;
  protocol?: Protocol;
  txn?: AppTransaction;
  add?: AddFile;
  remove?: RemoveFile;
  domainMetadata?: { domain: string; configuration: string; removed: boolean };
  checkpointMetadata?: { version: number };
  sidecar?: { path: string; sizeInBytes: number };
}

export const damagedLog = (path: string, why: string, cause?: unknown): HibanaError =>
  new HibanaError(
    `The Delta log is damaged: ${path} ${why}. Restore that from a copy, or read an earlier version of the table ` +
      "with the option versionAsOf.",
    { cause },
  );

/** Writers differ in whether they leave a field out or make it null. */
function dropNulls(body: Record<string, unknown>): void {
  for (const name in body) if (body[name] === null) body[name] = undefined;
}

function isComplete({ add, remove, metaData, protocol, txn }: Action): boolean {
  if (add) return typeof add.path === "string" && typeof add.size === "number";
  if (remove) return typeof remove.path === "string";
  if (metaData) return typeof metaData.schemaString === "string" && Array.isArray(metaData.partitionColumns);
  if (protocol) return Number.isInteger(protocol.minReaderVersion) && Number.isInteger(protocol.minWriterVersion);
  return !txn || (typeof txn.appId === "string" && txn.version !== undefined);
}

export function parseAction(line: string): Action {
  const action = JSON.parse(line);
  dropNulls(action);
  for (const kind in action) dropNulls(action[kind]);
  if (typeof action !== "object" || !isComplete(action)) throw new TypeError("A required field is missing.");
  if (action.txn && !Number.isSafeInteger(action.txn.version))
    action.txn.version = /"version"\s*:\s*(-?\d+)/.exec(line)![1];
  return action;
}

export function parseActions(text: string, path: string): Action[] {
  const actions = text.split("\n").flatMap((line, index) => {
    try {
      return line.trim() === "" ? [] : parseAction(line);
    } catch (error) {
      throw damagedLog(path, `has no whole action on line ${index + 1}`, error);
    }
  });
  if (actions.length === 0) throw damagedLog(path, "is empty");
  return actions;
}

export const actionLines = (actions: Iterable<Action>): string =>
  Array.from(actions, action => `${JSON.stringify(action)}\n`).join("");

const plainPath = (uri: string): string => (uri.includes("%") ? unescapePercents(uri) : uri).replace(/^file:\/+/, "/");

/** What makes two actions speak of one file, however each spells its URI. `fileKeySql` must agree. */
export function fileKey({ path, deletionVector: vector }: ScannedFile | RemoveFile): string {
  return plainPath(path) + (vector ? `\n${vector.storageType}${vector.pathOrInlineDv}@${vector.offset ?? ""}` : "");
}

export const fileKeySql = (file: string): string =>
  `regexp_replace(CASE WHEN contains(${file}.path, '%') THEN coalesce(try(url_decode(${file}.path)), ${file}.path)
    ELSE ${file}.path END, '^file:/+', '/') || coalesce(chr(10) || ${file}.deletionVector.storageType ||
    ${file}.deletionVector.pathOrInlineDv || '@' || coalesce(${file}.deletionVector."offset"::VARCHAR, ''), '')`;

/** Where the file of an action is. */
export function pathOfUri(folder: string, uri: string): string {
  if (uri.startsWith("file:/")) return locate(uri, folder);
  return /^([a-z][a-z0-9+.-]*:)?\//i.test(uri) ? locate(plainPath(uri), folder) : childOf(folder, plainPath(uri));
}

export const uriOfPath = (relative: string): string => encodeURI(relative).replace(/[#?]/g, encodeURIComponent);

export function removalOf({ path, partitionValues, size, tags, deletionVector }: AddFile, dataChange: boolean): Action {
  const deletionTimestamp = Date.now();
  return {
    remove: {
      path,
      deletionTimestamp,
      dataChange,
      extendedFileMetadata: true,
      partitionValues,
      size,
      tags,
      deletionVector,
    },
  };
}

export const bytesOf = (files: AddFile[]): number => files.reduce((sum, { size }) => sum + size, 0);

/** The rows that a file still has, if its statistics say. */
export function liveRowsOf({ stats, deletionVector }: AddFile): number | undefined {
  try {
    const written = JSON.parse(stats ?? "{}").numRecords;
    return typeof written === "number" ? written - (deletionVector?.cardinality ?? 0) : undefined;
  } catch {
    // A table is whole without its statistics.
    return undefined;
  }
}
