// Programs change one Delta table at once, and each is killed at another step of a commit.
import fs from "node:fs";
import { DeltaTable, SparkSession } from "hibana";
import { expect, onTestFinished, test } from "vitest";
import { s3Settings } from "../../packages/storage/test/connect.ts";
import { startMockS3 } from "../../packages/storage/test/mock-s3.ts";
import { folderOf } from "../files/folder.ts";
import { eventually, ROOT, TestProcess } from "../support/processes.mjs";
import { startS3 } from "../support/s3.mjs";

const CHECKPOINTING = ["checkpoint\\.parquet", "_last_checkpoint"];
const STAGING_IN_S3 = ["PUT .*/part-", "DELETE .*-staging-"];

const textOf = rows =>
  rows
    .map(({ key, story, part }) => `${part} ${key}: ${story}`)
    .sort()
    .join("\n");

/** The table after each of the changes, run one after another. */
function serialStates(ids) {
  let rows = [];
  return ids.map(id => {
    const added = [0, 1].map(part => ({ key: `${id}-${part}`, story: id, part }));
    rows = id.startsWith("append") ? [...rows, ...added] : rows.map(row => ({ ...row, story: `${row.story} ${id}` }));
    return textOf(rows);
  });
}

/** `steps` are patterns of the writes that a commit makes. `dataFiles` gives the names of the table's own. */
async function checkWriters({ path, settings = {}, steps, dataFiles, afterCreation = () => {} }) {
  const spark = await SparkSession.builder().master("local[1]").config(settings).getOrCreate();
  onTestFinished(() => spark.stop());
  await spark
    .sql("SELECT 'append-' || id AS key, 'append' AS story, id AS part FROM range(2)")
    .write.format("delta")
    .save(path, { partitionBy: "part", userMetadata: "append", "delta.checkpointInterval": 2 });
  afterCreation();
  const writers = steps.map((step, index) => {
    const command = [`${ROOT}/test/delta/writer.mjs`, path, index, step, JSON.stringify(settings)];
    return new TestProcess([process.execPath, ...command]);
  });
  for (const { signal, stderr } of await Promise.all(writers.map(({ done }) => done)))
    expect(signal, stderr).toBe("SIGKILL");
  const reported = fact => writers.flatMap(({ log }) => log.filter(line => fact in line).map(line => line[fact]));

  // A merge after all that must find nothing in its way, though it may first finish a dead writer's commit.
  const table = DeltaTable.forPath(spark, path);
  spark.conf.set("spark.databricks.delta.commitInfo.userMetadata", "merge");
  const last = () => table.update({ story: "story || ' merge'" });
  await last().catch(last);

  const ids = (await table.history().orderBy("version").collect()).map(({ userMetadata }) => userMetadata);
  expect(ids).toEqual([...new Set(ids)]);
  expect(ids).toEqual(expect.arrayContaining(reported("committed")));
  expect(reported("refused").filter(id => ids.includes(id))).toEqual([]);
  const states = serialStates(ids);
  expect(states).toEqual(expect.arrayContaining(reported("saw").map(textOf)));
  for (const versionAsOf of [0, ids.length >> 1])
    expect(textOf(await spark.read.format("delta").load(path, { versionAsOf }).collect())).toBe(states[versionAsOf]);

  if (dataFiles) {
    spark.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", false);
    const { numFiles } = await table.detail().first();
    // A store may round a file's time up to the next second.
    await eventually(async () => {
      await table.vacuum(0);
      return (await dataFiles()).length === numFiles;
    }, "VACUUM to leave only the table's own files");
  }
  expect(textOf(await table.toDF().collect())).toBe(states.at(-1));
}

test("on disk", async () => {
  const path = folderOf();
  const files = () => fs.readdirSync(path, { recursive: true, withFileTypes: true }).filter(entry => entry.isFile());
  await checkWriters({
    path,
    steps: [
      "mkdirSync .*-staging-",
      "renameSync .*part=0/",
      "renameSync .*part=1/",
      "rm .*-staging-",
      "linkSync",
      "rmSync .*_delta_log",
      ...CHECKPOINTING,
    ],
    dataFiles: () => files().filter(({ parentPath }) => !parentPath.includes("_delta_log")),
    // The writers' vacuums then have a file to delete, and old ones to keep.
    afterCreation() {
      fs.writeFileSync(`${path}/stray`, "");
      for (const { parentPath, name } of files())
        if (!parentPath.includes("_delta_log")) fs.utimesSync(`${parentPath}/${name}`, 1, 1);
    },
  });
});

test("on S3", async () => {
  const store = await startMockS3();
  const settings = s3Settings({ endpoint: `http://${store.host}`, accessKey: "mock", secretKey: "mock-secret" });
  await checkWriters({
    path: "s3://lake/table",
    settings,
    steps: [...STAGING_IN_S3, "PUT-NEW .*/\\d+\\.json", ...CHECKPOINTING.map(step => `PUT .*${step}`)],
  });
});

test("on Swift's S3, which has no conditional write", async () => {
  const store = await startS3("lake");
  onTestFinished(() => store.stop());
  const agreeing = ["PUT .*\\.ballot", "PUT .*\\.text", "PUT .*/_delta_log/\\d+\\.json", "DELETE .*_claims"];
  await checkWriters({
    path: "s3://lake/table",
    settings: s3Settings(store),
    steps: [...STAGING_IN_S3, ...agreeing, ...CHECKPOINTING.map(step => `PUT .*${step}`)],
    dataFiles: async () => (await store.keys("table/")).filter(key => !key.startsWith("_delta_log")),
  });
});
