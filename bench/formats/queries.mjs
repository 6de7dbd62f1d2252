// Times DataFrame queries over CSV, JSON and text, in this checkout or in the built one that is named.
//   node bench/formats/queries.mjs [PROJECT] [ROWS]
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pathToFileURL } from "node:url";

const [project = ".", rows = 2_000_000] = process.argv.slice(2);
const { SparkSession } = await import(pathToFileURL(path.resolve(project, "dist/index.js")));
const spark = await SparkSession.builder().master("local[2]").create();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-bench-"));

const orders = spark
  .range(Number(rows))
  .selectExpr("id", "concat('customer-', id % 5000) AS name", "id % 1000 / 4 AS price", "id % 3 = 0 AS paid");
const schema = "id long, name string, price double, paid boolean";
const totals = frame => frame.groupBy("name").sum("price").collect();

async function report(name, query) {
  const seconds = [];
  for (let run = 0; run < 4; run++) {
    const start = performance.now();
    await query();
    seconds.push((performance.now() - start) / 1000);
  }
  // The median of three, after a warm-up.
  console.log(
    name.padEnd(28),
    seconds
      .slice(1)
      .sort((a, b) => a - b)[1]
      .toFixed(2),
  );
}

try {
  for (const compression of ["none", "gzip"]) {
    for (const format of ["csv", "json"]) {
      const files = path.join(folder, `${format}-${compression}`);
      await orders.write.format(format).save(files, { compression });
      const read = () => spark.read.schema(schema).format(format).load(files);
      await report(`${format} ${compression} totals`, () => totals(read()));
      await report(`${format} ${compression} limit`, () => read().take(5));
    }
    const json = path.join(folder, `json-${compression}`);
    await report(`json ${compression} inference`, () => spark.read.json(json).columns());
    await report(`text ${compression} filter`, () => spark.read.text(json).where("value LIKE '%-42%'").count());
  }
} finally {
  await spark.stop();
  fs.rmSync(folder, { recursive: true });
}
