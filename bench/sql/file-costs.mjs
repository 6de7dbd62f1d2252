// The CPU seconds that a slot spends on each way in which a DataFrame reads or writes text. Linux only.
//   node bench/sql/file-costs.mjs [FOLDER_OF_ANOTHER_BUILD] [ROWS]
import fs from "node:fs";
import os from "node:os";
import path from "node:path";

const [build = path.join(import.meta.dirname, "../.."), rows = 1e6] = process.argv.slice(2);
const { SparkSession } = await import(path.resolve(build, "dist/index.js"));
const spark = await SparkSession.builder().master("local[1]").getOrCreate();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-costs-"));

function cpuSeconds(pid = process.pid) {
  const [user, system] = fs.readFileSync(`/proc/${pid}/stat`, "utf8").split(") ")[1].split(" ").slice(11, 13);
  const children = fs.readFileSync(`/proc/${pid}/task/${pid}/children`, "utf8").split(" ").filter(Boolean);
  return children.reduce((sum, child) => sum + cpuSeconds(child), (Number(user) + Number(system)) / 100);
}

const COLUMNS = [
  "id",
  "'customer ' || (id * 7919 % 50000) AS name",
  "element_at(array('Oslo', 'Lima', 'Paris, TX'), int(id % 3) + 1) AS city",
  "double(id % 100000) / 100 AS price",
  "date_add(date'2020-01-01', int(id % 2000)) AS day",
  "id % 2 = 0 AS paid",
];
await spark
  .range(Number(rows))
  .selectExpr(...COLUMNS)
  .write.parquet(`${folder}/source`);
const source = spark.read.parquet(`${folder}/source`);

const WORKLOADS = {
  "write.csv": () => source.write.mode("overwrite").csv(`${folder}/csv`, { header: true }),
  "write.json": () => source.write.mode("overwrite").json(`${folder}/json`),
  "CSV inference": () => spark.read.csv(`${folder}/csv`, { header: true, inferSchema: true }).schema(),
  "text scan": () =>
    spark.read
      .text(Array(4).fill(`${folder}/csv`))
      .where("value LIKE '%Lima%'")
      .count(),
};
for (const [name, run] of Object.entries(WORKLOADS)) {
  const costs = [];
  for (let round = 0; round < 3; round++) {
    const before = cpuSeconds();
    await run();
    costs.push((cpuSeconds() - before).toFixed(2));
  }
  console.log(name.padEnd(14), costs.join(" "));
}
await spark.stop();
fs.rmSync(folder, { recursive: true });
