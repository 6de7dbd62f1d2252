// One of several programs that append to, merge into and vacuum a table. It prints what it did and saw, and after its first
// change kills itself just before the first write to the store that matches a pattern.
import fs from "node:fs";
import http from "node:http";
import { syncBuiltinESMExports } from "node:module";
import { DeltaConflictError, DeltaTable, SparkSession } from "hibana";

const [path, name, step, settings] = process.argv.slice(2);
const report = fact => fs.writeSync(1, `${JSON.stringify(fact)}\n`);

let isDoomed = false;
function watch(owner, method, describe) {
  const original = owner[method];
  owner[method] = function (...args) {
    if (isDoomed && new RegExp(step).test(describe(...args))) process.kill(process.pid, "SIGKILL");
    return original.apply(this, args);
  };
}
for (const method of ["mkdirSync", "rmSync"]) watch(fs, method, file => `${method} ${file}`);
for (const method of ["renameSync", "linkSync"]) watch(fs, method, (_, to) => `${method} ${to}`);
watch(fs.promises, "rm", file => `rm ${file}`);
watch(http, "request", ({ method, path, headers }) => `${method}${headers["if-none-match"] ? "-NEW" : ""} ${path}`);
syncBuiltinESMExports();

const spark = await SparkSession.builder().master("local[1]").config(JSON.parse(settings)).getOrCreate();
const table = DeltaTable.forPath(spark, path);

const CHANGES = {
  append: id =>
    spark
      .sql("SELECT :id || '-' || id AS key, :id AS story, id AS part FROM range(2)", { id })
      .write.format("delta")
      .save(path, { mode: "append" }),
  // The story tells the order of the merges, and how many appended rows each saw.
  merge: id =>
    spark.sql(
      `MERGE INTO delta.\`${path}\` t USING (SELECT id AS part FROM range(2)) s ON t.part = s.part
       WHEN MATCHED THEN UPDATE SET story = story || ' ' || :id`,
      { id },
    ),
};

for (let turn = 0; ; turn++) {
  const kind = (turn + Number(name)) % 2 === 0 ? "append" : "merge";
  const id = `${kind}${name}.${turn}`;
  isDoomed = turn > 0;
  spark.conf.set("spark.databricks.delta.commitInfo.userMetadata", id);
  try {
    await CHANGES[kind](id);
    report({ committed: id });
  } catch (error) {
    if (!(error instanceof DeltaConflictError)) throw error;
    report({ refused: id });
  }
  if (turn === 0) await table.vacuum();
  report({ saw: await table.toDF().collect() });
}
