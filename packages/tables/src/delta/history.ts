// When each version was made, and by what.

import { HibanaError } from "#base";
import type { ListedFile } from "#plan";
import { mapConcurrently } from "#storage";
import type { CommitInfo } from "./actions.ts";
import { DeltaLog } from "./log.ts";

export interface DatedCommit {
  version: number;
  timeMs: number;
  file: ListedFile;
}

export const commitInfoOf = async (log: DeltaLog, file: ListedFile): Promise<CommitInfo> =>
  (await log.entries.readActions(file)).find(action => action.commitInfo)?.commitInfo ?? {};

/** Oldest first. A commit has the time of its file, made later than the one before, unless it holds its own. */
async function datedCommits(log: DeltaLog): Promise<{ commits: DatedCommit[]; earliest: number }> {
  const { table } = await log.latest();
  const firstStamped = table.stampsCommits ? table.property("delta.inCommitTimestampEnablementVersion") : Infinity;
  const listing = await log.entries.list();
  const inOrder = [...listing.commits].sort(([a], [b]) => a - b);
  const commits = await mapConcurrently(inOrder, async ([version, file]) => {
    const info = version >= firstStamped || !file.modifiedMs ? await commitInfoOf(log, file) : {};
    return { version, file, timeMs: info.inCommitTimestamp ?? file.modifiedMs ?? info.timestamp ?? 0 };
  });
  for (const [index, commit] of commits.entries()) {
    if (index > 0 && commit.version < firstStamped)
      commit.timeMs = Math.max(commit.timeMs, commits[index - 1].timeMs + 1);
  }
  return { commits, earliest: DeltaLog.earliestIn(listing) };
}

/** Newest first. */
export async function deltaHistory(log: DeltaLog, limit = Infinity): Promise<(DatedCommit & { info: CommitInfo })[]> {
  const wanted = (await datedCommits(log)).commits.reverse().slice(0, limit);
  return mapConcurrently(wanted, async commit => ({ ...commit, info: await commitInfoOf(log, commit.file) }));
}

/** The version that the table had at a time. As in Delta, a time after the last commit is refused, as its answer could change. */
export async function versionAtTime(log: DeltaLog, timeMs: number, mayBeLater = false): Promise<number> {
  const { commits, earliest } = await datedCommits(log);
  const usable = commits.filter(({ version }) => version >= earliest);
  const found = usable.findLast(commit => commit.timeMs <= timeMs);
  if (found && (mayBeLater || timeMs <= usable.at(-1)!.timeMs)) return found.version;
  const text = (ms: number): string => new Date(ms).toISOString();
  const span =
    usable.length > 0 ? `Choose a time from ${text(usable[0].timeMs)} to ${text(usable.at(-1)!.timeMs)}, or` : "Choose";
  throw new HibanaError(`${text(timeMs)} is outside the history of the Delta table ${log.root}. ${span} a version.`);
}
