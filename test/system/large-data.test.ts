import { execFileSync } from "node:child_process";
import { SparkSession } from "hibana";
import { expect, onTestFinished, test } from "vitest";
import { temporaryFolder } from "../../packages/executor/test/harness.ts";

test("reduceByKey and distinct pass the 2^24 entries of a Map in one partition, within 512 MB", async () => {
  const keys = 20_000_000;
  const spark = await SparkSession.builder().master("local[1]").config("spark.executor.memory", "512m").getOrCreate();
  onTestFinished(() => spark.stop());
  const numbers = spark.sparkContext.range(0, keys, 1, 1);
  expect(
    await numbers
      .map(n => [n, 1])
      .reduceByKey((a, b) => a + b, 1)
      .count(),
  ).toBe(keys);
  expect(await numbers.distinct(1).count()).toBe(keys);
});

test("a full disk fails the job with a message that says so, and the next job runs", () => {
  const script = 'mount -t tmpfs -o size=8m tmpfs "$1" && "$2" "$3" "$1"';
  const args = [temporaryFolder(), process.execPath, `${import.meta.dirname}/../memory/full-disk.mjs`];
  const output = execFileSync("unshare", ["--map-root-user", "--mount", "sh", "-c", script, "sh", ...args], {
    encoding: "utf8",
  });
  expect(output).toMatch(/^The disk is full \(ENOSPC.*spark\.local\.dir.*\n1000\n$/s);
});
