// The progress bar, the shell and the login link, in a real pseudo-terminal.
import fs from "node:fs";
import path from "node:path";
import { afterAll, beforeAll, expect, onTestFinished, test } from "vitest";
import { startCluster } from "../support/cluster.mjs";
import { hibanaInTerminal } from "../support/terminal.mjs";

const CTRL_C = "\x03";
const CTRL_D = "\x04";
const UP = "\x1b[A";

let cluster: any;
beforeAll(async () => {
  cluster = await startCluster();
});
afterAll(() => cluster.stop());

function open(args: unknown[]) {
  const terminal = hibanaInTerminal(args, { env: { HIBANA_HOME: cluster.home }, cwd: cluster.folder });
  onTestFinished(() => terminal.kill("SIGTERM"));
  return terminal;
}

const program = (name: string, body: string) =>
  cluster.write(
    name,
    `import fs from "node:fs";
     import { setTimeout as sleep } from "node:timers/promises";
     import { SparkSession } from "hibana";
     const sc = (await SparkSession.builder().master("local[2]").getOrCreate()).sparkContext;
     const gate = async file => { while (!fs.existsSync(file)) await sleep(20); };
     ${body}`,
  );

test("each running stage has a bar, which stays below the program's output and leaves nothing behind", async () => {
  const [speak, finish] = ["speak", "finish"].map(name => JSON.stringify(path.join(cluster.folder, name)));
  const terminal = open([
    "submit",
    program(
      "bars.mjs",
      `console.log("before");
       const half = () => sc.range(0, 8, 1, 8).withLimits({ maxTasks: 1 }).foreach(n => n === 4 && gate(${finish}));
       gate(${speak}).then(() => (console.log("out"), console.error("err")));
       await Promise.all([half(), half()]);
       console.log("after");`,
    ),
  ]);
  const bar = String.raw`Stage \d █{10}▒+·+ 4/8 tasks, [\d.]+/s, .+ left  foreach at bars\.mjs:\d+`;
  await terminal.shows(new RegExp(`^before\\n${bar}\\n${bar}$`));
  cluster.write("speak", "");
  await terminal.shows(new RegExp(`^before\\nout\\nerr\\n${bar}\\n${bar}$`));
  cluster.write("finish", "");
  expect((await terminal.done).code).toBe(0);
  expect(await terminal.screen()).toBe("before\nout\nerr\nafter");
});

test("a line that the program has begun is not drawn over", async () => {
  const body = `process.stdout.write("counting... "); await sc.range(1).foreach(() => sleep(900)); console.log("done");`;
  const { stdout } = await open(["submit", program("partial.mjs", body)]).done;
  expect(stdout).toBe("counting... done\r\n");
});

test.for(["local", "cluster"])("the shell runs closures over its variables, and outlives Ctrl-C (%s)", async where => {
  const start = () => open(["shell", "--master", where === "local" ? "local[2]" : cluster.url]);
  const shell = start();
  const enter = (line: string, answer: string) => {
    shell.type(`${line}\r`);
    return shell.shows(new RegExp(`${answer}\\nhibana>$`));
  };
  await shell.shows(/hibana>$/);
  await enter("let factor = 3; function scale(n: number) { return n * factor }", "factor }");
  await enter("const total: number = await sc.range(5).map(scale).sum()", String.raw`sum\(\)`);
  await enter("sc.range(2).map(n => scale(n) + total).collect()", String.raw`\[ 30, 33 \]`);
  await enter("factor = 10; sc.range(3).map(scale).persist(StorageLevel.DISK_ONLY).max()", "\n20");
  await enter("const chain = sc.range(4)\r  .map(n => n * 7)\r  .filter(Boolean)\rchain.sum()", "\n42");
  await enter("sc.range(3).map(n => n.a.b).count()", String.raw`JobFailedError: TypeError[^]*ended count at \S+`);

  shell.type("await sc.range(0, 2, 1, 2).foreach(() => { for (;;); })\r");
  await shell.shows(/Stage \d+ .* 0\/2 tasks/);
  shell.type(CTRL_C);
  await shell.shows(/cancelled by Ctrl-C\.\nhibana>$/);
  await enter("[sc.statusTracker().getActiveJobIds(), await sc.range(total).count()]", String.raw`\[ \[\], 30 \]`);
  expect(await shell.screen()).not.toMatch(/Stage \d+ .* tasks|JobCancelledError/);
  shell.type(CTRL_D);
  expect((await shell.done).code).toBe(0);

  const next = start();
  await next.shows(/hibana>$/);
  next.type(UP);
  await next.shows(/hibana> \[sc\.statusTracker/);
  expect(fs.statSync(path.join(cluster.home, "shell-history")).mode & 0o777).toBe(0o600);
});

test("on a terminal the master prints a link whose code works once, and never the token", async () => {
  const master = open(["master", "--port", 0, "--ui-port", 0]);
  const [, url, code] = await master.printed(/(http:\S+)\/#code=([\w-]+)/);
  const logIn = () => fetch(`${url}/login`, { method: "POST", body: code });
  const cookie = (await logIn()).headers.get("set-cookie")!.split(";")[0];
  expect((await fetch(`${url}/api/v1/cluster`, { headers: { cookie } })).status).toBe(200);
  expect((await logIn()).status).toBe(401);
  expect(master.stdout + cookie).not.toContain(cluster.token);
  expect(cluster.master.stdout).not.toContain("#code=");
});
