import fc from "fast-check";
import { expect, test } from "vitest";
import {
  compareKeys,
  decodeRecords,
  encodeRecords,
  hashKey,
  hashPartition,
  KEY_BATCH,
  KeyTable,
  keysEqual,
  ValueMap,
} from "#records";
import { classes, Point, record } from "./values.ts";

test.each([
  [
    { a: 1, b: [2] },
    { b: [2], a: 1 },
  ],
  [Number.NaN, 0 / 0],
  [[-0], [0]],
  [new Date(5), new Date(5)],
  [Buffer.from([1, 2]), Uint8Array.of(1, 2)],
  [new Set([[1], [2]]), new Set([[2], [1]])],
  [new Point(1, 2), new Point(1, 2)],
])("%o equals %o and hashes alike", (a, b) => {
  expect([keysEqual(a, b), keysEqual(b, a), hashKey(a)]).toEqual([true, true, hashKey(b)]);
});

test("look-alikes are distinct keys", () => {
  const keys = [
    1,
    "1",
    1n,
    [1],
    { 0: 1 },
    true,
    null,
    undefined,
    Number.NaN,
    "",
    "\0",
    "\0\0",
    [],
    {},
    new Date(1),
    new Set([1]),
    new Map(),
  ];
  keys.push({ x: 1, y: 2 }, new Point(1, 2), { x: undefined }, { y: undefined }, Buffer.from("1"), "\u0131", 1.5);
  const table = new KeyTable();
  for (const key of [...keys, ...keys]) table.stage(key);
  table.resolve(true);
  expect(table.size).toBe(keys.length);
  expect(keys.flatMap(a => keys.filter(b => keysEqual(a, b))).length).toBe(keys.length);
});

test("the table and the map agree with a plain search, also for keys that have been encoded", () => {
  fc.assert(
    fc.property(fc.array(record, { maxLength: 40 }), originals => {
      const keys = [...originals, ...decodeRecords(encodeRecords(originals, classes), classes)];
      const distinct = keys.filter((key, i) => keys.findIndex(other => keysEqual(key, other)) === i);
      const table = new KeyTable();
      for (const key of keys) table.stage(key);
      table.resolve(true);
      expect(distinct.length).toBeLessThanOrEqual(originals.length);
      expect([...table.rows.subarray(0, keys.length)]).toEqual(
        keys.map(key => distinct.findIndex(other => keysEqual(key, other))),
      );
      expect(new ValueMap(keys.map(key => [key, 0])).size).toBe(distinct.length);
    }),
    { seed: 2, numRuns: 200 },
  );
});

test("the table keeps every key as it grows", () => {
  const table = new KeyTable();
  const keyAt = (i: number) => [i, `k${i}`, i + 0.5, `a longer key ${i}`][i % 4];
  for (const insert of [true, false]) {
    for (let start = 0; start < 200 * KEY_BATCH; start += KEY_BATCH) {
      for (let i = 0; i < KEY_BATCH; i++) table.stage(keyAt(start + i));
      table.resolve(insert);
      expect(table.rows.every((row, i) => row === start + i)).toBe(true);
    }
  }
});

test("regular keys spread evenly over partitions", () => {
  for (const keyAt of [
    (i: number) => i * 8,
    (i: number) => `user${i}`,
    (i: number) => [i % 100, Math.floor(i / 100)],
  ]) {
    const counts = new Array(8).fill(0);
    for (let i = 0; i < 8000; i++) counts[hashPartition(keyAt(i), 8)]++;
    expect(Math.min(...counts)).toBeGreaterThan(880);
  }
});

test("a value map deletes and clears by value", () => {
  const map = new ValueMap<unknown, number>([
    [[1], 1],
    [[2], 2],
  ]);
  expect([map.delete([1]), map.delete([1]), map.set([2], 3).size, map.get([2])]).toEqual([true, false, 1, 3]);
  map.clear();
  expect(map.set([2], 4).get([2])).toBe(4);
});

test("keys sort with null first and NaN last, and unlike kinds are an error that suggests a key function", () => {
  expect([Number.NaN, 10, null, 2n, -Infinity, 9].sort(compareKeys)).toEqual([null, -Infinity, 2n, 9, 10, Number.NaN]);
  expect([[2, "a"], [2], [null], [10]].sort(compareKeys)).toEqual([[null], [2], [2, "a"], [10]]);
  expect(() => compareKeys({}, {})).toThrow(/key function/);
  expect(() => compareKeys(1, "1")).toThrow(/key function/);
});

test("the table gives back each key as it first came", () => {
  const edges = [-0, [-0], "", "é".repeat(11), "ж", "x".repeat(127), "x".repeat(128), "\ud800".repeat(200), [[], [[]]]];
  fc.assert(
    fc.property(fc.array(record, { maxLength: 40 }), generated => {
      const keys = [...edges, 0, 1, 2n ** 63n, -(2n ** 63n), 2 ** 31, -(2 ** 31), ...generated];
      const table = new KeyTable();
      for (const key of keys) table.stage(key);
      table.resolve(true);
      expect(Array.from({ length: table.size }, (_, row) => table.key(row))).toEqual(
        keys.filter((key, i) => keys.findIndex(other => keysEqual(key, other)) === i),
      );
    }),
    { seed: 3, numRuns: 200 },
  );
});

test("an integer keeps its row when it comes to be looked up directly", () => {
  const table = new KeyTable();
  const rowOf = (key, insert) => {
    table.stage(key);
    table.resolve(insert);
    return table.rows[0];
  };
  const keys = Array.from({ length: 3000 }, (_, i) => (i * 7919) % 10_007);
  for (let pass = 0; pass < 3; pass++) expect(keys.map(key => rowOf(key, true))).toEqual(keys.map((_, i) => i));
  expect(keys.map((_, row) => table.key(row))).toEqual(keys);
  expect([rowOf(10_007, false), rowOf("7919", false), rowOf(7919.5, false)]).toEqual([-1, -1, -1]);
});

test("batches of small, large and other keys get the rows that a Map gives", () => {
  const ints = (min, max) => fc.array(fc.integer({ min, max }), { maxLength: KEY_BATCH, size: "max" });
  const mixed = fc.array(fc.oneof(fc.nat(3000), fc.string({ maxLength: 1 })), { maxLength: KEY_BATCH, size: "max" });
  const batch = fc.tuple(fc.oneof(ints(1, 60), ints(1, 3000), ints(-5, 20_000), ints(1, 2 ** 23), mixed), fc.boolean());
  fc.assert(
    fc.property(fc.array(batch, { maxLength: 30, size: "max" }), batches => {
      const [table, rows] = [new KeyTable(), new Map()];
      for (const [keys, insert] of batches) {
        for (const key of keys) table.stage(key);
        table.resolve(insert);
        if (insert) for (const key of keys) if (!rows.has(key)) rows.set(key, rows.size);
        expect([...table.rows.subarray(0, keys.length)]).toEqual(keys.map(key => rows.get(key) ?? -1));
      }
      expect(Array.from({ length: table.size }, (_, row) => table.key(row))).toEqual([...rows.keys()]);
    }),
    { seed: 4, numRuns: 100 },
  );
});
