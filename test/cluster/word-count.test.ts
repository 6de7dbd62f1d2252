import fs from "node:fs";
import path from "node:path";
import { expect, test } from "vitest";
import { ROOT } from "../support/cluster.mjs";
import { clusterFor, OVER_GRPC, proxiedExecutor } from "./helpers.ts";

const TEXT = fs.readFileSync(path.join(ROOT, "LICENSE"), "utf8").repeat(40);

function topTen() {
  const counts = new Map<string, number>();
  for (const word of TEXT.toLowerCase().split(/[^a-z']+/)) counts.set(word, (counts.get(word) ?? 0) + 1);
  counts.delete("");
  const ranked = [...counts].sort(([a, m], [b, n]) => n - m || (a < b ? -1 : 1));
  return ranked.slice(0, 10).flatMap(([word, count]) => [String(count), word]);
}

/** How protobuf writes the kind of a FetchRequest.Item that asks for one reducer's part of a map output. */
const ASKS_FOR_PART = "\x0a\x04part";

test("word count is exact on two executors that trade blocks, and when one is killed after the map stage", async context => {
  const cluster = await clusterFor(context, { executors: 0 });
  const peers = await Promise.all([proxiedExecutor(context, cluster), proxiedExecutor(context, cluster)]);
  const program = [path.join(ROOT, "examples/word-count.ts"), cluster.write("text.txt", TEXT)];
  const partitions = ["--conf", "spark.files.maxPartitionBytes=64k"];
  const count = async () => {
    const { code, stdout, stderr } = await cluster.run(["submit", ...OVER_GRPC, ...partitions, ...program]).done;
    expect([code, stdout.trim().split(/\s+/)], stderr).toEqual([0, topTen()]);
  };

  // An executor is asked for blocks only if it ran a map task and the other one runs a reduce task.
  const asked = new Set();
  for (const { proxy } of peers) proxy.onData = (bytes: Buffer) => bytes.includes(ASKS_FOR_PART) && asked.add(proxy);
  await count();
  expect(asked.size).toBe(2);

  const [{ executor, proxy }] = peers;
  proxy.onData = (bytes: Buffer) => bytes.includes(ASKS_FOR_PART) && executor.signal("SIGKILL");
  await count();
  expect((await executor.done).signal).toBe("SIGKILL");
});
