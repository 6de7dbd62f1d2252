import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { output, ROOT, TestProcess } from "../support/processes.mjs";

const scratch = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-install-"));
afterAll(() => fs.rmSync(scratch, { recursive: true }));

// Packing builds dist/ again, which other tests are using, so it is done in a copy.
const source = path.join(scratch, "source");
beforeAll(async () => {
  const files = await output(["git", "ls-files", "-z", "--cached", "--others", "--exclude-standard"], { cwd: ROOT });
  for (const file of files.split("\0").filter(Boolean)) {
    if (fs.existsSync(path.join(ROOT, file))) fs.cpSync(path.join(ROOT, file), path.join(source, file));
  }
  const git = (...args: string[]) =>
    output(["git", "-c", "user.name=t", "-c", "user.email=t@test", ...args], { cwd: source });
  await git("init");
  await git("add", ".");
  await git("commit", "--no-gpg-sign", "-m", "For a test");
  fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(source, "node_modules"));
});

const JOB = `
import { HibanaClient, SparkSession } from "hibana";

const spark = await SparkSession.builder().getOrCreate();
const words = spark.sparkContext.parallelize(["a b", "b"], 2).flatMap(line => line.split(" "));
const counts: [string, number][] = await words.map(word => [word, 1]).reduceByKey((a, b) => a + b).collect();
console.log(counts.sort().join(" "));
await spark.stop();

export async function neverCalled(client: HibanaClient) {
  // @ts-expect-error Words are not pairs.
  words.reduceByKey(a => a);
  // @ts-expect-error There is no such state.
  return (await client.application("id").wait()).state === "done";
}
`;

async function tarball() {
  const printed = await output(["npm", "pack", "--silent", "--pack-destination", scratch], { cwd: source });
  return path.join(scratch, printed.trim().split("\n").at(-1));
}

test.for([
  { from: "the tarball of `npm pack`", locate: tarball },
  { from: "a git URL", locate: async () => `git+file://${source}` },
])("an install from $from runs jobs, runs a cluster and has types", async ({ locate }, { onTestFinished }) => {
  const cwd = fs.mkdtempSync(path.join(scratch, "project-"));
  const options = { cwd, env: { HIBANA_HOME: path.join(cwd, "home"), npm_config_prefer_offline: "true" } };
  fs.writeFileSync(path.join(cwd, "package.json"), '{ "type": "module" }');
  fs.writeFileSync(path.join(cwd, "job.ts"), JOB);
  await output(["npm", "install", "--no-audit", "--no-fund", await locate()], options);

  const hibana = path.join(cwd, "node_modules/.bin/hibana");
  const cluster: any = new TestProcess([hibana, "cluster", "--cores", 1, "--port", 0, "--ui-port", 0], options);
  onTestFinished(() => cluster.kill("SIGINT"));
  const { url } = await cluster.logged("master listening");
  for (const flags of [[], ["--master", url], ["--master", url, "--deploy-mode", "cluster", "--wait"]]) {
    expect(await output([hibana, "submit", ...flags, "job.ts"], options)).toBe("a,1 b,2\n");
  }

  const strict = ["--noEmit", "--strict", "--module", "nodenext", "--target", "esnext"];
  const nodeTypes = ["--typeRoots", path.join(ROOT, "node_modules/@types"), "--types", "node"];
  await output([path.join(ROOT, "node_modules/.bin/tsc"), ...strict, ...nodeTypes, "job.ts"], options);
});
