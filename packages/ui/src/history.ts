import fs from "node:fs";
import path from "node:path";
import { HibanaError } from "#base";
import { homeFolder } from "#protocol";
import type { ConnectionSettings } from "#settings";
import { describeEventLog, EVENT_LOG_SUFFIX, EventLogReader } from "./event-log.ts";
import type { ApplicationState } from "./model/state.ts";
import type { ApplicationListing, Source } from "./source.ts";

/** Deep enough for the masters' work folders within the home folder. */
const SEARCH_DEPTH = 3;
const RETAINED_LOGS = 200;

function logsIn(folder: string, depth: number): string[] {
  let entries: fs.Dirent[];
  try {
    entries = fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    // A folder beside the logs may be someone else's, or have just been deleted.
    return [];
  }
  return entries.flatMap(entry => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return depth > 0 ? logsIn(file, depth - 1) : [];
    return entry.name.endsWith(EVENT_LOG_SUFFIX) ? [file] : [];
  });
}

/** Where a driver's log goes. Only hibana's own folder is ever pruned. */
export function prepareLogFolder(chosen: string | undefined, connection: ConnectionSettings): string {
  const folder = chosen ? path.resolve(chosen) : path.join(homeFolder(connection), "history");
  try {
    fs.mkdirSync(folder, { recursive: true, mode: 0o700 });
    fs.accessSync(folder, fs.constants.W_OK);
  } catch (error) {
    const { code } = error as NodeJS.ErrnoException;
    throw new HibanaError(`Cannot write event logs in ${folder} (${code}). Choose another spark.eventLog.dir.`);
  }
  if (chosen) return folder;
  const changedMs = (file: string): number => fs.statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const logs = logsIn(folder, 0).map(file => ({ file, changedMs: changedMs(file) }));
  logs.sort((a, b) => b.changedMs - a.changedMs);
  for (const { file } of logs.slice(RETAINED_LOGS - 1)) fs.rmSync(file, { force: true });
  return folder;
}

/** The applications whose logs are in a folder. It is looked through again at each listing. */
export class History implements Source {
  readonly kind = "history";
  readonly title: string;
  private readonly warn: (message: string) => void;
  private readonly reader = new EventLogReader();
  private readonly refused = new Set<string>();
  private files = new Map<string, string>();

  constructor(folder: string, warn: (message: string) => void) {
    if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new HibanaError(
        `There is no folder ${folder}. Run a program with --event-log, or name the folder of its log.`,
      );
    }
    this.title = folder;
    this.warn = warn;
  }

  executors(): [] {
    return [];
  }

  applications(): ApplicationListing[] {
    const found = logsIn(this.title, SEARCH_DEPTH).flatMap(file => {
      const listing = this.list(file);
      return listing ? [[listing.id, { file, listing }] as const] : [];
    });
    // A driver and its master may both have kept a log.
    const distinct = [...new Map(found).values()];
    this.files = new Map(distinct.map(({ file, listing }) => [listing.id, file]));
    return distinct.map(({ listing }) => listing).sort((a, b) => a.submittedMs - b.submittedMs);
  }

  application(id: string): ApplicationListing | undefined {
    const file = this.files.get(id);
    return (file && this.list(file)) || this.applications().find(listing => listing.id === id);
  }

  stateOf(id: string): ApplicationState | undefined {
    const file = this.files.get(id);
    return file ? this.reader.read(file) : undefined;
  }

  private list(file: string): ApplicationListing | undefined {
    try {
      const { id, name, sessionMs, ending } = describeEventLog(file);
      return { id, name, deployMode: "client", coresInUse: 0, submittedMs: sessionMs, state: "unfinished", ...ending };
    } catch (error) {
      if (!this.refused.has(file)) this.warn((error as Error).message);
      this.refused.add(file);
      return undefined;
    }
  }
}
