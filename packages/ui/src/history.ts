import fs from "node:fs";
import path from "node:path";
import { HibanaError } from "#base";
import { hasEnded } from "#plan";
import { homeFolder } from "#protocol";
import type { ConnectionSettings } from "#settings";
import {
  type OutputLine,
  readDriverOutput,
  readSavedApplication,
  STATE_FILE,
  STATE_VERSION,
} from "./application-folder.ts";
import { describeEventLog, EVENT_LOG_SUFFIX, EventLogReader } from "./event-log.ts";
import type { ApplicationState } from "./model/state.ts";
import type { ApplicationListing, Source } from "./source.ts";

/** Deep enough for the masters' work folders within the home folder. */
const SEARCH_DEPTH = 3;
const RETAINED_LOGS = 200;

const isLog = (file: string): boolean => file.endsWith(EVENT_LOG_SUFFIX);

function filesIn(folder: string, depth: number): string[] {
  let entries: fs.Dirent[];
  try {
    entries = fs.readdirSync(folder, { withFileTypes: true });
  } catch {
    // A folder beside the logs may be someone else's, or have just been deleted.
    return [];
  }
  return entries.flatMap(entry => {
    const file = path.join(folder, entry.name);
    if (entry.isDirectory()) return depth > 0 ? filesIn(file, depth - 1) : [];
    return [file];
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
  const logs = filesIn(folder, 0)
    .filter(isLog)
    .map(file => ({ file, changedMs: changedMs(file) }));
  logs.sort((a, b) => b.changedMs - a.changedMs);
  for (const { file } of logs.slice(RETAINED_LOGS - 1)) fs.rmSync(file, { force: true });
  return folder;
}

/** What a master has saved of an application, unless the file is some other program's. */
function savedIn(folder: string): ApplicationListing | undefined {
  try {
    const { version, application } = readSavedApplication(folder);
    if (version !== STATE_VERSION || !application.id || !application.deployMode) return undefined;
    return hasEnded(application) ? application : { ...application, state: "unfinished" };
  } catch {
    return undefined;
  }
}

/** An application has either or both. */
interface Traces {
  log?: string;
  mastersFolder?: string;
}

/** The applications whose logs are in a folder. It is looked through again at each listing. */
export class History implements Source {
  readonly kind = "history";
  readonly title: string;
  readonly #warn: (message: string) => void;
  readonly #reader = new EventLogReader();
  readonly #refused = new Set<string>();
  #traces = new Map<string, Traces>();

  constructor(folder: string, warn: (message: string) => void) {
    if (!fs.statSync(folder, { throwIfNoEntry: false })?.isDirectory()) {
      throw new HibanaError(
        `There is no folder ${folder}. Run a program with --event-log, or name the folder of its log.`,
      );
    }
    this.title = folder;
    this.#warn = warn;
  }

  executors(): [] {
    return [];
  }

  applications(): ApplicationListing[] {
    const files = filesIn(this.title, SEARCH_DEPTH);
    const found: Traces[] = [
      ...files.filter(isLog).map(log => ({ log })),
      ...files.filter(file => path.basename(file) === STATE_FILE).map(file => ({ mastersFolder: path.dirname(file) })),
    ];
    // A driver and its master may both have kept a log. What the master has saved comes last, and so it stands.
    const listings = new Map<string, ApplicationListing>();
    this.#traces = new Map();
    for (const traces of found) {
      const listing = this.#describe(traces);
      if (!listing) continue;
      listings.set(listing.id, listing);
      this.#traces.set(listing.id, { ...this.#traces.get(listing.id), ...traces });
    }
    return [...listings.values()].sort((a, b) => a.submittedMs - b.submittedMs);
  }

  application(id: string): ApplicationListing | undefined {
    const traces = this.#traces.get(id);
    return (traces?.log && this.#describe(traces)) || this.applications().find(listing => listing.id === id);
  }

  stateOf(id: string): ApplicationState | undefined {
    const log = this.#traces.get(id)?.log;
    return log ? this.#reader.read(log) : undefined;
  }

  async driverOutput(id: string): Promise<OutputLine[] | undefined> {
    const folder = this.#traces.get(id)?.mastersFolder;
    return folder ? readDriverOutput(folder) : undefined;
  }

  #describe({ log, mastersFolder }: Traces): ApplicationListing | undefined {
    return mastersFolder ? savedIn(mastersFolder) : this.#list(log!);
  }

  #list(file: string): ApplicationListing | undefined {
    try {
      const { id, name, sessionMs, ending } = describeEventLog(file);
      return { id, name, deployMode: "client", coresInUse: 0, submittedMs: sessionMs, state: "unfinished", ...ending };
    } catch (error) {
      if (!this.#refused.has(file)) this.#warn((error as Error).message);
      this.#refused.add(file);
      return undefined;
    }
  }
}
