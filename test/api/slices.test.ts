import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { upTo } from "../faults/probe.mjs";
import { localContext, tasksRunBy } from "./session.ts";

const sc = await localContext();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-slices-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

// Slices are sized by the input files, so long lines make a few thousand records enough.
const LINES = 5000;
const file = path.join(folder, "numbers.txt");
fs.writeFileSync(file, Array.from({ length: LINES }, (_, n) => `${n}`.padEnd(10_500)).join("\n"));
const pairsOf = (keys: number) => sc.textFile(file, 2).map(line => [Number(line) % keys, Number(line)]);
const sorted = (rows: unknown[]) => rows.map(row => JSON.stringify(row)).sort();

test("a join in slices gives every row, and leaves each key in its own partition", async () => {
  const left = pairsOf(3000).filter(([key]) => key >= 500);
  const right = pairsOf(LINES).filter(([key]) => key < 2000);
  const joined = left.fullOuterJoin(right, 3);
  const expected = [
    ...upTo(LINES)
      .filter(n => n % 3000 >= 500)
      .map(n => [n % 3000, [n, n % 3000 < 2000 ? n % 3000 : null]]),
    ...upTo(500).map(n => [n, [null, n]]),
  ];
  expect(sorted(await joined.collect())).toEqual(sorted(expected));
  const keysOf = async rdd => (await rdd.keys().glom().collect()).map(keys => new Set(keys));
  expect(await keysOf(joined)).toEqual(await keysOf(sc.parallelize(expected).partitionBy(3)));
  expect(await tasksRunBy(sc, () => joined.groupByKey().count())).toEqual([3]);
});

test("groups in slices have all their values, in order", async () => {
  const groups = await pairsOf(100).cogroup(pairsOf(50), 2).collect();
  const valuesOf = (key: number, keys: number) => upTo(LINES).filter(n => n % keys === key);
  expect(sorted(groups)).toEqual(sorted(upTo(100).map(key => [key, [valuesOf(key, 100), valuesOf(key, 50)]])));
});
