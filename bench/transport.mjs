// Measures what a cluster's transport costs.
import { randomBytes } from "node:crypto";
import path from "node:path";
import { startCluster } from "../test/support/cluster.mjs";
import { reservePort, startProxy } from "../test/support/network.mjs";

const OVER_GRPC = { "spark.shuffle.readHostLocalDisk": false };
const MB = 2 ** 20;

async function medianMs(runs, action) {
  const times = [];
  for (let run = 0; run < runs; run++) {
    const start = performance.now();
    await action();
    times.push(performance.now() - start);
  }
  return times.sort((a, b) => a - b)[runs >> 1];
}

const report = (what, value, unit) => console.log(`${what.padEnd(48)} ${value.toFixed(1).padStart(8)} ${unit}`);

async function succeed({ done }) {
  const { code, stderr } = await done;
  if (code !== 0) throw new Error(stderr);
}

/** Two executors of one core, on loopback. */
async function latency() {
  const cluster = await startCluster();
  const program = cluster.write(
    "count.mjs",
    `import { SparkSession } from "hibana";
    const spark = await SparkSession.builder().getOrCreate();
    await spark.sparkContext.range(0, 100).count();
    await spark.stop();`,
  );
  for (const route of ["direct", "relay"]) {
    const spark = await cluster.session({ ...OVER_GRPC, "hibana.driver.route": route });
    const sc = spark.sparkContext;
    const twoStages = () =>
      sc
        .range(0, 100, 1, 2)
        .map(n => [n % 10, n])
        .reduceByKey((a, b) => a + b, 2)
        .collect();
    report(`${route}: 10,000 empty tasks`, await medianMs(3, () => sc.range(0, 10_000, 1, 10_000).count()), "ms");
    report(`${route}: a tiny job of two stages`, await medianMs(501, twoStages), "ms");
    await spark.stop();
    const submit = () => succeed(cluster.run(["submit", "--conf", `hibana.driver.route=${route}`, program]));
    report(`${route}: a whole program that counts`, await medianMs(5, submit), "ms");
  }
  await cluster.stop();
}

/** The master and both executors behind proxies that add 20 ms to each round trip. */
async function distance() {
  const cluster = await startCluster({ executors: 0 });
  const proxies = [await startProxy({ target: cluster.port, delayMs: 10 })];
  for (let i = 0; i < 2; i++) {
    const proxy = await startProxy({ target: await reservePort(), delayMs: 10 });
    await cluster.addExecutor({ executorArgs: ["--port", proxy.target, "--advertise-port", proxy.port] });
    proxies.push(proxy);
  }
  const url = `hibana://127.0.0.1:${proxies[0].port}`;
  const rate = async (what, action) => report(what, 100_000 / (await medianMs(3, action)), "MB/s");

  const spark = await cluster.session({ ...OVER_GRPC, "spark.master": url, "hibana.driver.route": "direct" });
  const sc = spark.sparkContext;
  await rate("100 MB from the driver to a task", () => sc.parallelize([randomBytes(100 * MB)], 1).count());
  const megabytes = count => sc.range(0, count, 1, 2).map(() => Buffer.alloc(MB));
  await rate("100 MB from tasks to the driver", () => megabytes(100).collect());
  await rate("a shuffle in which 100 MB cross", () => megabytes(200).repartition(2).count());
  const upload = ["--files", cluster.write("data", randomBytes(100 * MB)), cluster.write("empty.mjs", "")];
  await rate("submitting 100 MB", () =>
    succeed(cluster.run(["submit", "--master", url, "--deploy-mode=cluster", ...upload])),
  );
  await cluster.stop();
  for (const proxy of proxies) proxy.close();
}

/** Word count when executors read the text themselves, and when it is hidden from them. Needs root, for `unshare`. */
async function streaming(text) {
  const hide = ["unshare", "--mount", "sh", "-c", 'mount -t tmpfs none "$0" && exec "$@"', path.dirname(text)];
  const ways = [
    ["word count, read by executors", "direct", []],
    ["word count, streamed through the master", "relay", hide],
  ];
  for (const [what, route, under] of ways) {
    const cluster = await startCluster({ memory: "4g", under });
    const { sparkContext: sc } = await cluster.session({ "hibana.driver.route": route });
    const words = sc.textFile(text, 8).flatMap(line => line.split(" "));
    const count = () =>
      words
        .map(word => [word, 1])
        .reduceByKey((a, b) => a + b, 8)
        .count();
    report(what, await medianMs(3, count), "ms");
    await cluster.stop();
  }
}

const [name, file] = process.argv.slice(2);
if (name === "latency") await latency();
else if (name === "distance") await distance();
else if (name === "streaming" && file) await streaming(path.resolve(file));
else console.error("usage: node bench/transport.mjs latency | distance | streaming TEXT_FILE");
