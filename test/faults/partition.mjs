// Cuts one executor off with nftables, and heals it. test/system/partition.test.ts runs this in the namespace of the
// master, with that address and then each executor's NAMESPACE=ADDRESS as arguments.
import assert from "node:assert/strict";
import { execFileSync } from "node:child_process";
import path from "node:path";
import { SparkSession, TaskContext } from "hibana";
import { CLI, eventually, hibana, TestProcess } from "../support/processes.mjs";
import { ascending, block, createProbe, upTo } from "./probe.mjs";

const [masterHost, ...hosts] = process.argv.slice(2);
const probe = createProbe();
const home = path.join(probe.folder, "home");
const env = { HIBANA_HOME: home, HIBANA_NETWORK_TIMEOUT: "3s" };

const master = hibana(["master", "--host", masterHost, "--trusted-network"], { env });
const { url } = await master.logged("master listening");
const executors = hosts.map(host => {
  const [namespace, address] = host.split("=");
  const options = ["--master", url, "--host", address, "--trusted-network", "--cores", 1, "--memory", "512m"];
  const command = ["ip", "netns", "exec", namespace, process.execPath, CLI, "executor", ...options];
  return Object.assign(new TestProcess(command, { env }), { namespace, address });
});
await Promise.all(executors.map(executor => executor.logged("registered")));
const [victim, ...others] = executors;
const victimId = async registration => (await victim.logged("registered", registration)).executor;

const nft = rules => execFileSync("ip", ["netns", "exec", victim.namespace, "nft", "-f", "-"], { input: rules });
const heal = () => nft("delete table inet cut");
const cutFrom = addresses =>
  nft(`table inet cut {
    chain arriving { type filter hook input priority 0; ip saddr { ${addresses} } drop; }
    chain leaving { type filter hook output priority 0; ip daddr { ${addresses} } drop; }
  }`);

const spark = await SparkSession.builder()
  .master(url)
  .config("hibana.home", home)
  .config("spark.network.timeout", "3s")
  .config("spark.shuffle.readHostLocalDisk", false)
  .getOrCreate();
const sc = spark.sparkContext;

/** A job that is run again and again, and takes no time, would come to run on one executor alone. */
function slowExecutorId() {
  block(5);
  return TaskContext.get().executorId;
}
const runsTasks = async id => (await sc.range(0, 6, 1, 6).map(slowExecutorId).collect()).includes(id);

/** Cuts the network once every executor holds map outputs, and before any reducer has read them. */
async function shuffleThroughCut(name, id, addresses) {
  await eventually(() => runsTasks(id));
  const seen = sc.longAccumulator();
  const rows = sc
    .range(0, 30_000, 1, 3)
    .mapPartitions(probe.holding(name))
    .map(n => {
      seen.add(1);
      return [Math.random(), n];
    })
    .partitionBy(6)
    .values();
  const firstPartition = sc.runJob(rows, () => [], [0]);
  await eventually(() => probe.notes(name).length === 3);
  probe.open(name);
  await firstPartition;
  cutFrom(addresses);
  assert.deepEqual(ascending(await rows.collect()), upTo(30_000));
  assert.equal(seen.value, 30_000);
  assert.ok(probe.notes(name).length > 3, "no map task ran again");
  console.log(`exact when cut off from ${name}`);
}

try {
  const peers = others.map(({ address }) => address);
  const firstId = await victimId(1);
  await shuffleThroughCut("everyone", firstId, [masterHost, ...peers]);
  await eventually(() => sc.statusTracker().getExecutorInfos().length === 2);
  heal();
  const secondId = await victimId(2);
  assert.notEqual(secondId, firstId);
  await eventually(() => runsTasks(secondId));
  console.log("back under a new identity");

  await shuffleThroughCut("peers", secondId, peers);
  heal();
  for (const { log } of executors) {
    const { executor: id } = log.findLast(({ msg }) => msg === "registered");
    await eventually(() => runsTasks(id));
  }
  console.log("every executor is in use again");
} finally {
  await spark.stop();
  await Promise.all([...executors, master].map(daemon => daemon.kill("SIGINT")));
  probe.remove();
}
