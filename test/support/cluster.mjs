// A master and executors as real processes, on free loopback ports, with a home folder and a token of their own.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { entriesIn } from "./files.mjs";
import { reservePort } from "./network.mjs";
import { eventually, hibana, isRunning } from "./processes.mjs";

export { commandOf, descendantsOf, eventually, hibana, isRunning, ROOT, slotsOf, TestProcess } from "./processes.mjs";

const filesIn = folder => entriesIn(folder).map(entry => path.relative(folder, entry.path));

class TestCluster {
  /** A scratch folder, deleted with the cluster. */
  folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hibana-test-")));
  home = path.join(this.folder, "home");
  /** Every executor that was started, in order, each with its `workDir` and the `id` that it first had. */
  executors = [];
  master;
  port;
  url;
  #options;
  #started = [];
  #sessions = [];

  constructor(options) {
    this.#options = options;
  }

  /** What a program or command needs to reach the cluster. */
  get env() {
    return { HIBANA_HOME: this.home, HIBANA_MASTER: this.url, ...this.#options.env };
  }

  get token() {
    return fs.readFileSync(path.join(this.home, "token"), "utf8").trim();
  }

  /** Runs the `hibana` command against this cluster. */
  run(args, { env, cwd = this.folder, under } = {}) {
    const started = hibana(args, { env: { ...this.env, ...env }, cwd, under });
    this.#started.push(started);
    return started;
  }

  /** Writes a file in the scratch folder, and returns its path. */
  write(name, contents) {
    const file = path.join(this.folder, name);
    fs.mkdirSync(path.dirname(file), { recursive: true });
    fs.writeFileSync(file, contents);
    return file;
  }

  /** Starts the master, or after `master.kill()` starts it again on the same port. */
  async startMaster() {
    const { masterArgs = [] } = this.#options;
    this.port ??= await reservePort();
    this.master = this.run(["master", "--port", this.port, "--ui-port", 0, ...masterArgs]);
    ({ url: this.url, ui: this.uiUrl } = await this.master.logged("master listening"));
  }

  async restartMaster(signal = "SIGKILL") {
    await this.master.kill(signal);
    await this.startMaster();
  }

  /** Starts an executor. `await executor.registered` for it to join. */
  spawnExecutor(overrides = {}) {
    const {
      cores = 1,
      memory = "1g",
      executorArgs = [],
      executorEnv,
      workDir,
      under,
    } = { ...this.#options, ...overrides };
    const folder = workDir ?? path.join(this.folder, `executor-${this.executors.length}`);
    const args = ["executor", "--cores", cores, "--memory", memory, "--work-dir", folder, ...executorArgs];
    const executor = Object.assign(this.run(args, { env: executorEnv, under }), {
      workDir: folder,
      files: () => filesIn(folder),
    });
    executor.registered = executor
      .logged("registered")
      .then(({ executor: id, address }) => Object.assign(executor, { id, address }));
    executor.registered.catch(() => {});
    this.executors.push(executor);
    return executor;
  }

  addExecutor(overrides) {
    return this.spawnExecutor(overrides).registered;
  }

  /** A SparkSession in this process, stopped with the cluster. As in Spark, a process has one at a time. */
  async session(conf = {}) {
    const { SparkSession } = await import("hibana");
    const builder = SparkSession.builder().master(this.url).config("hibana.home", this.home);
    for (const [key, value] of Object.entries(conf)) builder.config(key, value);
    const spark = await builder.getOrCreate();
    this.#sessions.push(spark);
    return spark;
  }

  async client(options) {
    const { HibanaClient } = await import("hibana");
    return HibanaClient.connect(this.url, { token: this.token, tlsCa: this.env.HIBANA_TLS_CA, ...options });
  }

  /** What `hibana status --json` prints. */
  async status() {
    const client = await this.client();
    return client.status().finally(() => client.close());
  }

  /** Resolves with the first truthy value of `find(status)`. */
  until(find) {
    return eventually(async () => find(await this.status()), find.toString());
  }

  /** Stops everything, and throws if a process or an executor's file is left. */
  async stop() {
    try {
      await Promise.all(this.#sessions.splice(0).map(spark => spark.stop()));
    } finally {
      const daemons = [...this.executors, this.master];
      await Promise.all(this.#started.map(started => started.kill(daemons.includes(started) ? "SIGINT" : "SIGKILL")));
    }
    const leftovers = () => [
      ...this.#started.flatMap(({ offspring }) => [...offspring].filter(isRunning).map(pid => `process ${pid}`)),
      ...this.executors.flatMap(executor => executor.files()),
    ];
    try {
      await eventually(
        () => !leftovers().length,
        () => `these to go: ${leftovers().join(", ")}`,
      );
    } finally {
      fs.rmSync(this.folder, { recursive: true, force: true });
    }
  }
}

/**
 * Resolves when every executor has registered. Options: `executors` (2), `cores` (1), `memory` ("1g"), `masterArgs`,
 * `executorArgs`, `executorEnv`, and `env` for every process, such as `{ HIBANA_NETWORK_TIMEOUT: "2s" }`.
 */
export async function startCluster(options = {}) {
  const cluster = new TestCluster(options);
  try {
    await cluster.startMaster();
    await Promise.all(Array.from({ length: options.executors ?? 2 }, () => cluster.addExecutor()));
    return cluster;
  } catch (error) {
    await cluster.stop();
    throw error;
  }
}
