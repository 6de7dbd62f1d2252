import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, test } from "vitest";
import { startCluster } from "../support/cluster.mjs";

const root = path.resolve(import.meta.dirname, "../..");

const MODEL = `export class Basket {
  constructor(public owner: string, public prices: number[]) {}
}`;

// The driver reads what it ships as the action is called. Then the files go, before any task starts.
const JOB = `import fs from "node:fs";
import { SparkSession } from "hibana";
import _ from "lodash";
import { Basket } from "./model.ts";

const spark = await SparkSession.builder().getOrCreate();
const baskets = spark.sparkContext
  .range(0, 40, 1, 8)
  .map(n => [n % 2 ? "odd" : "even", n])
  .groupByKey()
  .map(([owner, prices]) => new Basket(owner, _.take(_.sortBy(prices), 3)));
const collecting = baskets.collect();
for (const name of ["model.ts", "node_modules/lodash"]) fs.rmSync(new URL(name, import.meta.url), { recursive: true });
const result = _.sortBy(await collecting, "owner");
console.log(JSON.stringify([result.every(basket => basket instanceof Basket), result]));
await spark.stop();`;

test("a job that imports lodash and its own class runs on executors that cannot see its folder", async () => {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-job-"));
  const cluster = await startCluster({ executors: 2, cores: 1 });
  try {
    for (const file of ["package.json", "lodash.js"]) {
      fs.cpSync(path.join(root, "node_modules/lodash", file), path.join(folder, "node_modules/lodash", file));
    }
    fs.symlinkSync(root, path.join(folder, "node_modules/hibana"), "junction");
    fs.writeFileSync(path.join(folder, "package.json"), '{ "type": "module" }');
    fs.writeFileSync(path.join(folder, "model.ts"), MODEL);
    fs.writeFileSync(path.join(folder, "job.ts"), JOB);
    const { code, stdout, stderr } = await cluster.run(["submit", path.join(folder, "job.ts")]).done;
    expect(code, stderr).toBe(0);
    expect(JSON.parse(stdout)).toEqual([
      true,
      [
        { owner: "even", prices: [0, 2, 4] },
        { owner: "odd", prices: [1, 3, 5] },
      ],
    ]);
  } finally {
    await cluster.stop();
    fs.rmSync(folder, { recursive: true });
  }
});
