// Runs the same workloads on Spark and on hibana, checks that they agree and compares their times.
import { createHash } from "node:crypto";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { parseArgs } from "node:util";
import { reservePort } from "../test/support/network.mjs";
import { median, printColumns } from "./figures.mjs";
import { memoryMeter, run, serve, startCluster, stopAll } from "./processes.mjs";
import { hibanaCommand, installHibana } from "./project.mjs";

const USAGE = `usage: node compare.mjs [options]
  --engines LIST   any of scala,pyspark,hibana, and for SQL duckdb,polars; ratios are to the first
                   (default: scala,hibana)
  --only LIST      workloads or sessions to run (default: all those in suite.json)
  --mode MODE      local: local[2]; cluster: a master and 2 executors of 1 core (default: local)
  --memory SIZE    the memory of each of hibana's executors in a cluster
  --scale N        size of the input (default: 1)
  --runs N         timed runs after the warm-up (default: 3; PySpark always has 1)
  --project DIR    the built hibana repository (default: the current folder)
  --suite DIR      a folder of other workloads, laid out like this one
  --queries DIR    for SQL: run each .sql file of this folder on the tables of TPC-DS
  --data DIR       where to keep the input (default: under the system's temporary folder)
  --conf KEY=VALUE override a Spark setting; may be repeated
  --timeout N      seconds allowed for one workload on one engine (default: 1200)
  --json           print JSON instead of a table
Spark is found through SPARK_ENV, a conda prefix.`;

function parseOptions() {
  const text = value => ({ type: "string", default: value });
  const options = {
    engines: text("scala,hibana"),
    only: text(),
    mode: text("local"),
    scale: text("1"),
    runs: text("3"),
    project: text("."),
    suite: text(import.meta.dirname),
    queries: text(),
    memory: text(),
    data: text(),
    timeout: text("1200"),
    conf: { type: "string", multiple: true, default: [] },
    json: { type: "boolean" },
    help: { type: "boolean" },
  };
  try {
    return parseArgs({ options }).values;
  } catch (error) {
    console.error(`${error.message}\n${USAGE}`);
    process.exit(1);
  }
}

const options = parseOptions();
const [scale, runs, timeout] = [options.scale, options.runs, options.timeout].map(Number);
const cluster = options.mode === "cluster";
const inSuite = name => path.resolve(options.suite, name);
const cache = path.join(os.tmpdir(), `hibana-bench-${os.userInfo().uid}`);
const shared = name => path.join(import.meta.dirname, name);
const fingerprint = (...files) =>
  files
    .reduce((hash, file) => hash.update(fs.readFileSync(file)), createHash("sha256"))
    .digest("hex")
    .slice(0, 12);

/** Returns a folder holding the suite's input at this scale, generating it the first time. */
async function input({ generator = "generate.mjs" }, scale, dir) {
  dir ??= path.join(cache, `data-${fingerprint(inSuite(generator), shared("generation.mjs"))}-${scale}`);
  const marker = path.join(dir, "scale");
  if (!fs.existsSync(marker) || Number(fs.readFileSync(marker, "utf8")) !== scale) {
    console.error(`generating ${dir}`);
    await run([process.execPath, inSuite(generator), dir, "--scale", scale]);
  }
  return path.resolve(dir);
}

// An engine is set up once and gives a launcher. Given a workload's entry in suite.json and a scratch
// folder, the launcher starts any daemons and returns the command and environment of the program.

function findSpark() {
  const lib = path.resolve(process.env.SPARK_ENV ?? "", "lib");
  const home = (process.env.SPARK_ENV && fs.existsSync(lib) ? fs.readdirSync(lib) : [])
    .map(python => path.join(lib, python, "site-packages/pyspark"))
    .find(fs.existsSync);
  if (!home) {
    throw new Error(
      "Spark not found. Run `micromamba create -y -p DIR -c conda-forge pyspark`, then set SPARK_ENV=DIR.\n" +
        "Spark also needs Java 17 or 21 on PATH.",
    );
  }
  return { home: fs.realpathSync(home), python: path.join(lib, "../bin/python") };
}

