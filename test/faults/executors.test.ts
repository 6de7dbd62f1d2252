// Executors that die or misbehave, as real processes whose blocks travel over gRPC.
import { type SparkContext, StorageLevel, TaskContext } from "hibana";
import { afterAll, beforeAll, beforeEach, expect, test } from "vitest";
import { eventually, startCluster } from "../support/cluster.mjs";
import { ascending, counting, createProbe, upTo } from "./probe.mjs";

let cluster: Awaited<ReturnType<typeof startCluster>>;
let sc: SparkContext;
let probe: ReturnType<typeof createProbe>;

beforeAll(async () => {
  cluster = await startCluster({ executors: 3 });
  const spark = await cluster.session({
    "spark.shuffle.readHostLocalDisk": false,
    "spark.log.level": "ERROR",
  });
  sc = spark.sparkContext;
});
afterAll(() => cluster.stop());

beforeEach(async () => {
  probe = createProbe();
  while (cluster.executors.filter(({ running }) => running).length < 3) await cluster.addExecutor();
  await eventually(() => {
    const known = sc.statusTracker().getExecutorInfos();
    return known.length === 3 && known.every(({ id }) => executorOf(id).running);
  });
  return () => probe.remove();
});

const numbers = (count = 6000, partitions = 6) => sc.range(0, count, 1, partitions);
const executorOf = (id: string) => cluster.executors.find(executor => executor.id === id);
const partitionsOf = (notes: { partition: number }[]) => ascending(notes.map(({ partition }) => partition));
const notedOn = (name: string, id: string) => probe.notes(name).filter(({ executor }) => executor === id);

/** Runs `action` on an RDD whose last partition waits until the others are done and a maker of "map" is dead. */
async function losingMapOutputs<T>(rdd: any, action: (rdd: any) => Promise<T>) {
  const last = (await rdd.getNumPartitions()) - 1;
  const result = action(rdd.mapPartitions(probe.holding("last", partition => partition === last)));
  // Killing the executor that runs it makes the last task read its input afresh.
  const [{ executor }] = await eventually(() => probe.notes("last").length > 0 && probe.notes("last"));
  await executorOf(executor).kill();
  probe.open("last");
  return result;
}

test("an executor that dies in mid-stage has its finished outputs made again, and only those", async () => {
  const seen = sc.longAccumulator();
  const sum = numbers()
    .map(counting(seen))
    .mapPartitions(probe.noting("map"))
    .mapPartitions(probe.holding("gate", partition => partition === 5))
    .repartition(3)
    .sum();
  await eventually(() => probe.notes("map").length === 6 && probe.notes("gate").length > 0);
  const victim = probe.notes("map").find(({ executor }) => executor !== probe.notes("gate")[0].executor).executor;
  const lost = partitionsOf(notedOn("map", victim));
  await executorOf(victim).kill();
  probe.open("gate");
  expect(await sum).toBe(17_997_000);
  expect(partitionsOf(probe.notes("map").slice(6))).toEqual(lost);
  expect(seen.value).toBe(6000);
});

test("a loss three shuffles deep, in an earlier job's outputs, rebuilds only what was lost", async () => {
  const stages = ["first", "second", "third"];
  const deep = stages.reduce((rdd, name) => rdd.mapPartitions(probe.noting(name)).repartition(6), numbers());
  const before = await deep.collect();
  const victim = probe.notes("third")[0].executor;
  const lost = stages.map(name => partitionsOf(notedOn(name, victim)));
  await executorOf(victim).kill();
  expect(await deep.collect()).toEqual(before);
  const again = stages.map(name => partitionsOf(probe.notes(name).slice(6)));
  expect(again[2]).toEqual(lost[2]);
  expect(again[1]).toEqual(lost[1]);
  expect(again[0]).toEqual(lost[1].length > 0 ? lost[0] : []);
});

