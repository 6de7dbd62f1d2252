// A change to a table. It works on one snapshot, and then claims the next version by making that file of the log, which
// only one writer can. If another was first, it goes on to the version after, unless the other commit changed what it
// has read. So the table is always what the commits give when they are run one after another, in the log's order.

import { randomUUID } from "node:crypto";
import { isDeepStrictEqual } from "node:util";
import { HibanaError, VERSION } from "#base";
import type { ListedFile } from "#plan";
import { writeOnce } from "#storage";
import { type Action, type AddFile, type AppTransaction, actionLines, fileKey, removalOf } from "./actions.ts";
import { removeExpiredLog, wantsCheckpoint, writeCheckpoint } from "./checkpoints.ts";
import { DeltaDefinition } from "./definition.ts";
import { checkReadable, checkWritable, lackedFeature } from "./features.ts";
import { FileSet } from "./file-set.ts";
import { commitInfoOf } from "./history.ts";
import type { DeltaLog } from "./log.ts";
import { notesIn } from "./schema.ts";
import type { FileChoice } from "./skipping.ts";
import { chooseFiles, type DeltaSnapshot } from "./snapshot.ts";

/** Another writer's commit came first, and changed what this one relied on. Nothing was committed, so it can be run again. */
export class DeltaConflictError extends HibanaError {
  override name = "DeltaConflictError";
}

export interface DeltaCommit {
  operation: string;
  /** Those that are not strings are kept as JSON. */
  parameters?: Record<string, unknown>;
  metrics?: Record<string, number>;
  added?: AddFile[];
  removed?: AddFile[];
  /** Set if the added files hold just the rows of the removed ones. */
  keepsRows?: boolean;
  userMetadata?: string;
}

/** How often a store may refuse a version that then proves to be free, as S3 does while two writes of it overlap. */
const MAX_EMPTY_REFUSALS = 20;

const asTexts = (values: Record<string, unknown> = {}): Record<string, string> =>
  Object.fromEntries(
    Object.entries(values).flatMap(([name, value]) =>
      value === undefined ? [] : [[name, typeof value === "string" ? value : JSON.stringify(value)]],
    ),
  );

const isSameJson = (a: unknown, b: unknown): boolean =>
  isDeepStrictEqual(JSON.parse(JSON.stringify(a ?? null)), JSON.parse(JSON.stringify(b ?? null)));

export class DeltaTransaction {
  readonly log: DeltaLog;
  /** A table that is being made has none. */
  readonly snapshot: DeltaSnapshot | undefined;
  /** Set once the commit may be in the log, so that its files must stay. */
  mayHaveCommitted = false;
  readonly #id = randomUUID();
  readonly #choices: FileChoice[] = [];
  readonly #filesRead = new Set<string>();
  #table?: DeltaDefinition;
  #app?: AppTransaction;

  constructor(log: DeltaLog, snapshot: DeltaSnapshot | undefined) {
    this.log = log;
    this.snapshot = snapshot;
    this.#table = snapshot?.table;
    if (snapshot) checkWritable(log.root, snapshot.table.protocol);
  }

  /** As the commit will leave it. */
  get table(): DeltaDefinition {
    return this.#table!;
  }

  /** Whether there is something to commit besides files. */
  get changesTable(): boolean {
    const before = this.snapshot?.table;
    return (
      this.#app !== undefined ||
      !isSameJson([before?.metadata, before?.protocol], [this.table.metadata, this.table.protocol])
    );
  }

  define(table: DeltaDefinition): void {
    checkReadable(this.log.root, table.protocol);
    checkWritable(this.log.root, table.protocol);
    this.#table = table;
  }

  /** The files that may hold the chosen rows. A commit that adds or removes such a file meanwhile is a conflict. */
  async read(choice: FileChoice = {}): Promise<AddFile[]> {
    const files = (await this.snapshot?.files(choice)) ?? [];
    this.#choices.push(choice);
    for (const file of files) this.#filesRead.add(fileKey(file));
    return files;
  }

  /** Makes the commit that of an application's batch. Gives false if the table has that batch, or a later one. */
  claimBatch(appId: string, version: number): boolean {
    this.#app = { appId, version, lastUpdated: Date.now() };
    const last = this.snapshot?.appTransaction(appId);
    return !last || BigInt(last.version) < version;
  }

