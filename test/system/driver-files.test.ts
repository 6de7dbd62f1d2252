// Each executor has a mount namespace of its own, in which the driver's folder is covered by an empty one.
import fs from "node:fs";
import { afterAll, expect, test } from "vitest";
import { startCluster } from "../support/cluster.mjs";

const cluster = await startCluster({ executors: 0 });
afterAll(() => cluster.stop());

const lines = Array.from({ length: 400_000 }, (_, i) => `line ${i} 火`);
const data = cluster.write("driver/data.txt", lines.join("\n"));
const folder = `${cluster.folder}/driver`;

// The executors do have a file at that path, with the same size and time.
const COVER = `set -e
  tr l X < "$1/data.txt" > "decoy-$$" && touch -r "$1/data.txt" "decoy-$$"
  mount -t tmpfs none "$1" && mv "decoy-$$" "$1/data.txt" && shift && exec "$@"`;
const under = ["unshare", "--mount", "sh", "-c", COVER, "sh", folder];
await Promise.all([cluster.addExecutor({ under }), cluster.addExecutor({ under })]);

test("relative paths name the driver's files, and an executor's own file of that name is never read", async () => {
  const job = cluster.write(
    "job.mjs",
    `import fs from "node:fs";
     import { SparkSession } from "hibana";
     const sc = (await SparkSession.builder().getOrCreate()).sparkContext;
     await sc.textFile("./data.txt", 3).map(line => line.toUpperCase()).saveAsTextFile("./out");
     console.log(await sc.range(0, 2, 1, 2).map(() => fs.readFileSync(${JSON.stringify(data)}, "utf8").slice(0, 4)).collect());`,
  );
  const { stdout, stderr } = await cluster.run(["submit", job], { cwd: folder }).done;
  expect(stdout, stderr).toBe("[ 'Xine', 'Xine' ]\n");
  const [success, ...parts] = fs.readdirSync(`${folder}/out`).sort();
  expect([success, parts.length]).toEqual(["_SUCCESS", 3]);
  const saved = parts.map(part => fs.readFileSync(`${folder}/out/${part}`, "utf8")).join("");
  expect(saved === `${lines.join("\n").toUpperCase()}\n`).toBe(true);
});

const rows = lines.slice(0, 30_000).map((text, id) => ({ id, text }));

test.each([
  ["Csv", "csvFile", rows, { header: true, compression: "gzip" }, { header: true, inferSchema: true }],
  ["Json", "jsonFile", rows, {}, {}],
  ["Parquet", "parquetFile", rows, {}, {}],
  ["Sequence", "sequenceFile", rows.map(Object.values), {}, {}],
  ["Object", "objectFile", rows, {}, {}],
])("%s files go to the driver's disk and back", async (format, source, records, saving, reading) => {
  const { sparkContext: sc } = await cluster.session();
  await sc.parallelize(records, 2)[`saveAs${format}File`](`${folder}/${format}`, saving);
  expect(await sc[source](`${folder}/${format}`, { ...reading, minPartitions: 5 }).collect()).toEqual(records);
});

test("a file that changes on the driver is an error", async () => {
  const { sparkContext: sc } = await cluster.session();
  const changing = sc.textFile(cluster.write("driver/changing.txt", "one\n"));
  expect(await changing.count()).toBe(1);
  cluster.write("driver/changing.txt", "one\ntwo\n");
  await expect(changing.count()).rejects.toThrow("changing.txt was changed or removed");
});
