// SIGTERM between two actions, as in a rolling restart.
import { expect, onTestFinished, test } from "vitest";
import { eventually, startCluster } from "../support/cluster.mjs";
import { createProbe } from "./probe.mjs";

test("cached blocks outlive each executor in turn, even one that is told to leave before the next has come", async () => {
  const cluster = await startCluster({ executors: 1 });
  const probe = createProbe();
  onTestFinished(() => cluster.stop().finally(probe.remove));
  const sc = (await cluster.session({ "spark.log.level": "ERROR" })).sparkContext;
  const numbers = () => sc.range(0, 100, 1, 5).mapPartitions(probe.noting("made"));
  const [cached, cut] = [numbers().cache(), numbers().localCheckpoint()];
  const sums = async () => [await cached.sum(), await cut.sum()];
  expect(await sums()).toEqual([4950, 4950]);

  const [first] = cluster.executors;
  const firstLeft = first.kill("SIGTERM");
  await first.logged("draining");
  const second = await cluster.addExecutor();
  await firstLeft;
  expect(await sums()).toEqual([4950, 4950]);

  await cluster.addExecutor();
  await eventually(() => sc.statusTracker().getExecutorInfos().length === 2);
  await second.kill("SIGTERM");
  expect(await sums()).toEqual([4950, 4950]);
  expect(probe.notes("made")).toHaveLength(10);
});
