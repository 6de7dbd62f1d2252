import { once } from "node:events";
import { createServer } from "node:http";
import { TaskContext } from "hibana";
import { afterAll, expect, test } from "vitest";
import { eventually, ROOT, startCluster, TestProcess } from "../support/cluster.mjs";

const cluster = await startCluster({ executors: 2 });
afterAll(() => cluster.stop());
const sc = (await cluster.session()).sparkContext;

test("a rate limit holds across two executors, as the server counts it", async () => {
  const [calls, ratePerSecond] = [300, 200];
  const arrivals: { executor: string; atMs: number }[] = [];
  const server = createServer((request, response) => {
    arrivals.push({ executor: request.url!, atMs: performance.now() });
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as any).port}`;
  const call = async () => (await fetch(`${url}/${TaskContext.get().executorId}`)).text();

  const startMs = performance.now();
  await sc.range(0, calls, 1, 4).mapAsync(call, { concurrency: 16, ratePerSecond }).count();
  server.close();

  expect(arrivals).toHaveLength(calls);
  expect(new Set(arrivals.map(({ executor }) => executor)).size).toBe(2);
  // Load can only make a call later, so this holds on any machine: the nth call waits for its turn.
  const early = arrivals.filter(({ atMs }, n) => atMs - startMs < (1000 * n) / ratePerSecond - 10);
  expect(early).toEqual([]);
});

test("what the program can no longer reach is dropped, and the rest is kept", async () => {
  const stored = () => cluster.executors.flatMap(executor => executor.files()).length;
  const calls = sc.longAccumulator();
  const kept = sc
    .range(0, 4, 1, 2)
    .map(i => [i, calls.add(1)])
    .groupByKey();
  await kept.count();
  const before = stored();
  await (async () => {
    for (let round = 0; round < 20; round++) {
      const shared = sc.broadcast(round);
      await sc
        .range(0, 10, 1, 2)
        .map(i => [i, shared.value])
        .cache()
        .groupByKey()
        .zipWithIndex()
        .count();
    }
  })();
  await eventually(
    () => stored() <= before + 4,
    () => `${stored()} files to fall to ${before}`,
  );
  expect([await kept.count(), calls.value]).toEqual([4, 4]);
});

test("under plain node, a script exits with no stop(), and an uncaught failure is one message", async () => {
  const run = (body: string) => {
    const script = `import { SparkSession } from "hibana";
      const sc = (await SparkSession.builder().master("local[1]").getOrCreate()).sparkContext; ${body}`;
    return new TestProcess([process.execPath, "--input-type=module", "-e", script], { cwd: ROOT }).done;
  };
  expect(await run("console.log(await sc.range(4).sum());")).toMatchObject({ code: 0, stdout: "6\n", stderr: "" });
  const { code, stderr } = await run(`await sc.textFile("absent.txt").count();`);
  expect({ code, stderr }).toEqual({ code: 1, stderr: expect.stringMatching(/^HibanaError: .*absent.txt.*\n$/) });
});
