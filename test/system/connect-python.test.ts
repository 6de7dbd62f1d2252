// The Python functions of a real PySpark client, run in the children of slots.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, onTestFinished, test } from "vitest";
import { startCluster } from "../support/cluster.mjs";
import { condaProgram, python, startConnect } from "../support/python.mjs";

const CHECKS = path.join(import.meta.dirname, "connect/python_functions.py");
const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hibana-connect-python-")));
afterAll(() => fs.rmSync(folder, { recursive: true }));

async function serve(args: string[], env: object) {
  const server: any = await startConnect(folder, args, env);
  onTestFinished(() => server.kill("SIGINT"));
  return server;
}

const program = (server: any, text: string): any =>
  python([
    "-c",
    `from pyspark.sql import SparkSession, functions as F
spark = SparkSession.builder.remote("${server.url}").getOrCreate()
${text}`,
  ]);

function isAlive(pid: number) {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

test("in local mode, functions give what Spark gives, and what they print is logged", {
  timeout: 300_000,
}, async () => {
  const server = await serve(["--master", "local[1]"], { PYSPARK_PYTHON: condaProgram("python") });
  const { code, stdout, stderr } = await python([CHECKS, server.url]).done;
  expect(code, stderr).toBe(0);
  const outcomes = Object.entries(JSON.parse(stdout));
  expect(outcomes.length).toBeGreaterThan(0);
  expect(outcomes.filter(([, failure]) => failure).join("\n")).toBe("");
  await server.printed(/printed for b[\s\S]*written by a partition/);
});

test("on a cluster, functions run on the executors, and an interrupt ends their processes", async () => {
  const cluster = await startCluster();
  onTestFinished(() => cluster.stop());
  const server = await serve(["--conf", `spark.pyspark.python=${condaProgram("python")}`], cluster.env);
  const client = program(
    server,
    `import os, threading, time
df = spark.range(1000, numPartitions=4).select(F.udf(lambda i: i % 2, "int")("id").alias("k"))
print(sorted(map(tuple, df.groupBy("k").applyInPandas(lambda part: part.head(1).assign(n=len(part)), "k int, n int").collect())))
threading.Thread(target=lambda: (input(), spark.interruptAll())).start()
spark.sql("SELECT 1").select(F.udf(lambda: (print(f"asleep in {os.getpid()}."), time.sleep(600)))()).collect()`,
  );
  const [, pid] = await server.printed(/asleep in (\d+)\./);
  client.child.stdin.end("\n");
  const { stdout, stderr } = await client.done;
  expect([stdout, stderr]).toEqual(["[(0, 500), (1, 500)]\n", expect.stringContaining("OPERATION_CANCELED")]);
  await expect.poll(() => isAlive(Number(pid)), { timeout: 30_000 }).toBe(false);
});

test("a missing Python is one error, with its cure", async () => {
  const server = await serve(["--master", "local[1]"], { PYSPARK_PYTHON: path.join(folder, "absent") });
  const { stderr } = await program(server, "spark.range(1).select(F.udf(str)('id')).collect()").done;
  expect(stderr).toMatch(/absent could not be started .*Install Python 3\.\d+ .*PYSPARK_PYTHON/);
});

test("a Python that lacks PySpark or pandas is one error, with its cure", async () => {
  const shadows = fs.mkdtempSync(path.join(folder, "shadows-"));
  const args = ["--master", "local[1]", "--env", `PYTHONPATH=${shadows}`];
  const server = await serve(args, { PYSPARK_PYTHON: condaProgram("python") });
  const client = program(
    server,
    `import pathlib
for name in ["pyspark", "pandas"]:
    shadow = pathlib.Path(${JSON.stringify(shadows)}, name + ".py")
    shadow.write_text(f'raise ModuleNotFoundError("No module named {name}")')
    try:
        spark.range(1).select(F.udf(str)("id")).collect()
    except Exception as error:
        print(str(error).splitlines()[0])
    shadow.unlink()`,
  );
  const { stdout, stderr } = await client.done;
  const lacks = (name: string) => expect.stringMatching(`lacks a package .No module named ${name}.. Install Python`);
  expect(stdout.trim().split("\n"), stderr).toEqual([lacks("pyspark"), lacks("pandas")]);
});