function sparkLauncher(program, settings = {}) {
  const { home, python } = findSpark();
  return async (workload, scratch) => {
    const env = {
      SPARK_HOME: home,
      SPARK_LOCAL_IP: "127.0.0.1",
      SPARK_LOCAL_DIRS: scratch,
      PYSPARK_PYTHON: python,
      SPARK_DAEMON_JAVA_OPTS: "-Dspark.master.rest.enabled=false",
    };
    let master = "local[2]";
    if (cluster) {
      const daemon = async (name, ...args) => {
        const port = await reservePort();
        const address = ["--host", "127.0.0.1", "--port", port, "--webui-port", 0];
        await serve([`${home}/bin/spark-class`, `org.apache.spark.deploy.${name}`, ...address, ...args], port, {
          env,
          cwd: scratch,
        });
        return port;
      };
      master = `spark://127.0.0.1:${await daemon("master.Master")}`;
      await daemon("worker.Worker", "--cores", 2, "--memory", "8g", "--work-dir", scratch, master);
    }
    const heap = cluster ? "2g" : "8g";
    const conf = {
      "spark.master": master,
      "spark.ui.enabled": false,
      "spark.log.level": "WARN",
      "spark.driver.host": "127.0.0.1",
      "spark.driver.memory": heap,
      "spark.driver.extraJavaOptions": `-XX:+UseParallelGC -Xms${heap}`,
      "spark.executor.cores": 1,
      "spark.executor.memory": "4g",
      "spark.executor.extraJavaOptions": "-XX:+UseParallelGC -Xms4g",
      "spark.cores.max": 2,
      "spark.scheduler.minRegisteredResourcesRatio": 1, // the session is up only once both executors are
      "spark.locality.wait": 0,
      "spark.hadoop.fs.local.block.size": 2 ** 40, // so that textFile makes exactly the partitions asked for
      "spark.serializer": `org.apache.spark.serializer.${workload.serializer}Serializer`,
      "spark.kryo.referenceTracking": false,
      "spark.shuffle.compress": false,
      "spark.shuffle.file.buffer": "1m",
      "spark.sql.shuffle.partitions": 4, // on two cores, much faster than the default of 200
      ...settings,
    };
    const flags = [...Object.entries(conf).map(entry => entry.join("=")), ...options.conf].flatMap(setting => [
      "--conf",
      setting,
    ]);
    return { command: [`${home}/bin/spark-submit`, ...flags, ...program], env };
  };
}

/** For an engine that runs on one machine, whatever the mode. */
function aloneLauncher(engine, env) {
  const program = inSuite("alone.mjs");
  if (!fs.existsSync(program)) throw new Error(`This suite has no version for ${engine}.`);
  return async () => ({ command: [process.execPath, program, engine], env });
}

const POLARS_VERSION = "0.25.2";

const ENGINES = {
  duckdb: () => aloneLauncher("duckdb"),

  async polars() {
    const folder = path.join(cache, `polars-${POLARS_VERSION}`);
    // Below Node 22, npm leaves out the binary unless it is named.
    const binary = `nodejs-polars-${process.platform}-${process.arch}${{ linux: "-gnu", win32: "-msvc" }[process.platform] ?? ""}`;
    if (!fs.existsSync(path.join(folder, "node_modules", binary))) {
      console.error(`installing Polars in ${folder}`);
      const packages = ["nodejs-polars", binary].map(name => `${name}@${POLARS_VERSION}`);
      await run(["npm", "install", "--ignore-scripts", "--prefix", folder, ...packages]);
    }
    return aloneLauncher("polars", { BENCH_POLARS: folder });
  },

  async scala() {
    const { home } = findSpark();
    const sources = [inSuite("Workloads.scala"), shared("Harness.scala")];
    const jar = path.join(cache, `workloads-${fingerprint(...sources)}.jar`);
    if (!fs.existsSync(jar)) {
      console.error(`compiling ${sources[0]}`);
      const partial = `${jar}.${process.pid}.jar`;
      await run(["java", "-cp", `${home}/jars/*`, "scala.tools.nsc.Main", "-usejavacp", "-d", partial, ...sources]);
      fs.renameSync(partial, jar);
    }
    return sparkLauncher(["--class", "Workloads", jar]);
  },

  async pyspark() {
    const program = inSuite("workloads.py");
    if (!fs.existsSync(program)) throw new Error("This suite has no PySpark version.");
    return sparkLauncher([program], {
      "spark.serializer": "org.apache.spark.serializer.JavaSerializer", // the JVM only carries pickled bytes
      "spark.python.worker.memory": "4g",
      "spark.python.unix.domain.socket.enabled": true,
    });
  },

  async hibana() {
    const cli = hibanaCommand(options.project);
    const typescript = fs.existsSync(inSuite("workloads.ts"));
    const source = typescript ? "workloads.ts" : "workloads.mjs";
    return async (_, scratch) => {
      // The copy keeps its place beside or below harness.mjs.
      const folder = path.resolve(options.suite) === import.meta.dirname ? scratch : path.join(scratch, "suite");
      const program = path.join(folder, source);
      fs.cpSync(inSuite(source), program);
      fs.copyFileSync(shared("harness.mjs"), path.join(scratch, "harness.mjs"));
      installHibana(options.project, scratch);
      const master = cluster ? await startCluster(cli, scratch, options.memory) : "local[2]";
      const runner = typescript ? [...cli, "submit"] : [process.execPath];
      return { command: [...runner, program], env: { HIBANA_MASTER: master } };
    };
  },
};

