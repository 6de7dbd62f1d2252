// What differs between Node's releases, npm's ways of starting a command, and Windows.
import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { wordsOf } from "../../packages/runtime/src/library/command-line.ts";
import { setup } from "../../scripts/bundle.mjs";
import { folderOf } from "../files/folder.ts";
import { hibana, output, ROOT } from "../support/processes.mjs";

test("a TypeScript job with an RDD, a query and a file named like a glob prints no warning", async () => {
  const cwd = folderOf({
    "twice.ts": "export const twice = (n: number) => 2 * n;",
    "job.ts": `import fs from "node:fs";
      import { SparkSession } from "hibana";
      import { twice } from "./twice.ts";
      const spark = await SparkSession.builder().master("local[1]").getOrCreate();
      const names = ["a[1]", "a1", "b*", "b?", "bb", "c\\\\[1]"];
      fs.mkdirSync("all");
      for (const [n, name] of names.entries()) {
        await spark.range(n, n + 1).write.mode("overwrite").parquet("one");
        fs.renameSync("one/" + fs.readdirSync("one").find(file => file.startsWith("part")), "all/" + name);
      }
      console.log(...(await spark.read.parquet("all").rdd.map(row => twice(row.id)).collect()).sort((a, b) => a - b));
      await spark.stop();`,
  });
  const { done } = hibana(["submit", "job.ts"], { cwd, env: { HIBANA_HOME: cwd } });
  const ending = await done;
  expect(ending).toMatchObject({ code: 0, stdout: "0 2 4 6 8 10\n" });
  // A slow job prints its progress.
  expect(ending.stderr).not.toMatch(/warning|deprecat/i);
});

test("neither npx's preparation nor a build of the same source touches the files that a cluster runs from", async () => {
  const dist = path.join(ROOT, "dist");
  const stamps = () => fs.readdirSync(dist).map(name => [name, fs.statSync(path.join(dist, name)).ctimeMs]);
  const before = stamps();
  await output([process.execPath, "scripts/build.mjs"], { cwd: ROOT, env: { npm_command: "exec" } });
  await setup();
  expect(stamps()).toEqual(before);
});

test.each([
  [String.raw`C:\tools\sort.exe /r`, [String.raw`C:\tools\sort.exe`, "/r"]],
  [String.raw`"C:\Program Files\x.cmd" "D:\out\" 'a\b'`, [String.raw`C:\Program Files\x.cmd`, "D:\\out\\", "a\\b"]],
  [String.raw`\\server\share\x`, [String.raw`\\server\share\x`]],
])("on Windows, pipe keeps the backslashes of %s", (command, words) => {
  expect(wordsOf(command, "win32")).toEqual(words);
});
