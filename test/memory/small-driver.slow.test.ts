import path from "node:path";
import { expect, test } from "vitest";
import { TestProcess } from "../support/processes.mjs";

test("results that would not fit the driver's heap are refused with the cure, and the session goes on", async () => {
  const program = path.join(import.meta.dirname, "small-driver.mjs");
  const { code, stdout, stderr } = await new TestProcess([process.execPath, "--max-old-space-size=96", program]).done;
  expect(code, stderr).toBe(0);
  const refused = expect.stringMatching(/^HibanaError: .*heap of 96 MiB.*toLocalIterator.*--max-old-space-size=192/);
  expect(JSON.parse(stdout)).toEqual({
    collect: refused,
    take: refused,
    glom: refused,
    collectAsMap: refused,
    dataFrame: refused,
    fits: 100_000,
  });
});
