import { spawn } from "node:child_process";
import { once } from "node:events";
import { expect, onTestFinished, test } from "vitest";
import { LOCAL_FILES } from "../../packages/storage/src/index.ts";
import { read } from "../../packages/storage/test/interruptions.ts";
import { folderOf, namesIn } from "./folder.ts";

/** Gives the folder that holds the output, once Ctrl-C has ended the save. */
async function interrupt(mode: string, inCommit: boolean): Promise<string> {
  const folder = folderOf({ "out/part-00000": "old\n" });
  const args = [`${import.meta.dirname}/interrupted-save.mjs`, `${folder}/out`, mode, inCommit ? `${folder}/out` : ""];
  const driver = spawn(process.execPath, args, { detached: true });
  onTestFinished(() => void driver.kill("SIGKILL"));
  driver.stderr.resume();
  await once(driver.stdout, "data");
  // A terminal signals the whole group.
  process.kill(-driver.pid!, "SIGINT");
  expect(await once(driver, "close")).toEqual([null, "SIGINT"]);
  return folder;
}

test.each(["overwrite", "append"])("Ctrl-C during the job of an %s leaves only the old output", async mode => {
  expect(namesIn(await interrupt(mode, false))).toEqual(["out", "out/part-00000"]);
});

test.each([
  ["overwrite", ["new\n", "new\n"]],
  ["append", ["new\n", "new\n", "old\n"]],
])("Ctrl-C half way through the commit of an %s leaves what a reader needs to finish it", async (mode, parts) => {
  expect(await read(LOCAL_FILES, `${await interrupt(mode, true)}/out`)).toEqual(parts);
});
