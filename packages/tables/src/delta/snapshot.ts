// A table as it is at one version. It never changes.

import { HibanaError } from "#base";
import type { ListedFile } from "#plan";
import {
  type Action,
  type AddFile,
  type AppTransaction,
  damagedLog,
  type Metadata,
  type Protocol,
  parseAction,
  type RemoveFile,
  type ScannedFile,
} from "./actions.ts";
import { DeltaDefinition } from "./definition.ts";
import { checkReadable, lackedFeature } from "./features.ts";
import { FileSet } from "./file-set.ts";
import { chosenSql, type FileChoice } from "./skipping.ts";

/** What replaying a log has found so far. */
export interface TableState {
  files: FileSet;
  protocol?: Protocol;
  metadata?: Metadata;
  /** The last `txn` of each application, and `domainMetadata` of each domain. */
  notes: ReadonlyMap<string, Action>;
}

export const NO_TABLE: TableState = { files: new FileSet(), notes: new Map() };

export function replayed(state: TableState, actions: Action[]): TableState {
  let { protocol, metadata } = state;
  const notes = new Map(state.notes);
  for (const action of actions) {
    protocol = action.protocol ?? protocol;
    metadata = action.metaData ?? metadata;
    const { txn, domainMetadata: domain } = action;
    if (txn) notes.set(`txn ${txn.appId}`, action);
    if (domain?.removed) notes.delete(`domain ${domain.domain}`);
    else if (domain) notes.set(`domain ${domain.domain}`, action);
  }
  return { files: state.files.after(actions), protocol, metadata, notes };
}

function definitionOf(root: string, version: number, { protocol, metadata }: TableState): DeltaDefinition {
  const where = `${root}/_delta_log`;
  if (!protocol || !metadata)
    throw damagedLog(where, `has no ${protocol ? "metaData" : "protocol"} action up to version ${version}`);
  checkReadable(root, protocol);
  const provider = metadata.format?.provider ?? "parquet";
  if (provider !== "parquet") throw lackedFeature(root, "read", `files of ${provider}`);
  try {
    return new DeltaDefinition(protocol, metadata);
  } catch (error) {
    throw error instanceof HibanaError ? error : damagedLog(where, `has no valid schema at version ${version}`, error);
  }
}

export interface TableTotals {
  files: number;
  bytes: number;
  /** An estimate, where files have no statistics. */
  rows: number;
}

const GUESSED_ROW_BYTES = 32;
const FILES_IN_A_TEXT = 2048;

/** Statistics that a checkpoint holds as a struct give only their count. */
export async function chooseFiles(files: FileSet, table: DeltaDefinition, choice: FileChoice): Promise<AddFile[]> {
  const count = "CASE WHEN file.stats IS NULL THEN try(stats->>'numRecords')::BIGINT END";
  const rows = await files.query(
    `SELECT to_json({"add": file}), ${count} ${chosenSql(table, choice)}`,
    choice.timeZone,
  );
  return rows.map(([line, records]) => {
    const file = parseAction(line as string).add!;
    if (records !== null) file.stats = `{"numRecords":${records}}`;
    return file;
  });
}

export class DeltaSnapshot {
  readonly version: number;
  readonly table: DeltaDefinition;
  readonly state: TableState;
  /** The last file of the log that it was made from. */
  readonly lastFile: ListedFile;
  /** How many commits it has replayed since a checkpoint. */
  readonly replayedCommits: number;
  #totals?: TableTotals;

  constructor(root: string, version: number, state: TableState, lastFile: ListedFile, replayedCommits: number) {
    this.version = version;
    this.table = definitionOf(root, version, state);
    this.state = state;
    this.lastFile = lastFile;
    this.replayedCommits = replayedCommits;
  }

  /** The files that may hold the chosen rows. */
  files(choice: FileChoice = {}): Promise<AddFile[]> {
    return chooseFiles(this.state.files, this.table, choice);
  }

  /** As `files`, with only what a reader needs of each, which is faster for many. */
  async filesToScan(choice: FileChoice = {}): Promise<ScannedFile[]> {
    const fields = ["path", "partitionValues", "size", "modificationTime", "deletionVector"].map(
      name => `${name} := file.${name}`,
    );
    const numbered = `SELECT row_number() OVER () AS place, struct_pack(${fields}) AS file ${chosenSql(this.table, choice)}`;
    const sql = `SELECT to_json(list(file)) FROM (${numbered}) GROUP BY place // ${FILES_IN_A_TEXT} ORDER BY min(place)`;
    return (await this.state.files.query(sql, choice.timeZone)).flatMap(([text]) => JSON.parse(text as string));
  }

  /** The files that were removed after a time. */
  async tombstones(sinceMs: number): Promise<RemoveFile[]> {
    const sql = `SELECT to_json({"remove": file}) FROM tombstones WHERE file.deletionTimestamp > ${sinceMs}`;
    return (await this.state.files.query(sql)).map(([line]) => parseAction(line as string).remove!);
  }

  async totals(): Promise<TableTotals> {
    if (this.#totals) return this.#totals;
    const rows = `coalesce(try((stats->>'numRecords')::BIGINT), file.size // ${GUESSED_ROW_BYTES})`;
    const [sums] = await this.state.files.query(`SELECT count(*), sum(file.size), sum(${rows}) FROM live`);
    return (this.#totals = { files: Number(sums[0]), bytes: Number(sums[1]), rows: Number(sums[2]) });
  }

  appTransaction(appId: string): AppTransaction | undefined {
    return this.state.notes.get(`txn ${appId}`)?.txn;
  }
}
