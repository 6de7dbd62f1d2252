// TPC-H and toPandas from PySpark, against `hibana connect` and Spark's own Connect server in turn.
import { randomUUID } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { reservePort } from "../../test/support/network.mjs";
import { CLI, hibana } from "../../test/support/processes.mjs";
import { condaProgram } from "../../test/support/python.mjs";
import { run, serve, stopAll } from "../processes.mjs";

const text = value => ({ type: "string", default: value });
const { values: options, positionals } = parseArgs({
  options: { rows: text("10000000"), runs: text("3"), cores: text("2"), engines: text("spark,hibana") },
  allowPositionals: true,
});
if (positionals.length !== 1) {
  console.error("usage: run.mjs TPCH_DIR [--rows 10000000] [--runs 3] [--cores 2] [--engines spark,hibana]");
  process.exit(2);
}

const cwd = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-bench-connect-"));
process.on("exit", () => fs.rmSync(cwd, { recursive: true, force: true }));
const [python, token, master] = [condaProgram("python"), randomUUID(), `local[${options.cores}]`];
const env = { TZ: "UTC", HIBANA_TOKEN: token, HIBANA_HOME: cwd, SPARK_LOCAL_IP: "127.0.0.1", PYSPARK_PYTHON: python };

const SERVERS = {
  hibana: async port => [process.execPath, CLI, "connect", "--master", master, "--port", port],
  async spark(port) {
    env.SPARK_HOME = (await run([python, "-c", "import pyspark; print(pyspark.__path__[0])"])).stdout.trim();
    const settings = {
      "spark.ui.enabled": false,
      "spark.driver.memory": "4g",
      "spark.driver.maxResultSize": 0,
      "spark.sql.shuffle.partitions": 2 * options.cores,
      "spark.connect.grpc.binding.address": "127.0.0.1",
      "spark.connect.grpc.binding.port": port,
    };
    return [
      path.join(env.SPARK_HOME, "bin/spark-submit"),
      ...["--class", "org.apache.spark.sql.connect.service.SparkConnectServer", "--master", master],
      ...Object.entries(settings).flatMap(([key, value]) => ["--conf", `${key}=${value}`]),
      "spark-internal",
    ];
  },
};

async function secondsToListen() {
  const start = performance.now();
  const server = hibana(["connect", "--master", master, "--port", 0], { cwd, env });
  await server.logged("connect listening");
  const seconds = (performance.now() - start) / 1000;
  await server.kill("SIGINT");
  return seconds;
}

async function measure(engine) {
  const port = await reservePort();
  await serve(await SERVERS[engine](port), port, { cwd, env });
  const client = [python, "-B", path.join(import.meta.dirname, "client.py"), `sc://localhost:${port}/;token=${token}`];
  const { stdout } = await run([...client, path.resolve(positionals[0]), options.rows, options.runs], { env });
  await stopAll();
  const { seconds, checksums } = JSON.parse(stdout);
  const { toPandas, ...queries } = seconds;
  return { checksums, seconds: { ...queries, "TPC-H": Object.values(queries).reduce((a, b) => a + b), toPandas } };
}

console.log(`hibana connect listens after ${(await secondsToListen()).toFixed(2)} s`);
const engines = options.engines.split(",");
const results = {};
for (const engine of engines) results[engine] = await measure(engine);

const table = {};
for (const name of Object.keys(results[engines[0]].seconds)) {
  table[name] = Object.fromEntries(engines.map(engine => [engine, Number(results[engine].seconds[name].toFixed(3))]));
  if (!results.spark || !results.hibana) continue;
  table[name].ratio = Number((results.spark.seconds[name] / results.hibana.seconds[name]).toFixed(1));
  if (results.spark.checksums[name] === results.hibana.checksums[name]) continue;
  console.error(`The answers to ${name} differ.`);
  process.exitCode = 1;
}
console.table(table);
