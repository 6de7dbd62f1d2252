import { expect, test } from "vitest";
import { runMaster } from "./master-model.ts";

test("each of a thousand executors costs a driver one small message when it joins, and one when it is lost", () => {
  const { full, costs } = runMaster({ executors: 1000, attached: 10, submitted: 20 });
  expect([costs.join.messages, costs.heartbeats.messages, costs.loss.messages]).toEqual([10_000, 0, 10_000]);
  for (const { bytes, messages } of [costs.join, costs.loss]) expect(bytes / messages).toBeLessThan(120);
  expect(full.applications.slice(0, 10).map(({ coresInUse }) => coresInUse)).toEqual(Array(10).fill(400));
  expect(new Set(full.applications.slice(10).map(({ executor }) => executor)).size).toBe(20);
});
