// The workloads on hibana. Keep in step with Workloads.scala and workloads.py.
import { readFileSync } from "node:fs";
import { crc32 } from "node:zlib";
import { digest, runWorkload } from "./harness.mjs";

const PARTITIONS = 8;

const scaled = (n, dir) => Math.ceil(n * Number(readFileSync(`${dir}/scale`, "utf8")));
const upTo = n => Array.from({ length: n }, (_, i) => i);

function wordcount(sc, dir) {
  const counts = sc
    .textFile(`${dir}/words.txt`, PARTITIONS)
    .flatMap(line => line.split(" "))
    .map(word => [word, 1])
    .reduceByKey((a, b) => a + b, PARTITIONS);
  return digest(counts.map(([word, n]) => `${word} ${n}`));
}

async function sort(sc, dir) {
  const sorted = sc
    .textFile(`${dir}/records.txt`, PARTITIONS)
    .keyBy(line => line.slice(0, 10))
    .sortByKey(true, PARTITIONS);
  // A sum of running sums depends on each line's position, but not on where partitions are cut.
  const parts = await sorted
    .values()
    .mapPartitions(lines => {
      let count = 0,
        sum = 0,
        ordered = 0;
      for (const line of lines) {
        count += 1;
        sum = (sum + crc32(line)) >>> 0;
        ordered = (ordered + sum) >>> 0;
      }
      return [[count, sum, ordered]];
    })
    .collect();
  return parts.reduce((a, b) => [a[0] + b[0], (a[1] + b[1]) >>> 0, (a[2] + Math.imul(a[1], b[0]) + b[2]) >>> 0]);
}

function join(sc, dir) {
  const orders = sc.textFile(`${dir}/orders.csv`, PARTITIONS).map(line => {
    const f = line.split(",");
    return [Number(f[1]), [f[2].slice(0, 7), Number(f[3]) * Number(f[4])]];
  });
  const customers = sc.textFile(`${dir}/customers.csv`, PARTITIONS).map(line => {
    const f = line.split(",");
    return [Number(f[0]), [f[2], f[3]]];
  });
  const totals = orders
    .join(customers, PARTITIONS)
    .map(([, [[month, cents], [country, segment]]]) => [
      [country, segment, month],
      [1, cents],
    ])
    .reduceByKey((a, b) => [a[0] + b[0], a[1] + b[1]], PARTITIONS);
  return digest(
    totals.map(([[country, segment, month], [n, cents]]) => `${country} ${segment} ${month} ${n} ${cents}`),
  );
}

async function pagerank(sc, dir) {
  const links = sc
    .textFile(`${dir}/edges.txt`, PARTITIONS)
    .map(line => {
      const f = line.split(" ");
      return [Number(f[0]), Number(f[1])];
    })
    .groupByKey(PARTITIONS)
    .cache();
  let ranks = links.mapValues(() => 1);
  for (let i = 0; i < 10; i++) {
    ranks = links
      .join(ranks, PARTITIONS)
      .flatMap(([, [targets, rank]]) => targets.map(target => [target, rank / targets.length]))
      .reduceByKey((a, b) => a + b, PARTITIONS)
      .mapValues(sum => 0.15 + 0.85 * sum);
  }
  const checksum = await ranks
    .map(([page, rank]) => [1, rank, rank * (page % 1000)])
    .reduce((a, b) => [a[0] + b[0], a[1] + b[1], a[2] + b[2]]);
  await links.unpersist();
  return checksum;
}

function nearest(point, centres) {
  let best = 0,
    least = Infinity;
  for (let c = 0; c < centres.length; c++) {
    const centre = centres[c];
    let distance = 0;
    for (let i = 0; i < point.length; i++) {
      const d = point[i] - centre[i];
      distance += d * d;
    }
    if (distance < least) {
      least = distance;
      best = c;
    }
  }
  return best;
}

const plus = (a, b) => a.map((x, i) => x + b[i]);

async function kmeans(sc, dir) {
  const points = sc
    .textFile(`${dir}/points.txt`, PARTITIONS)
    .map(line => line.split(" ").map(Number))
    .cache();
  const centres = await points.take(16);
  for (let i = 0; i < 10; i++) {
    const shared = sc.broadcast([...centres]);
    const sums = await points
      .map(point => [nearest(point, shared.value), [point, 1]])
      .reduceByKey((a, b) => [plus(a[0], b[0]), a[1] + b[1]], PARTITIONS)
      .collect();
    for (const [c, [sum, n]] of sums) centres[c] = sum.map(x => x / n);
  }
  await points.unpersist();
  return [centres.flat().reduce((sum, x, i) => sum + x * (i + 1), 0)];
}

/** Splits one user's hits wherever 30 minutes pass without one. */
function sessions(hits) {
  const result = [];
  for (const hit of hits.toSorted((a, b) => a.time - b.time)) {
    if (result.length === 0 || hit.time - result.at(-1).at(-1).time > 1_800_000) result.push([]);
    result.at(-1).push(hit);
  }
  return result;
}

function logs(sc, dir) {
  const visits = sc
    .textFile(`${dir}/logs.jsonl`, PARTITIONS)
    .map(line => JSON.parse(line))
    .filter(e => e.status < 400 && !e.agent.includes("bot"))
    .map(e => [e.user, { time: e.time, path: e.request.path, bytes: e.bytes }])
    .groupByKey(PARTITIONS)
    .flatMapValues(sessions);
  return digest(
    visits.map(
      ([user, hits]) =>
        `${user} ${hits[0].path} ${hits.at(-1).time - hits[0].time} ${hits.length} ${hits.reduce((sum, hit) => sum + hit.bytes, 0)}`,
    ),
  );
}

async function tasks(sc, dir) {
  const n = scaled(10_000, dir);
  return [
    await sc
      .parallelize(upTo(n), n)
      .map(i => i + 1)
      .reduce((a, b) => a + b),
  ];
}

async function jobs(sc, dir) {
  let total = 0;
  for (const job of upTo(scaled(200, dir))) {
    const sums = await sc
      .parallelize(upTo(100), 2)
      .map(i => [i % 10, i + job])
      .reduceByKey((a, b) => a + b, 2)
      .collect();
    for (const [key, sum] of sums) total += (key + 1) * sum;
  }
  return [total];
}

async function coldstart(sc) {
  return [await sc.parallelize(upTo(100), 2).count()];
}

await runWorkload({ wordcount, sort, join, pagerank, kmeans, logs, tasks, jobs, coldstart });
