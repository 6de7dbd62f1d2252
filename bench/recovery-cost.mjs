// What it costs to lose one of three executors halfway through PageRank, against a run on the two survivors alone.
//   node bench/recovery-cost.mjs [rounds]
import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { startCluster } from "../test/support/cluster.mjs";

const PAGES = 250_000;
const EDGES = 2_000_000;
const ITERATIONS = 10;
const PARTITIONS = 12;

/** A number below `PAGES` that looks random, and is the same each time. */
function pageOf(n) {
  const mixed = Math.imul(n ^ (n >>> 15), 0x85ebca6b);
  return (Math.imul(mixed ^ (mixed >>> 13), 0xc2b2ae35) >>> 0) % PAGES;
}

function pageRank(sc) {
  const links = sc
    .range(0, EDGES, 1, PARTITIONS)
    .map(n => [pageOf(2 * n), pageOf(2 * n + 1)])
    .groupByKey(PARTITIONS)
    .cache();
  let ranks = links.mapValues(() => 1);
  for (let i = 0; i < ITERATIONS; i++) {
    ranks = links
      .join(ranks, PARTITIONS)
      .flatMap(([, [targets, rank]]) => targets.map(target => [target, rank / targets.length]))
      .reduceByKey((a, b) => a + b, PARTITIONS)
      .mapValues(sum => 0.15 + 0.85 * sum);
  }
  return ranks.map(([page, rank]) => rank * (page % 1000)).sum();
}

/** Times the second run on a fresh cluster, so that every slot is warm. */
async function timed(executors, killAfterMs) {
  const cluster = await startCluster({ executors });
  try {
    const sc = (await cluster.session({ "spark.log.level": "ERROR" })).sparkContext;
    const expected = await pageRank(sc);
    const startMs = performance.now();
    const killed = killAfterMs && sleep(killAfterMs).then(() => cluster.executors[0].kill());
    assert.equal(await pageRank(sc), expected);
    const ms = performance.now() - startMs;
    await killed;
    return ms;
  } finally {
    await cluster.stop();
  }
}

const rows = [];
for (let round = 0; round < Number(process.argv[2] ?? 3); round++) {
  const [two, three] = [await timed(2), await timed(3)];
  const losing = await timed(3, three / 2);
  rows.push({
    "two, ms": Math.round(two),
    "three, ms": Math.round(three),
    "losing one, ms": Math.round(losing),
    "over two": `${Math.round((losing / two - 1) * 100)}%`,
  });
}
console.table(rows);
