import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, isRunning, startCluster } from "../support/cluster.mjs";
import { CLI, TestProcess } from "../support/processes.mjs";
import { GATED, GATED_ANSWER, proxyFor } from "./helpers.ts";

let cluster: any;
let client: any;
beforeAll(async () => {
  cluster = await startCluster({ executors: 1, env: { HIBANA_MAX_UPLOAD: "1m", HIBANA_MAX_DRIVER_LOG: "100k" } });
  client = await cluster.client();
});
afterAll(() => cluster.stop());

async function linesOf(application: any) {
  const lines: string[] = [];
  for await (const line of application.logs({ follow: true })) lines.push(line);
  return lines;
}

async function startForever() {
  const file = cluster.write("forever.mjs", "console.log(process.pid); setInterval(() => {}, 1000);");
  const application = await client.submit({ file });
  for await (const line of application.logs({ follow: true })) return { application, pid: Number(line) };
  throw new Error("It printed nothing");
}

test("an application runs on the cluster with its modules, packages and files, after they are gone from here", async () => {
  const manifest = (name: string, dependencies = {}) => JSON.stringify({ name, main: "main.js", dependencies });
  const files = {
    "tsconfig.base.json": '{ "compilerOptions": { "paths": { "~/*": ["./lib/*"] } } }',
    "tsconfig.json": '{ "extends": "./tsconfig.base.json" }',
    "lib/double.ts": "export const double = (n: number): number => n * 2;",
    // Laid out as pnpm does it: a link to the package, beside whose real folder its dependency lies.
    "node_modules/.store/node_modules/shout/package.json": manifest("shout", { mark: "1" }),
    "node_modules/.store/node_modules/shout/main.js": 'module.exports = text => text + require("mark");',
    "node_modules/.store/node_modules/mark/package.json": manifest("mark"),
    "node_modules/.store/node_modules/mark/main.js":
      'module.exports = require("fs").readFileSync(__dirname + "/m", "utf8");',
    "node_modules/.store/node_modules/mark/m": "!",
    "data/words.txt": "a\nb\n",
    "job.ts": `
      import { SparkSession } from "hibana";
      import shout from "shout";
      import { double } from "~/double";
      const { sparkContext: sc } = await SparkSession.builder().getOrCreate();
      const lines = sc.textFile("data/words.txt").map(word => shout(word) + double(2) + process.env.SUFFIX);
      console.log(sc.appName, sc.applicationId, process.argv.slice(2).join("|"), (await lines.collect()).join());
      process.exitCode = 3;`,
  };
  for (const [name, text] of Object.entries(files)) cluster.write(`project/${name}`, text);
  const cwd = path.join(cluster.folder, "project");
  fs.symlinkSync(".store/node_modules/shout", path.join(cwd, "node_modules/shout"));

  const flags = ["--deploy-mode", "cluster", "--name", "nightly", "--files", "data/words.txt", "--env", "SUFFIX"];
  const { stdout } = await cluster.run(["submit", ...flags, "job.ts", "--name", "a b"], { cwd, env: { SUFFIX: "?" } })
    .done;
  fs.rmSync(cwd, { recursive: true });
  const id = stdout.trim();
  expect((await cluster.run(["logs", id, "--follow"]).done).stdout).toBe(`nightly ${id} --name|a b a!4?,b!4?\n`);
  expect(await client.application(id).wait()).toMatchObject({ name: "nightly", state: "failed", exitCode: 3 });
});

test("an application, its log and those who follow them outlive a restart of the master", async () => {
  const gate = path.join(cluster.folder, "gate");
  const application = await client.submit({ file: GATED, args: [gate] });
  const ending = application.wait();
  const lines: string[] = [];
  for await (const line of application.logs({ follow: true })) {
    if (lines.push(line) !== 5) continue;
    await cluster.master.kill();
    fs.writeFileSync(gate, "");
    await cluster.startMaster();
  }
  expect(lines.map(line => line.split(" on ")[0])).toEqual([
    ...Array(4).fill("mapping"),
    ...Array(6).fill("reducing"),
    GATED_ANSWER,
  ]);
  expect(await ending).toMatchObject({ state: "finished", exitCode: 0 });
  await cluster.restartMaster("SIGTERM");
  expect(await linesOf(application)).toEqual(lines);
  await cluster.until(({ executors }: any) => executors.length);
});

