import fs from "node:fs";
import { functions as F } from "hibana";
import { afterAll, expect, test } from "vitest";
import { startCluster } from "../support/cluster.mjs";

const cluster = await startCluster({ executors: 2 });
afterAll(() => cluster.stop());

test("a merge whose source changes as an executor dies uses one version of it", async () => {
  const spark = await cluster.session({ "spark.log.level": "ERROR" });
  const [table, marker] = [`${cluster.folder}/table`, `${cluster.folder}/died`];
  for (const start of [0, 100]) {
    const rows = spark.range(start, start + 100, 1, 1).selectExpr("id", "0 AS changed");
    await rows.write.format("delta").mode("append").save(table);
  }
  const shifting = F.udf(id => (fs.existsSync(marker) ? id + 100 : id), "long");
  spark.range(0, 100, 1, 4).select(shifting("id").alias("id")).createOrReplaceTempView("news");
  const fatal = () => {
    if (fs.existsSync(marker)) return 1;
    fs.writeFileSync(marker, "");
    process.kill(process.ppid, "SIGKILL");
    process.kill(process.pid, "SIGKILL");
  };
  spark.udf.register("fatal", fatal, "int");

  await spark.sql(`MERGE INTO delta.\`${table}\` t USING news s ON t.id = s.id
    WHEN MATCHED THEN UPDATE SET changed = fatal(s.id) WHEN NOT MATCHED THEN INSERT (id, changed) VALUES (s.id, 1)`);

  const merged = spark.read.format("delta").load(table);
  expect(await merged.count()).toBe(200);
  const changed = await merged.where("changed = 1").selectExpr("count(*) AS rows", "max(id) - min(id) AS span").first();
  expect(changed).toEqual({ rows: 100, span: 99 });
});
