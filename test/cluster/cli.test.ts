import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { commandOf, descendantsOf, eventually, hibana, isRunning } from "../support/cluster.mjs";
import { reservePort } from "../support/network.mjs";
import { GATED, GATED_ANSWER } from "./helpers.ts";

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-cli-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const run = (args: unknown[], env = {}): any =>
  hibana(args, { cwd: folder, env: { HIBANA_HOME: path.join(folder, "home"), ...env } });

function write(name: string, text: string) {
  fs.writeFileSync(path.join(folder, name), text);
  return name;
}

const REPORT = "console.log(typeof SparkSession, process.argv.slice(2).join()); process.exitCode = 7;";

test.each([
  ["job.ts", `import { SparkSession } from "hibana"; const n: number = await 1; ${REPORT}`],
  ["job.cts", `const { SparkSession }: any = require("hibana"); ${REPORT}`],
  ["job.mjs", `import { SparkSession } from "hibana"; ${REPORT}`],
  ["job.cjs", `const { SparkSession } = require("hibana"); if (require.main === module) { ${REPORT} }`],
])("%s outside any project finds hibana, and keeps its arguments and exit code", async (name, text) => {
  const { done } = run(["submit", write(name, text), "--master", "x y"]);
  expect(await done).toMatchObject({ code: 7, stdout: "function --master,x y\n", stderr: "" });
});

test("a program gets the signals of `submit`", async () => {
  const text = 'process.on("SIGTERM", () => process.exit(9)); setInterval(() => {}, 1000); console.log("up")';
  const program = run(["submit", write("signals.mjs", text)]);
  await program.printed(/up/);
  program.signal("SIGTERM");
  expect((await program.done).code).toBe(9);
});

test.each([
  [["submit", "absent.ts"], "There is no file"],
  [["submit", "--master", "spark://host:7077", GATED], "cannot join a Spark cluster"],
  [["submit", "--env", "NOT_SET_ANYWHERE", GATED], "NOT_SET_ANYWHERE is not set"],
  [["submit", "--deploy-mode", "cluster", GATED], "needs a cluster"],
  [["executor", "--memory", "lots"], "--memory must be a size"],
  [["master", "--conf", "hibana.master.maxUplod=1g"], "Did you mean hibana.master.maxUpload?"],
  [["master", "--ui-hosts", "http://ui.test:8080"], "no scheme or port"],
  [["submit", "--executor-memory", "lots", GATED], "spark.executor.memory must be a size"],
  [["master", "--tls-cert", "cert.pem"], "--tls-key"],
])("%j gives one line", async (args, message) => {
  const { code, stderr } = await run(args).done;
  expect([code, stderr.trimEnd().split("\n")]).toEqual([1, [expect.stringContaining(message)]]);
});

test("without zeromq, the kernel is not installed, and the error says how to get it", async () => {
  const hooks = 'export const resolve = (name, context, next) => next(name.replace("zeromq", "absent"), context);';
  write("hide-hooks.mjs", hooks);
  write("hide.mjs", 'import { register } from "node:module"; register("./hide-hooks.mjs", import.meta.url);');
  const { done } = run(["kernel", "install", "--prefix", "venv"], { NODE_OPTIONS: "--import ./hide.mjs" });
  expect(await done).toMatchObject({
    code: 1,
    stderr: "hibana: The Jupyter kernel needs the package zeromq. Run npm install zeromq beside hibana.\n",
  });
  expect(fs.existsSync(path.join(folder, "venv"))).toBe(false);
});

test("no command leaves the values of --conf in the process list", async () => {
  const master = run(["master", "--port", 0, "--ui-port", 0, "--conf", "hibana.token=marker-secret"]);
  await master.logged("master listening");
  const shown = commandOf(master.pid);
  await master.kill("SIGINT");
  expect(shown).toMatch(/^hibana master\0*$/);
});

test("an unreachable master gives one line", async () => {
  const env = { HIBANA_MASTER: `hibana://127.0.0.1:${await reservePort()}`, HIBANA_CONNECT_TIMEOUT: "500ms" };
  for (const { done } of [run(["status"], env), run(["submit", GATED], env)]) {
    expect(await done).toMatchObject({
      code: 1,
      stderr: expect.stringMatching(/^hibana: Cannot reach the master.*\n$/),
    });
  }
});

test("`cluster` runs jobs, keeps its ports, replaces a killed executor, and leaves nothing after Ctrl-C", async context => {
  const TMPDIR = fs.mkdtempSync(path.join(folder, "tmp-"));
  const cluster = run(["cluster", "--executors", 1, "--cores", 1, "--port", 0, "--ui-port", 0], { TMPDIR });
  context.onTestFinished(() => cluster.kill());
  const { url, ui } = await cluster.logged("master listening");
  await cluster.printed(/cluster ready/);
  expect((await fetch(`${ui}/healthz`)).status).toBe(200);
  for (const ports of [
    [new URL(url).port, 0],
    [0, new URL(ui).port],
  ]) {
    const { stderr } = await run(["master", "--port", ports[0], "--ui-port", ports[1]]).done;
    expect(stderr).toMatch(ports[0] ? /^hibana: .* already in use.* --port\.\n$/ : /already in use.* --ui-port/);
  }

  process.kill((await cluster.logged("registered")).pid, "SIGKILL");
  await cluster.logged("registered", 2);
  expect((await run(["submit", "--master", url, GATED, folder]).done).stdout).toContain(GATED_ANSWER);
  const processes = descendantsOf(cluster.pid);
  cluster.signal("SIGINT");
  expect(await cluster.done).toMatchObject({ code: 0, stderr: "" });
  await eventually(() => !processes.some(isRunning));
  expect(fs.readdirSync(TMPDIR)).toEqual([]);
});
