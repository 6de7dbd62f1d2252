import path from "node:path";
import { expect, test } from "vitest";
import { ROOT, TestProcess } from "../support/processes.mjs";

const script = (name: string) => path.join(ROOT, "test/faults", name);

test("jobs are exact while processes are killed and paused and files are damaged", async () => {
  const { code, stdout, stderr } = await new TestProcess([process.execPath, script("chaos.mjs"), "--runs", 6]).done;
  expect(stdout, stderr).toContain("6 of 6 runs were exact");
  expect(code).toBe(0);
});

test("heap, descriptors and disk level off over 2,000 jobs in one session", async () => {
  const { code, stdout, stderr } = await new TestProcess([process.execPath, "--expose-gc", script("soak.mjs")]).done;
  expect(stdout, stderr).toContain("Everything levels off.");
  expect(code).toBe(0);
});
