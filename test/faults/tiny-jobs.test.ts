// A loop of tiny jobs comes to run without files and on one executor. It must still meet surprises as any job does.
import { type SparkContext, TaskContext } from "hibana";
import { afterAll, beforeAll, expect, test } from "vitest";
import { eventually, startCluster } from "../support/cluster.mjs";
import { blockFiles, createProbe, upTo } from "./probe.mjs";

let cluster: Awaited<ReturnType<typeof startCluster>>;
let sc: SparkContext;

beforeAll(async () => {
  cluster = await startCluster({ executors: 2 });
  sc = (await cluster.session({ "spark.log.level": "ERROR" })).sparkContext;
});
afterAll(() => cluster.stop());

const storedBlocks = () => cluster.executors.flatMap(({ workDir }) => blockFiles(workDir));

/** Every job of this file comes from these lines. Each record is a number, and the executor that mapped it. */
const shuffled = (count: number, offset: number, before = (items: Iterable<number>) => items) =>
  sc
    .range(0, count, 1, 2)
    .mapPartitions(before)
    .map(n => [n + offset, TaskContext.get().executorId] as [number, string])
    .partitionBy(3);

async function read(rdd: ReturnType<typeof shuffled>) {
  const pairs = (await rdd.collect()).sort(([a], [b]) => a - b);
  return { numbers: pairs.map(([n]) => n), mappers: [...new Set(pairs.map(([, executor]) => executor))] };
}

/** Runs jobs until one has had a single mapper and has written no block. */
async function untilBrief() {
  for (let offset = 0; ; offset++) {
    const before = new Set(storedBlocks());
    const rdd = shuffled(4, offset);
    const { numbers, mappers } = await read(rdd);
    const expected = upTo(4).map(n => n + offset);
    expect(numbers).toEqual(expected);
    if (mappers.length === 1 && storedBlocks().every(file => before.has(file))) return { rdd, expected, mappers };
  }
}

test("a large job in the loop is whole", async () => {
  await untilBrief();
  expect((await read(shuffled(20_000, 0))).numbers).toEqual(upTo(20_000));
});

test("slow tasks in the loop come to run side by side", async () => {
  await untilBrief();
  const probe = createProbe();
  const result = read(shuffled(4, 0, probe.holding("gate")));
  await eventually(() => probe.notes("gate").length === 2);
  probe.open("gate");
  expect((await result).mappers).toHaveLength(2);
  probe.remove();
});

test("a shuffle without files is read again by a later job, and made again once its executor is lost", async () => {
  const { rdd, expected, mappers } = await untilBrief();
  expect(await read(rdd)).toEqual({ numbers: expected, mappers });
  await cluster.executors.find(({ id }) => id === mappers[0]).kill();
  await eventually(() => sc.statusTracker().getExecutorInfos().length === 1);
  const again = await read(rdd);
  expect(again.numbers).toEqual(expected);
  expect(again.mappers).not.toContain(mappers[0]);
});
