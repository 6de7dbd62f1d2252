import { expect, test } from "vitest";
import { runWorkload, stages } from "./cluster-model.ts";

const shuffle = { executors: 1000, cores: 4, nodes: stages(10_000, 10_000) };

test("a 10,000 by 10,000 shuffle takes one message for each task and five for each executor", () => {
  expect(runWorkload(shuffle)).toEqual({ launches: 20_000, messages: 20_000 + 5 * 1000, succeededJobs: 1 });
});

test("losing ten of a thousand executors repeats about a hundredth of the work", () => {
  const { launches, succeededJobs } = runWorkload({ ...shuffle, losses: 10 });
  expect(succeededJobs).toBe(1);
  expect(launches).toBeGreaterThan(20_000);
  expect(launches).toBeLessThan(20_300);
});