test("a submission whose answer is lost is sent again, and starts one application", async context => {
  const proxy = await proxyFor(context, { target: cluster.port });
  const { HibanaClient } = await import("hibana");
  const distant = await HibanaClient.connect(`hibana://127.0.0.1:${proxy.port}`, { token: cluster.token });
  context.onTestFinished(() => distant.close());
  proxy.onData = (bytes: Buffer) => {
    // Only the master's answer holds both the name and the state.
    if (!bytes.includes("once-only") || !bytes.includes("running")) return;
    proxy.onData = undefined;
    proxy.cut();
  };
  const runs = path.join(cluster.folder, "runs");
  const file = cluster.write("once.cjs", `require("fs").appendFileSync(${JSON.stringify(runs)}, "run;")`);
  const application = await distant.submit({ file, name: "once-only" });
  await application.wait();
  await (await distant.submit({ file, id: application.id })).wait();
  expect([proxy.connections, fs.readFileSync(runs, "utf8")]).toEqual([2, "run;"]);
});

test("a wait can be aborted, and kill ends the driver", async () => {
  const { application, pid } = await startForever();
  await expect(application.wait({ signal: AbortSignal.timeout(20) })).rejects.toMatchObject({ name: "TimeoutError" });
  const other = await cluster.client();
  const waiting = other.application(application.id).wait();
  other.close();
  for (const call of [waiting, other.status()]) await expect(call).rejects.toThrow("has been closed");
  expect((await cluster.run(["kill", application.id]).done).stdout).toMatch("is killed");
  expect((await application.wait()).state).toBe("killed");
  await eventually(() => !isRunning(pid));
});