test("recovery stops at a replicated cache, and a lost local checkpoint is a clear error", async () => {
  const replicated = numbers().mapPartitions(probe.noting("source")).repartition(6).persist(StorageLevel.MEMORY_ONLY_2);
  const shuffled = replicated.repartition(3);
  const cut = numbers().mapPartitions(probe.noting("cut"));
  cut.localCheckpoint();
  await Promise.all([shuffled.count(), cut.count()]);
  await executorOf(probe.notes("cut")[0].executor).kill();
  expect(await shuffled.sum()).toBe(17_997_000);
  expect(probe.notes("source")).toHaveLength(6);
  await expect(cut.count()).rejects.toThrow(/localCheckpoint\(\) is gone.*checkpoint\(\)/);
});

test("what depends on order after a shuffle is the same after a loss", async () => {
  const build = () => {
    const shuffled = numbers(30_000)
      .keyBy(n => n % 1000)
      .partitionBy(6)
      .values()
      .repartition(6);
    return shuffled.zip(shuffled.zipWithIndex().values()).sample(false, 0.5, 7).repartition(6);
  };
  const expected = await build().collect();
  expect(await losingMapOutputs(build(), rdd => rdd.collect())).toEqual(expected);
});

test("random keys that come out differently after a loss neither lose nor double a row", async () => {
  const seen = sc.longAccumulator();
  const scattered = numbers()
    .mapPartitions(probe.noting("map"))
    .keyBy(() => Math.random())
    .partitionBy(12)
    .values()
    .map(counting(seen));
  expect(ascending(await losingMapOutputs(scattered, rdd => rdd.collect()))).toEqual(upTo(6000));
  expect(probe.notes("map").length).toBeGreaterThan(6);
  expect(seen.value).toBe(6000);
});

test.each([
  ["random keys", rdd => rdd.keyBy(() => Math.random()).partitionBy(6)],
  ["a random filter", rdd => rdd.filter(() => Math.random() < 0.5).keyBy(n => n)],
])("zipWithIndex after %s numbers every row once, though a loss changes the partitions' lengths", async (_, draw) => {
  const drawn = draw(numbers(60_000).mapPartitions(probe.noting("map"))).values();
  const indexed = drawn.mapPartitions(probe.noting("counted")).zipWithIndex();
  const held = indexed.mapPartitions(probe.holding("last", partition => partition === 5)).collect();
  await eventually(() => probe.notes("last").length > 0);
  // The last task loses its slot, the partition that was counted for it, and something that this was drawn from.
  const victims = ["last", "counted", "map"].map(name => probe.notes(name).find(note => note.partition === 5).executor);
  await Promise.all(victims.map(id => executorOf(id).kill()));
  await cluster.addExecutor();
  probe.open("last");
  const rows: [number, number][] = await held;
  expect(probe.notes("map").length).toBeGreaterThan(6);
  expect(rows.map(([, position]) => position)).toEqual(upTo(rows.length));
  expect(new Set(rows.map(([n]) => n)).size).toBe(rows.length);
  expect(await indexed.collect()).toEqual(rows);
});

test("an iterator goes on from the next record when the executor that holds its partition dies", async () => {
  const large = numbers(8000, 1)
    .mapPartitions(probe.noting("source"))
    .map(n => `${n}`.padEnd(1000));
  const read: number[] = [];
  for await (const text of large.toLocalIterator()) {
    if (read.push(Number(text)) === 10) await executorOf(probe.notes("source")[0].executor).kill();
  }
  expect(read).toEqual(upTo(8000));
  expect(probe.notes("source")).toHaveLength(2);
});

test("an executor on which every task fails costs no job, and is soon given no tasks", async () => {
  const bad = cluster.executors.find(({ running }) => running).id;
  const note = probe.noting("run");
  const job = numbers(600, 60).mapPartitions(items => {
    note(items);
    if (TaskContext.get().executorId === bad) throw new Error("a broken disk");
    return items;
  });
  const failuresInNextJob = async () => {
    const before = notedOn("run", bad).length;
    expect(await job.count()).toBe(600);
    return notedOn("run", bad).length - before;
  };
  await eventually(() => notedOn("run", bad).length >= 6 || failuresInNextJob().then(() => false));
  await eventually(async () => (await failuresInNextJob()) === 0);
  await executorOf(bad).kill();
});