  /** Throws unless the table lets rows be added. */
  checkAdding(): void {
    if (notesIn(this.table.fields).some(name => name.startsWith("delta.identity.")))
      throw lackedFeature(this.log.root, "add rows to", "the table feature identityColumns");
  }

  /** Throws unless the table lets rows be changed or removed: some rows of a file, unless `takesWholeFiles`. */
  checkChanging(takesWholeFiles: boolean): void {
    const { root } = this.log;
    const table = this.snapshot?.table;
    const unset = "Set that to false with ALTER TABLE … SET TBLPROPERTIES";
    if (table?.supports("appendOnly") && table.property("delta.appendOnly"))
      throw new HibanaError(`The Delta table ${root} only takes new rows, since delta.appendOnly is true. ${unset}.`);
    if (takesWholeFiles || !table?.supports("changeDataFeed") || !table.property("delta.enableChangeDataFeed")) return;
    const cure = `It is on because delta.enableChangeDataFeed is true. ${unset}, or use an engine that has it.`;
    throw lackedFeature(root, "change rows of", "the table feature changeDataFeed", cure);
  }

  /** Gives the version, or undefined if another writer has committed the same batch of the application meanwhile. */
  async commit(change: DeltaCommit): Promise<number | undefined> {
    const { entries, files } = this.log;
    if (change.removed?.length && !change.keepsRows) this.checkChanging(true);
    let previous = await this.#lastCommit();
    if (!this.snapshot) await files.makeFolder(entries.folder);
    for (let version = (this.snapshot?.version ?? -1) + 1, emptyRefusals = 0; ; ) {
      const winner = await entries.findCommit(version);
      if (winner) {
        const actions = await entries.readActions(winner);
        // A store may take a write, lose its answer, and then refuse the same write when it is sent again.
        if (actions.some(({ commitInfo }) => commitInfo?.txnId === this.#id)) return version;
        this.mayHaveCommitted = false;
        if (this.#isDoneBy(actions)) return undefined;
        await this.#checkAgainst(version, actions, change);
        [previous, emptyRefusals] = [winner, 0];
        version++;
        continue;
      }
      const path = entries.pathOf(version);
      if (emptyRefusals++ > MAX_EMPTY_REFUSALS)
        throw new HibanaError(`The store refuses to make ${path}, though there is no such file. Try again later.`);
      const text = actionLines(await this.#actions(change, version, previous));
      this.mayHaveCommitted = true;
      const isMade = await writeOnce(files, path, text).catch(async error => {
        // Only the answer may have been lost. If the file is there, the next turn finds out whose it is.
        if (await entries.findCommit(version).catch(() => undefined)) return false;
        throw error;
      });
      if (!isMade) continue;
      await files.flush(path);
      return version;
    }
  }

  /** Writes a checkpoint if one is due. The commit stands whether or not this succeeds. */
  async tidyUp(version: number): Promise<void> {
    const { log } = this;
    const latest = await log.latest();
    const isItsTurn = version % this.table.property("delta.checkpointInterval") === 0 || latest.version === version;
    const snapshot = !isItsTurn ? undefined : latest.version === version ? latest : await log.at(version);
    if (!snapshot || !wantsCheckpoint(snapshot)) return;
    await writeCheckpoint(log.entries, snapshot);
    log.forget();
    await removeExpiredLog(log.entries, snapshot);
  }

  /** That of the snapshot. A table that has been deleted meanwhile, and perhaps made again, must not be added to. */
  async #lastCommit(): Promise<ListedFile | undefined> {
    const { snapshot, log } = this;
    if (!snapshot) return undefined;
    const now = await log.files.stat(snapshot.lastFile.path);
    const isSame = now?.kind === "file" && now.version === snapshot.lastFile.version;
    if (!isSame && (!now || (await log.find())?.table.metadata.id !== snapshot.table.metadata.id))
      throw new DeltaConflictError(`The Delta table ${log.root} was deleted while this ran. Run it again.`);
    return this.table.stampsCommits ? log.entries.findCommit(snapshot.version) : undefined;
  }

  #isDoneBy(actions: Action[]): boolean {
    const app = this.#app;
    return actions.some(({ txn }) => app && txn?.appId === app.appId && BigInt(txn.version) >= BigInt(app.version));
  }

  async #checkAgainst(version: number, actions: Action[], change: DeltaCommit): Promise<void> {
    const clash = await this.#clashWith(actions, change);
    if (!clash) return;
    const operation = actions.find(({ commitInfo }) => commitInfo)?.commitInfo?.operation ?? "a commit";
    throw new DeltaConflictError(
      `This ${change.operation} conflicts with version ${version} of the Delta table ${this.log.root} (${operation}), ` +
        `which another writer committed meanwhile, and which ${clash}. Nothing was changed. Run it again.`,
    );
  }

  /** What another commit did that this one cannot follow. */
  async #clashWith(actions: Action[], { removed = [], keepsRows }: DeltaCommit): Promise<string | undefined> {
    if (!this.snapshot) return "made the table";
    if (actions.some(({ protocol }) => protocol)) return "changed the table's protocol";
    if (actions.some(({ metaData }) => metaData)) return "changed the table's schema or properties";
    if (actions.some(({ txn }) => txn && txn.appId === this.#app?.appId)) return "has the same txnAppId";
    const own = new Set(removed.map(fileKey));
    const isNeeded = (key: string): boolean => own.has(key) || (!keepsRows && this.#filesRead.has(key));
    if (actions.some(({ remove }) => remove && isNeeded(fileKey(remove)))) return "removed files that this one read";
    const additions = actions.filter(({ add }) => add?.dataChange);
    if (keepsRows || additions.length === 0) return undefined;
    const added = new FileSet().after(additions);
    for (const choice of this.#choices) {
      if ((await chooseFiles(added, this.snapshot.table, choice)).length > 0)
        return "added rows that this one would have read";
    }
    return undefined;
  }

  /** The table, with the properties that say from which version on its commits hold their times. */
  #notingStamps(version: number, stamp: number | undefined): DeltaDefinition {
    const { table, snapshot } = this;
    if (stamp === undefined || !snapshot || snapshot.table.stampsCommits) return table;
    const properties = {
      ...table.metadata.configuration,
      "delta.inCommitTimestampEnablementVersion": String(version),
      "delta.inCommitTimestampEnablementTimestamp": String(stamp),
    };
    return DeltaDefinition.of({ properties }, table);
  }

  async #stampAfter(previous: ListedFile | undefined): Promise<number | undefined> {
    if (!this.table.stampsCommits) return undefined;
    const before = previous && ((await commitInfoOf(this.log, previous)).inCommitTimestamp ?? previous.modifiedMs);
    return Math.max(Date.now(), (before ?? 0) + 1);
  }

  async #actions(change: DeltaCommit, version: number, previous: ListedFile | undefined): Promise<Action[]> {
    const { added = [], removed = [], keepsRows = false } = change;
    const inCommitTimestamp = await this.#stampAfter(previous);
    const [before, { metadata, protocol }] = [this.snapshot?.table, this.#notingStamps(version, inCommitTimestamp)];
    const commitInfo = {
      inCommitTimestamp,
      timestamp: inCommitTimestamp ?? Date.now(),
      operation: change.operation,
      operationParameters: asTexts(change.parameters),
      readVersion: this.snapshot?.version,
      isolationLevel: keepsRows ? "SnapshotIsolation" : "Serializable",
      isBlindAppend: this.#choices.length === 0 && removed.length === 0,
      operationMetrics: asTexts(change.metrics),
      userMetadata: change.userMetadata,
      engineInfo: `hibana/${VERSION}`,
      txnId: this.#id,
    };
    return [
      { commitInfo },
      ...(isSameJson(metadata, before?.metadata) ? [] : [{ metaData: metadata }]),
      ...(isSameJson(protocol, before?.protocol) ? [] : [{ protocol }]),
      ...(this.#app ? [{ txn: this.#app }] : []),
      ...removed.map(file => removalOf(file, !keepsRows)),
      ...added.map(file => ({ add: { ...file, dataChange: !keepsRows } })),
    ];
  }
}