test("killing an application whose driver is elsewhere rejects its job", async () => {
  const driver = cluster.run(["submit", "--name", "\u001b[2Jhere", GATED, path.join(cluster.folder, "never")]);
  await driver.printed(/reducing/);
  const { id } = (await client.status()).applications.at(-1);
  await expect(linesOf(client.application(id))).rejects.toThrow("--deploy-mode cluster");
  await client.application(id).kill();
  expect(await driver.done).toMatchObject({ code: 1, stderr: expect.stringContaining(`${id} was killed`) });
  expect((await cluster.run(["status", id]).done).stdout).toMatch(/ \ufffd\[2Jhere +killed/);
});

test("in a submitted program, one session at a time has the submission's id, and others run beside it", async () => {
  const file = cluster.write(
    "sessions.mjs",
    `import { SparkSession } from "hibana";
     const show = async ({ sparkContext: sc }) => console.log(sc.applicationId === "several", await sc.range(3).sum());
     const [first, second] = await Promise.all([1, 2].map(() => SparkSession.builder().create()));
     if (first.sparkContext.applicationId === second.sparkContext.applicationId) throw new Error("They share an id");
     for (const spark of [first, second]) await show(spark);
     await first.stop();
     await show(await SparkSession.builder().create());`,
  );
  expect(await linesOf(await client.submit({ file, id: "several" }))).toEqual(["true 3", "false 3", "true 3"]);
});

test("a command whose output cannot be written says so, and fails", async () => {
  const toFullDisk = ["sh", "-c", '"$@" > /dev/full', "sh", process.execPath, CLI];
  const { code, stderr } = await new TestProcess([...toFullDisk, "status"], { env: cluster.env }).done;
  expect([code, stderr]).toEqual([1, expect.stringMatching(/^hibana: Cannot write .*ENOSPC/)]);
});

test("a log past its limit keeps its start and its end", async () => {
  const file = cluster.write("chatty.mjs", "for (let i = 0; i < 5000; i++) console.log(String(i).padStart(99));");
  const lines = (await linesOf(await client.submit({ file }))).map(line => line.trim());
  expect([lines[0], lines.at(-1)]).toEqual(["0", "4999"]);
  expect(lines).toContainEqual(expect.stringMatching(/bytes left out/));
  expect(lines.length).toBeLessThan(2000);
});

test("a submitted driver is given the keys to storage, and not the client's way to the master", async () => {
  // Encoded, or the log would mask the key.
  const file = cluster.write("conf.mjs", "console.log(btoa(process.env.HIBANA_SUBMITTED_CONF));");
  const conf = { "spark.hadoop.fs.s3a.secret.key": "for-storage", "hibana.token": "the-client's" };
  const [given] = (await linesOf(await client.submit({ file, conf }))).map(line => JSON.parse(atob(line)));
  expect(Object.keys(conf).map(key => given[key])).toEqual(["for-storage", undefined]);
});

test("stack traces name the files as they were submitted, and an input that was left behind names --files", async () => {
  const file = cluster.write(
    "throws.ts",
    `import { SparkSession } from "hibana";
     const { sparkContext: sc } = await SparkSession.builder().getOrCreate();
     await sc.range(1).foreach(n => { throw new Error("in a task"); }).catch(error => console.log(error.stack));
     await sc.textFile("LICENSE").count().catch(error => console.log(error.message.split(" does not exist. ")[1]));
     throw new Error("in the driver");`,
  );
  const log = (await linesOf(await client.submit({ file }))).join("\n");
  for (const line of [3, 5]) expect(log).toContain(`${file}:${line}:`);
  expect(log).toContain("Name it with --files");
  expect(log).not.toContain(cluster.executors[0].workDir);
});

test("one client can submit many at once, and give up more calls than an HTTP/2 connection allows", async () => {
  const { application } = await startForever();
  const warnings: Error[] = [];
  const warn = (warning: Error) => warnings.push(warning);
  process.on("warning", warn);
  const again = { file: cluster.write("again.mjs", ""), id: application.id };
  await Promise.all(Array.from({ length: 12 }, () => client.submit(again)));
  process.off("warning", warn);
  expect(warnings).toEqual([]);

  const ending = application.wait();
  const firstLine = async () => {
    for await (const line of application.logs({ follow: true })) return line;
  };
  for (let round = 0; round < 14; round++) await Promise.all(Array.from({ length: 100 }, firstLine));
  await application.kill();
  expect((await ending).state).toBe("killed");
});

test("what cannot be submitted is refused with its cause", async () => {
  const file = cluster.write("empty.mjs", "");
  const refused = (options: object) => expect(client.submit({ file, ...options })).rejects;
  await refused({ files: [cluster.write("big", Buffer.alloc(8 * 2 ** 20))] }).toThrow(/8m .* takes 1m/);
  await refused({ files: ["/no/such/file"] }).toThrow("There is no file /no/such/file");
  await refused({ file: cluster.write("lacks.mjs", '\nimport "absent";') }).toThrow(/lacks\.mjs:2.*absent.*--external/);
  await refused({ file: undefined }).toThrow("submit takes options");
  await refused({ args: "one" }).toThrow("args of submit must be an array");
  const links = path.dirname(cluster.write("links/file", ""));
  fs.symlinkSync("nowhere", path.join(links, "broken"));
  await refused({ files: [links] }).toThrow(/Cannot upload .*broken/);
  expect((await (await client.submit({ file, args: ["\0"] })).wait()).reason).toMatch(/not be started.*null bytes/);
  await expect(cluster.client({ conf: { "hibana.conectTimeout": 1 } })).rejects.toThrow("mean hibana.connectTimeout?");
  await refused({ id: "../up" }).toThrow("is not an id");
  await refused({ conf: { "spark.task.cpu": 1 } }).toThrow("Did you mean spark.task.cpus?");
  await expect(client.application("unknown").status()).rejects.toThrow("knows no application unknown");
});

test("a driver goes with its executor, and its application fails with the reason", async () => {
  const { application, pid } = await startForever();
  await cluster.executors[0].kill();
  expect(await application.wait()).toMatchObject({ state: "failed", reason: expect.stringMatching("was lost") });
  await eventually(() => !isRunning(pid));
});
