// The commit where folders can be moved: the whole output is put together in `new`, then takes the place of the old.
//
//   1. parts → work/new, then work/new/_SUCCESS      a crash leaves the old output
//   2. output → work/old                             a crash leaves `new` whole, for `finishSwap` to publish
//   3. work/new → output                             a crash leaves the new output
import { mapConcurrently } from "../concurrency.ts";
import type { FileSystem } from "../file-system.ts";
import { childOf } from "../paths.ts";
import { type Commit, SUCCESS_FILE, stagingIn } from "./protocol.ts";

export const newOutputIn = (work: string): string => childOf(work, "new");
export const oldOutputIn = (work: string): string => childOf(work, "old");

/** Gives false if the path is taken and is not to be overwritten. The new output is then whole, in `work`. */
export async function commitBySwap({ files, output, work, mode, parts }: Commit): Promise<boolean> {
  const fresh = newOutputIn(work);
  await files.makeFolder(fresh);
  for (const { staged, name } of parts) await files.move(childOf(stagingIn(work), staged), childOf(fresh, name));
  await files.writeNew(childOf(fresh, SUCCESS_FILE), "");

  for (let displaced = 0; ; ) {
    if (await files.stat(output)) {
      if (mode !== "overwrite") return false;
      // The old data is about to go, so the new must be able to outlast a power cut.
      await mapConcurrently(parts, ({ name }) => files.flush(childOf(fresh, name)));
      await files.copyPermissions?.(output, fresh);
      await files.move(output, oldOutputIn(work) + (displaced++ === 0 ? "" : `-${displaced}`));
    }
    try {
      await files.move(fresh, output);
      return true;
    } catch (error) {
      if (!(await files.stat(output))) throw error;
      // Either a reader has finished this commit, or another save has got there first.
      if (!(await files.stat(fresh))) return true;
    }
  }
}

/** Publishes the output of a commit that stopped between its two moves. Gives whether there was one. */
export async function finishSwap(files: FileSystem, work: string, output: string): Promise<boolean> {
  const fresh = newOutputIn(work);
  if ((await files.stat(output)) || !(await files.stat(oldOutputIn(work))) || !(await files.stat(fresh))) return false;
  try {
    await files.move(fresh, output);
  } catch (error) {
    if (!(await files.stat(output))) throw error;
  }
  return true;
}