/** Runs workloads in turn on one engine, in fresh processes, once for each data folder. The first is the warm-up. */
async function measure(launch, names, workload, dirs) {
  const scratch = fs.mkdtempSync(path.join(cache, "run-"));
  const meter = memoryMeter();
  try {
    const { command, env } = await launch(workload, scratch);
    const results = [];
    for (const batch of workload.wholeProcess ? dirs.map(dir => [dir]) : [dirs]) {
      const { stdout, seconds } = await run([...command, names, ...batch], {
        env: { ...env, BENCH_SUITE: inSuite("."), BENCH_QUERIES: options.queries && path.resolve(options.queries) },
        cwd: scratch,
        timeout,
      });
      for (const [, json] of stdout.matchAll(/^RESULT (.*)$/gm)) {
        results.push({ ...JSON.parse(json), ...(workload.wholeProcess && { seconds }) });
      }
    }
    const count = dirs.length * names.length;
    if (results.length !== count) throw new Error(`expected ${count} results, got ${results.length}`);
    return names.map((_, index) => {
      const own = results.filter((_, i) => i % names.length === index);
      const refused = own.find(result => result.refusal);
      if (refused) return refused;
      const fullSize = own.filter((_, i) => dirs[i] === dirs.at(-1));
      const times = own.slice(1).map(result => result.seconds);
      return {
        seconds: median(times),
        first: fullSize.length === own.length ? own[0].seconds : undefined,
        times,
        peakMB: meter.peakMB(),
        checksums: fullSize.map(result => result.checksum),
      };
    });
  } catch (error) {
    return names.map(() => ({ error: error.message }));
  } finally {
    meter.stop();
    await stopAll();
    fs.rmSync(scratch, { recursive: true, force: true });
  }
}

/** These give Spark's SQL their own meaning, or refuse it. So only their rows are counted, and a query may be left out. */
const OTHER_DIALECTS = ["duckdb", "polars"];

/** Integers must be equal; other numbers may differ by the order in which they were added up. */
const agree = (expected, actual) =>
  expected.length === actual?.length &&
  expected.every((x, i) => (Number.isInteger(x) ? x === actual[i] : Math.abs(x - actual[i]) <= 1e-9 * Math.abs(x)));

function printTable(engines, results, geomean) {
  const fixed = (x, digits = 2) => x?.toFixed(digits) ?? "-";
  const row = (label, cells) => [label, ...engines.flatMap((engine, i) => cells(engine).slice(0, i ? 4 : 3))];
  const rows = [
    row(`${options.mode}, scale ${scale}`, engine => [`${engine} s`, "first s", "peak MB", `÷ ${engines[0]}`]),
    ...Object.entries(results).map(([name, byEngine]) =>
      row(name, engine => {
        const { error, refusal, seconds, first, peakMB, ratio } = byEngine[engine];
        if (error || refusal) return [error ? "FAILED" : "left out", "-", "-", "-"];
        return [fixed(seconds, 3), fixed(first), fixed(peakMB, 0), fixed(ratio, 3)];
      }),
    ),
    row("geometric mean", engine => {
      const { seconds, first, peakMB, ratio } = geomean[engine];
      return [fixed(seconds, 3), fixed(first), fixed(peakMB, 0), fixed(ratio, 3)];
    }),
  ];
  printColumns(rows);
}

