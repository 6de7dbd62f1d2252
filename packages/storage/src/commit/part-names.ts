// The names under which parts are published, which must fit the disk and what the output already holds.
import { randomBytes } from "node:crypto";
import { HibanaError, remembered } from "#base";
import type { StagedPart } from "#plan";
import { isPartitionFolder, nameOnWindows, partitionOf } from "../partition-folders.ts";
import { baseName, childOf, isWindowsPath } from "../paths.ts";
import { addsToOutput, type Commit } from "./protocol.ts";

/** What the parts that one save added to a folder have in common, and no others. */
export const tagOf = (path: string): string | undefined => /-([0-9a-f]{16})(\.|$)/.exec(baseName(path))?.[1];

/** The disks of macOS and Windows usually take `US` and `us` for one name, so their rows would get one value. */
async function refuseMerging({ files, output, work }: Commit, one: string, other: string): Promise<void> {
  const trial = childOf(work, "names");
  await files.makeFolder(childOf(trial, one));
  const areMerged = await files.stat(childOf(trial, other));
  await files.remove({ kind: "folder", path: trial });
  if (!areMerged) return;
  throw new HibanaError(
    `The disk of ${output} takes the folders ${one} and ${other} for the same, so nothing was saved. Spell the ` +
      "column's values in one way, as with lower(), or save to a disk that tells them apart.",
  );
}

/** Names the parts whose `name` starts from `folder`. A partition that is there already keeps its spelling. */
async function placeIn(commit: Commit, folder: string, parts: StagedPart[], exists: boolean): Promise<StagedPart[]> {
  const byFolder = new Map<string, StagedPart[]>();
  for (const part of parts) {
    const cut = part.name.indexOf("/");
    const name = part.name.slice(0, Math.max(cut, 0));
    remembered(byFolder, name, () => []).push({ ...part, name: part.name.slice(cut + 1) });
  }
  const here = byFolder.get("") ?? [];
  byFolder.delete("");
  const entries = exists && byFolder.size > 0 ? await commit.files.list(folder) : [];
  const present = entries.filter(({ kind }) => kind === "folder").map(({ path }) => baseName(path));
  const spellings = new Map(present.filter(isPartitionFolder).map(name => [partitionOf(name), name]));
  const fold = (name: string): string => name.normalize().toUpperCase().toLowerCase();
  const byFolded = new Map(present.map(name => [fold(name), name]));
  const placed: { name: string; exists: boolean; parts: StagedPart[] }[] = [];
  for (const [given, inner] of byFolder) {
    const known = spellings.get(partitionOf(given));
    const name = known ?? (isWindowsPath(folder) ? nameOnWindows(given) : given);
    const similar = byFolded.get(fold(name)) ?? name;
    if (similar !== name && commit.files.movesFolders) await refuseMerging(commit, similar, name);
    byFolded.set(fold(name), name);
    placed.push({ name, exists: known !== undefined, parts: inner });
  }
  const below: StagedPart[][] = [];
  for (const { name, exists, parts } of placed) {
    const named = await placeIn(commit, childOf(folder, name), parts, exists);
    below.push(named.map(part => ({ ...part, name: `${name}/${part.name}` })));
  }
  return [...here, ...below.flat()];
}

export async function finalNames(commit: Commit): Promise<StagedPart[]> {
  const adds = addsToOutput(commit.mode);
  const tag = adds ? `-${randomBytes(8).toString("hex")}` : "";
  const tagged = commit.parts.map(part => ({ ...part, name: part.name.replace(/(?=(\.[^/]*)?$)/, tag) }));
  return placeIn(commit, commit.output, tagged, adds);
}
