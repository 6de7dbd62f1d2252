// The figures of docs/monitoring.md: npm run bench:ui -- overhead | stage | memory
import fs from "node:fs";
import path from "node:path";
import { batchFormat, dialMaster, followCall } from "#protocol";
import { CONNECTION_SETTINGS, readSettings } from "../packages/settings/src/table.ts";
import { launchBrowser, loggedInPage } from "../test/support/browser.mjs";
import { startCluster } from "../test/support/cluster.mjs";

const ROUNDS = 5;
const APPLICATIONS = 1000;

const cluster: any = await startCluster();
const median = (values: number[]) => values.toSorted((a, b) => a - b)[values.length >> 1];
const get = (route: string) => fetch(cluster.uiUrl + route, { headers: { authorization: `Bearer ${cluster.token}` } });

// The job of the `tasks` benchmark, run several times in one session.
const program = cluster.write(
  "tasks.mjs",
  `import { SparkSession } from "hibana";
   const sc = (await SparkSession.builder().getOrCreate()).sparkContext;
   const [tasks, runs] = process.argv.slice(2).map(Number);
   const times = [];
   while (times.length < runs) {
     const start = performance.now();
     await sc.parallelize(Array(tasks).keys(), tasks).map(i => i + 1).reduce((a, b) => a + b);
     times.push(performance.now() - start);
   }
   console.log(JSON.stringify({ id: sc.applicationId, times }));`,
);

async function runTasks(tasks: number, runs: number, flags: string[] = []): Promise<{ id: string; times: number[] }> {
  const { code, stdout, stderr } = await cluster.run(["submit", ...flags, program, tasks, runs]).done;
  if (code !== 0) throw new Error(stderr);
  return JSON.parse(stdout);
}

async function overhead() {
  for (const master of ["local[2]", cluster.url]) {
    const times = { true: [] as number[], false: [] as number[] };
    for (let round = 0; round < ROUNDS; round++) {
      for (const on of round % 2 ? (["true", "false"] as const) : (["false", "true"] as const)) {
        const flags = ["--master", master, "--ui-port", "0", "--conf", `spark.ui.enabled=${on}`];
        times[on].push(...(await runTasks(10_000, 4, flags)).times.slice(1));
      }
    }
    const [off, on] = [median(times.false), median(times.true)];
    console.log(`${master}: ${off.toFixed(0)} ms off, ${on.toFixed(0)} ms on, ${(100 * (on / off - 1)).toFixed(1)}%`);
  }
}

async function stage() {
  const { id } = await runTasks(100_000, 1);
  const browser = await launchBrowser();
  const page = await loggedInPage(browser, cluster.uiUrl, cluster.token);
  for (const visit of ["first", "second"]) {
    const start = performance.now();
    await page.goto(`/applications/${id}/stages/0`);
    await page.locator(".pager", { hasText: "of 100,000" }).waitFor();
    console.log(`${visit} visit: ${(performance.now() - start).toFixed(0)} ms`);
  }
  await browser.close();
}

/** Sends a real application's events again under new names, as drivers would, and opens each one's stage. */
async function memory() {
  const { id } = await runTasks(2000, 1);
  const log = path.join(cluster.home, `master-${cluster.port}/applications/${id}/driver.events.jsonl`);
  const batches = fs
    .readFileSync(log, "utf8")
    .split("\n")
    .filter(line => line.startsWith('{"sessionMs"'));
  const master = dialMaster(
    `127.0.0.1:${cluster.port}`,
    readSettings(CONNECTION_SETTINGS, { "hibana.home": cluster.home }),
  );
  for (let count = 1; count <= APPLICATIONS; count++) {
    const call = master.attach();
    call.write({ hello: { application: `copy-${count}`, name: "copy", batchFormat: batchFormat() } });
    for (const [index, json] of batches.entries()) call.write({ events: { sequence: index + 1, json } });
    call.write({ goodbye: { exitCode: 0 } });
    await followCall(call, 10_000, () => {});
    const view: any = await (await get(`/api/v1/applications/copy-${count}/stages/0`)).json();
    if (view.stage.tasks.succeeded !== 2000) throw new Error(`Application ${count} lacks tasks.`);
    if (count % 100 > 0) continue;
    const [, bytes] = /^hibana_process_resident_memory_bytes (\d+)/m.exec(await (await get("/metrics")).text())!;
    console.log(`${count} applications: ${(Number(bytes) / 2 ** 20).toFixed(0)} MiB`);
  }
  master.close();
}

try {
  const measures = { overhead, stage, memory };
  for (const name of process.argv.length > 2 ? process.argv.slice(2) : Object.keys(measures)) await measures[name]();
} finally {
  await cluster.stop();
}