function readSuite() {
  if (!options.queries) return JSON.parse(fs.readFileSync(inSuite("suite.json"), "utf8"));
  const names = fs.readdirSync(options.queries).flatMap(file => /^(.*)\.sql$/.exec(file)?.[1] ?? []);
  if (names.length === 0) throw new Error(`${options.queries} has no .sql files.`);
  const workload = { session: "tpcds", serializer: "Kryo", generator: "generate-tpcds.mjs" };
  return Object.fromEntries(
    names.sort(new Intl.Collator("en", { numeric: true }).compare).map(name => [name, workload]),
  );
}

async function main() {
  if (options.help) return console.log(USAGE);
  const suite = readSuite();
  const engines = options.engines.split(",");
  const inSession = session => Object.keys(suite).filter(name => suite[name].session === session);
  const names =
    options.only?.split(",").flatMap(name => (inSession(name).length ? inSession(name) : name)) ?? Object.keys(suite);
  for (const [chosen, known] of [
    [engines, Object.keys(ENGINES)],
    [names, Object.keys(suite)],
    [[options.mode], ["local", "cluster"]],
  ]) {
    const unknown = chosen.find(name => !known.includes(name));
    if (unknown !== undefined) throw new Error(`"${unknown}" is not one of ${known.join(", ")}`);
  }
  if (!(scale > 0 && timeout > 0 && runs > 0 && Number.isInteger(runs))) throw new Error(USAGE);

  fs.mkdirSync(cache, { recursive: true });
  const launchers = {};
  for (const engine of engines) launchers[engine] = await ENGINES[engine]();

  const results = Object.fromEntries(names.map(name => [name, {}]));
  const expected = Object.fromEntries(names.map(name => [name, scale === 1 ? suite[name].checksum : undefined]));
  const sessionOf = name => suite[name].session ?? name;
  for (const session of new Set(names.map(sessionOf))) {
    const together = names.filter(name => sessionOf(name) === session);
    const workload = suite[together[0]];
    if (!expected[together[0]] && engines.length === 1)
      console.error(`${session}: no checksum to compare with at this scale`);
    const data = await input(workload, scale, options.data);
    const isOther = engine => OTHER_DIALECTS.includes(engine);
    for (const engine of engines.toSorted((a, b) => isOther(a) - isOther(b))) {
      const small = engine === "pyspark" && !workload.wholeProcess;
      const dirs = small ? [await input(workload, scale / 50), data] : Array(1 + runs).fill(data);
      const measured = await measure(launchers[engine], together, workload, dirs);
      for (const [index, name] of together.entries()) {
        let result = measured[index];
        expected[name] ??= result.checksums?.[0];
        const wanted = isOther(engine) ? expected[name]?.slice(0, 1) : expected[name];
        const wrong = result.checksums?.find(checksum => !agree(wanted, checksum));
        if (wrong) result = { [isOther(engine) ? "refusal" : "error"]: `checksum [${wrong}] should be [${wanted}]` };
        results[name][engine] = result;
        if (result.error) process.exitCode = 1;
        const times = result.times?.map(time => `${time.toFixed(2)} s`).join(", ");
        console.error(`${name} on ${engine}: ${result.error ?? result.refusal ?? times}`);
      }
    }
  }
  for (const byEngine of Object.values(results))
    for (const result of Object.values(byEngine))
      result.ratio = result.seconds / byEngine[engines[0]].seconds || undefined;

  // An engine that failed a workload has no mean, so a failure can never improve one.
  const mean = (engine, field) => {
    const ran = Object.values(results).filter(
      byEngine => !byEngine[engine].refusal && !(field === "ratio" && byEngine[engines[0]].refusal),
    );
    return (
      Math.exp(ran.reduce((sum, byEngine) => sum + Math.log(byEngine[engine][field]), 0) / ran.length) || undefined
    );
  };
  const geomean = Object.fromEntries(
    engines.map(engine => [
      engine,
      Object.fromEntries(["seconds", "first", "peakMB", "ratio"].map(field => [field, mean(engine, field)])),
    ]),
  );
  if (options.json) console.log(JSON.stringify({ mode: options.mode, scale, results, geomean }, null, 2));
  else printTable(engines, results, geomean);
}

await main().catch(error => {
  console.error(error.message);
  process.exitCode = 1;
});
