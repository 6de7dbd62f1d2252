// files/version-1 is what the release c12790e wrote, byte for byte. A new format gets a folder of its own.
import fs from "node:fs";
import path from "node:path";
import { SparkSession } from "hibana";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { clusterFor } from "../cluster/helpers.ts";
import { folderOf } from "../files/folder.ts";
import { hibana } from "../support/processes.mjs";
import { PARTITIONS, Point } from "./records.mjs";

const spark = await SparkSession.builder()
  .master("local[1]")
  .config("spark.sql.session.timeZone", "Asia/Tokyo")
  .getOrCreate();
afterAll(() => spark.stop());
const sc = spark.sparkContext;

function copyOf(name) {
  const copy = path.join(folderOf(), name);
  fs.cpSync(path.join(import.meta.dirname, "files/version-1", name), copy, { recursive: true });
  return copy;
}

/** Each log is of a job that sums by key, and of one that then fails. */
async function expectJobs(ui, token, id) {
  const get = async route =>
    (await fetch(`${ui}/api/v1/applications/${id}${route}`, { headers: { authorization: `Bearer ${token}` } })).json();
  const { application, jobs } = await get("");
  expect(application.state).toBe("finished");
  expect(jobs.map(job => `${job.callSite} ${job.status}`).sort()).toEqual(["job.mjs:4 succeeded", "job.mjs:5 failed"]);
  expect(JSON.stringify(await get("/stages/2"))).toContain("on purpose");
  expect(JSON.stringify(await get("/settings"))).toContain("spark.app.name");
  expect((await get("/stages/0/tasks")).tasks).toHaveLength(2);
}

test("object files open whole, with frames of each layout", async () => {
  expect(await sc.objectFile(copyOf("objects"), { classes: [Point] }).collect()).toStrictEqual(PARTITIONS.flat());
});

test("a checkpoint opens as object files", async () => {
  expect(await sc.objectFile(copyOf("checkpoint")).collect()).toEqual([0, 1, 2, 3, 4].map(n => [`k${n}`, n]));
});

test("a table in folders of timestamps opens, and a dynamic overwrite replaces its partition", async () => {
  const table = copyOf("table");
  const [noon, one] = [new Date("2027-01-02T12:00Z"), new Date("2027-01-02T13:00Z")];
  const rows = async () => (await spark.read.parquet(table).orderBy("at").collect()).flatMap(Object.values);
  expect(await rows()).toEqual(["old", noon, "kept", one]);
  const { write } = spark.createDataFrame([{ value: "new", at: noon }]);
  await write.mode("overwrite").partitionBy("at").parquet(table, { partitionOverwriteMode: "dynamic" });
  expect(await rows()).toEqual(["new", noon, "kept", one]);
});

test("the history opens an event log", async () => {
  const env = { HIBANA_HOME: folderOf(), HIBANA_TOKEN: "token" };
  const history = hibana(["history", "--ui-port", 0, copyOf("events")], { env });
  onTestFinished(() => history.kill());
  await expectJobs((await history.logged("history listening")).ui, "token", "local-20270102080315-7xfyj1");
});

test("a master keeps an ended application with its logs, and runs one that was waiting", async context => {
  const workDir = copyOf("master");
  // Git keeps no empty folder.
  fs.mkdirSync(path.join(workDir, "applications/.incoming"), { recursive: true });
  const cluster = await clusterFor(context, { executors: 1, masterArgs: ["--work-dir", workDir] });
  await expectJobs(cluster.uiUrl, cluster.token, "ended");
  for (const id of ["ended", "waiting"]) {
    expect(await cluster.run(["logs", "--follow", id]).done).toMatchObject({
      stdout: expect.stringContaining("0,20 1,25\n"),
    });
  }
});
