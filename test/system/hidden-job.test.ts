// The job's folder is mounted in a namespace of the driver's own, so no executor can see any of it.
import fs from "node:fs";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { ROOT, startCluster, TestProcess } from "../support/cluster.mjs";

const cluster = await startCluster({ executors: 2 });
afterAll(() => cluster.stop());

const JOB = `
  import { existsSync } from "node:fs";
  import { SparkSession } from "hibana";
  import _ from "lodash";
  import { Tag } from "./tag.mjs";

  const sc = (await SparkSession.builder().getOrCreate()).sparkContext;
  const folder = import.meta.dirname;
  const tags = await sc
    .parallelize(["Red Fox", "red-fox", "BlueJay", "redFox"], 4)
    .map(text => [new Tag(_.kebabCase(text)), existsSync(folder + "/job.mjs") ? NaN : 1])
    .reduceByKey(_.add)
    .sortBy(([tag]) => tag.label)
    .collect();
  console.log(JSON.stringify(tags.map(([tag, count]) => [tag instanceof Tag, tag.label, count])));`;

test("a job with lodash and a class of its own runs on executors that cannot see its folder", async () => {
  cluster.write("source/job.mjs", JOB);
  cluster.write(
    "source/tag.mjs",
    `export class Tag { constructor(t) { this.t = t; } get label() { return "#" + this.t; } }`,
  );
  fs.mkdirSync(path.join(cluster.folder, "job"));
  const script = `set -e
    mount -t tmpfs none job && mv source/* job && mkdir job/node_modules
    cp -r "$1/node_modules/lodash" job/node_modules && ln -s "$1" job/node_modules/hibana
    exec "$2" job/job.mjs`;
  const command = ["unshare", "--mount", "sh", "-c", script, "sh", ROOT, process.execPath];
  const { stdout, stderr } = await new TestProcess(command, { env: cluster.env, cwd: cluster.folder }).done;
  expect(stdout, stderr).toBe(`[[true,"#blue-jay",1],[true,"#red-fox",3]]\n`);
});
