// Lets just one of several writers make a file, even on a store that has no conditional write.
//
// There the writers first agree on the file's text, by Paxos over claim files: a writer takes a ballot higher than any
// that it sees, adopts the text of the highest ballot that has one, and wins if no higher ballot has appeared once it has
// stored that text under its own. Whoever wins writes the same text, so no lock is held and a dead writer blocks nobody.
// It needs listings that show every finished write.

import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { mapConcurrently } from "./concurrency.ts";
import type { Entry, FileSystem } from "./file-system.ts";
import { baseName, childOf, parentOf } from "./paths.ts";
import { readWhole, writeWhole } from "./whole-files.ts";

const PAUSE_MS = 40;
const MAX_DOUBLINGS = 6;

/** The writer of an older claim is long dead, and what its text refers to may have been cleared away. */
const CLAIM_LIFETIME_MS = 3_600_000;

type Claim = Entry & { kind: "file" };

const ballotOf = ({ path }: Claim): string => baseName(path).split(".")[0];

const put = (files: FileSystem, path: string, text: string): Promise<void> =>
  writeWhole(files.create(path), output => output.write(Buffer.from(text)));

/** Gives the text that the writers agree on, or nothing if another has a higher ballot. */
async function ballotFor(files: FileSystem, folder: string, own: string): Promise<string | undefined> {
  const highestFirst = async (): Promise<Claim[]> =>
    (await files.list(folder)).filter(entry => entry.kind === "file").sort((a, b) => (a.path < b.path ? 1 : -1));
  const [last] = await highestFirst();
  const round = last ? Number.parseInt(ballotOf(last), 10) + 1 : 0;
  const ballot = `${String(round).padStart(10, "0")}-${randomUUID()}`;
  const leads = ([highest]: Claim[]): boolean => highest !== undefined && ballotOf(highest) === ballot;
  await put(files, childOf(folder, `${ballot}.ballot`), ballot);
  const claims = await highestFirst();
  if (!leads(claims)) return undefined;
  const oldestMs = (claims[0].modifiedMs ?? 0) - CLAIM_LIFETIME_MS;
  const earlier = claims.find(({ path, modifiedMs = 0 }) => path.endsWith(".text") && modifiedMs > oldestMs);
  const text = earlier ? String(await readWhole(files, earlier)) : own;
  await put(files, childOf(folder, `${ballot}.text`), text);
  return leads(await highestFirst()) ? text : undefined;
}

async function writeByAgreement(files: FileSystem, path: string, own: string): Promise<boolean> {
  const folder = childOf(parentOf(path), `_claims/${baseName(path)}`);
  let agreed: string | undefined;
  // Claims are removed only once the file is there, so one that has gone missing misleads nobody who looks for it afterwards.
  for (let tries = 0; !(await files.stat(path)); tries++) {
    if (agreed !== undefined) {
      await put(files, path, agreed);
      await removeClaims(files, folder);
      return agreed === own;
    }
    if (tries > 0) await sleep(Math.random() * PAUSE_MS * 2 ** Math.min(tries, MAX_DOUBLINGS));
    agreed = await ballotFor(files, folder, own).catch(async error => {
      if (!(await files.stat(path))) throw error;
      return undefined;
    });
  }
  await removeClaims(files, folder);
  return false;
}

/** Those that stay do no harm. */
async function removeClaims(files: FileSystem, folder: string): Promise<void> {
  await files
    .list(folder)
    .then(claims => mapConcurrently(claims, claim => files.remove(claim)))
    .catch(() => {});
}

/**
 * As `writeNew`, for a path that is never written again, such as a version of a log. When it gives false, the file may
 * still have this text, since another writer can finish the work.
 */
export const writeOnce = (files: FileSystem, path: string, text: string): Promise<boolean> =>
  files.writeNew(path, text, () => writeByAgreement(files, path, text));
