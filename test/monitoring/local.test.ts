// Local mode's pages and event log, the history, and the progress lines and shell without a terminal.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { eventually, hibana } from "../support/cluster.mjs";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-local-ui-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const env = { HIBANA_HOME: folder, HIBANA_TOKEN: "token", HIBANA_MASTER: "local[1]" };

function run(args: unknown[]) {
  const started = hibana(args, { env, cwd: folder });
  onTestFinished(() => started.kill());
  return started;
}

function submit(flags: unknown[], body: string) {
  const start = `import { SparkSession } from "hibana"; const sc = (await SparkSession.builder().getOrCreate()).sparkContext;`;
  fs.writeFileSync(path.join(folder, "job.mjs"), `${start}\n${body}`);
  return run(["submit", ...flags, "job.mjs"]);
}

const api = async (url: string, route: string, method = "GET"): Promise<any> =>
  (await fetch(`${url}/api/v1${route}`, { method, headers: { authorization: "Bearer token" } })).json();

const ENDLESS = "sc.range(0, 2, 1, 2).foreach(n => n && new Promise(resolve => setTimeout(resolve, 600_000)))";

test("--ui serves a running program without keeping it alive, and the history opens it afterwards", async () => {
  const driver = submit(["--ui", "--ui-port", 0], `console.log(sc.uiWebUrl); await ${ENDLESS};`);
  const [, url] = await driver.printed(/^(http:\S+)\n/);
  expect((await fetch(url)).status).toBe(401);
  const [{ id }] = await api(url, "/applications");
  await eventually(async () => (await api(url, `/applications/${id}`)).jobs[0]?.tasks.succeeded);
  const executors = async () => (await api(url, "/cluster")).executors;
  await expect.poll(executors, { timeout: 30_000 }).toMatchObject([{ cores: 1, coresInUse: 1 }]);
  await api(url, `/applications/${id}/jobs/0/cancel`, "POST");
  expect(await driver.done).toMatchObject({ code: 1, stderr: expect.stringContaining("cancelled from the web UI") });
  expect(driver.stderr).not.toContain("#code");

  const { ui } = await run(["history", "--tls-ca", "for-clients.pem", "--ui-port", 0]).logged("history listening");
  expect(await api(ui, `/applications/${id}`)).toMatchObject({
    application: { name: "job.mjs", state: "failed", exitCode: 1 },
    failure: { error: { name: "JobCancelledError" } },
    jobs: [{ callSite: "job.mjs:2", status: "cancelled" }],
  });
});

test("an event log that cannot be written is refused at the start", async () => {
  const flags = ["--event-log", "--conf", "spark.eventLog.dir=job.mjs/logs"];
  expect(await submit(flags, "").done).toMatchObject({
    code: 1,
    stderr: expect.stringContaining("Cannot write event logs"),
  });
});

test("without a terminal, a short job prints nothing and a long one a plain line now and then", async () => {
  expect(await submit([], "await sc.range(9).count();").done).toMatchObject({ code: 0, stdout: "", stderr: "" });
  const driver = submit(["--conf", "hibana.progress.logInterval=100ms"], `await ${ENDLESS};`);
  await driver.printed(/^(hibana: stage 0 \(foreach at job\.mjs:2\): 1\/2 tasks, [\d.]+\/s, .+ left\n){2}/m);
  expect(driver.stdout).toBe("");
  expect(driver.stderr).toMatch(/^[ -~\n]+$/);
});

test.for([
  [
    "const k = await sc.range(4).sum()\nfunction f(n) {\n  return n * k\n}\nsc.range(3).map(f).collect()\n",
    0,
    /^\[ 0, 6, 12 \]\n$/,
  ],
  ["1\nsc.range(3).map(n => n.a.b).count()\n2\n", 1, /^1\nUncaught JobFailedError.*ended count at \S+\n$/s],
  [
    `import { StorageLevel as Level } from "hibana"; import path, { sep } from "node:path"
     interface Point {
       x: number }
     enum Axis { X = 2 }
     const scale = (p: Point): number => p.x * Axis.X + path.basename(sep + "ab").length
     (sc.parallelize<Point>([{ x: 1 }]).persist(Level.DISK_ONLY)
       .map(scale).collect())
     { a: \`one
     two\`.length as number, b: 2 }\n`,
    0,
    /^\[ 4 \]\n\{ a: 12, b: 2 \}\n$/,
  ],
  ["const r = sc.range(4)\n  .map(n => n * 2)\nr.sum()\n", 0, /^12\n$/],
  ["sc.range(4) // all\r\n\r\n  // doubled\r\n  .map(n => n * 2)\r\n  .sum()\r\n", 0, /^12\n$/],
  [
    `const k = 1; class A { n = 1 }; let unset = 1; const crypto = 100
     const k = await 2; class A { n = 10 }; let unset; const path = 1000
     sc.range(1).map(() => [k + new A().n + crypto + path, unset]).first()\n`,
    0,
    /^\[ 1112, undefined \]\n$/,
  ],
  ["const x: = 1\n2\n", 1, /^Uncaught SyntaxError: Unexpected "="\n$/],
  ["1\n.exit\n2\n", 0, /^1\n$/],
  ["1\nsc.range(\n", 1, /^1\n$/],
] as const)("the shell runs piped lines in turn: %j", async ([input, code, printed]) => {
  const shell = run(["shell"]);
  shell.child.stdin.end(input);
  expect(await shell.done).toMatchObject({ code, stdout: expect.stringMatching(printed) });
});

test("the shell imports TypeScript by the paths of tsconfig.json", async () => {
  const cwd = fs.mkdtempSync(`${folder}/project-`);
  fs.writeFileSync(`${cwd}/tsconfig.json`, '{ "compilerOptions": { "paths": { "@/*": ["./*"] } } }');
  fs.writeFileSync(`${cwd}/twice.ts`, "export const twice = (n: number) => 2 * n;");
  const shell = hibana(["shell"], { env, cwd });
  shell.child.stdin.end('import { twice } from "@/twice"\nsc.range(4).map(twice).sum()\n');
  expect(await shell.done).toMatchObject({ code: 0, stdout: "12\n", stderr: "" });
});
