import fc from "fast-check";
import { expect, test } from "vitest";
import { compareKeys, encodeRecords, framesIn, NO_CLASSES } from "#records";
import { sortRows } from "../src/sort/key-sorter.ts";
import { sortTexts } from "../src/sort/text-sorter.ts";
import { textsOf } from "../src/sort/texts.ts";
import { Arena } from "../src/store/arena.ts";
import { RowStore } from "../src/store/row-store.ts";
import { pairFramesOf, storedInMemory } from "../src/store/stored.ts";

const few = fc.integer({ min: -3, max: 3 });
const letters = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 20, size: "max" });

const KINDS: Record<string, fc.Arbitrary<unknown>> = {
  numbers: fc.oneof(few, fc.double(), fc.constantFrom(-0, Number.NaN, Infinity)),
  "strings that tie for long": letters("a", "b").map(tail => `https://example.org/${tail}`),
  "strings with NULs and wide characters": letters("\0", "ÿ", "火", "\ud800"),
  "short strings": fc.string({ unit: fc.constantFrom("\0", "a"), maxLength: 2 }),
  dates: fc.oneof(
    fc.date(),
    few.map(time => new Date(time)),
  ),
  "bigints and numbers": fc.oneof(few.map(BigInt), fc.bigInt(), few),
  booleans: fc.boolean(),
  "absent keys": fc.oneof(fc.constantFrom(null, undefined), letters("a", "b")),
  "arrays of any length": fc.array(fc.option(fc.integer({ min: 0, max: 1 })), { maxLength: 4 }),
  "nested tuples": fc.tuple(fc.constantFrom("x", "y"), fc.tuple(fc.boolean(), few), fc.double()),
};

test.each(Object.keys(KINDS))("the radix sort is the stable comparison sort, for %s", kind => {
  fc.assert(
    fc.property(fc.array(KINDS[kind], { maxLength: 400, size: "max" }), fc.boolean(), (keys, ascending) => {
      const expected = [...keys.keys()].sort((a, b) => (ascending ? 1 : -1) * compareKeys(keys[a], keys[b]));
      expect([...sortRows(keys.length, row => keys[row], ascending)]).toEqual(expected);
    }),
    { seed: 3, numRuns: 30 },
  );
});

test("many rows sort as few do", () => {
  const keys = Array.from({ length: 20_000 }, (_, i) => Math.sin(i) * 1e6);
  expect(
    Array.from(
      sortRows(keys.length, row => keys[row], true),
      row => keys[row],
    ),
  ).toEqual(keys.toSorted((a, b) => a - b));
});

test("one key of another kind among many is an error", () => {
  expect(() => sortRows(100, row => (row === 70 ? "seventy" : row), true)).toThrow(/key function/);
  expect(() => sortRows(1, () => ({}), true)).toThrow(/key function/);
});

test("strings sort as bytes just as they do when made, and are given back whole", () => {
  const text = fc.oneof(
    letters("\0", "a", "ÿ"),
    letters("a", "b").map(tail => `https://example.org/a/long/path/to/${tail}`),
  );
  fc.assert(
    fc.property(fc.array(text, { minLength: 1, maxLength: 300, size: "max" }), fc.boolean(), (keys, ascending) => {
      const frames = [keys.slice(0, 100), keys.slice(100)].flatMap(some =>
        framesIn(
          encodeRecords(
            some.map(key => [key, key]),
            NO_CLASSES,
          ),
        ),
      );
      const arena = new Arena(storedInMemory(frames));
      const store = new RowStore();
      for (const frame of pairFramesOf({ classes: NO_CLASSES } as never, arena, false, "sort")) store.add(frame);
      const order = sortTexts(textsOf(store, "key", arena)!, ascending);
      expect(order).toEqual(sortRows(keys.length, row => keys[row], ascending));
      const values = textsOf(store, "value", arena)!;
      for (const rows of [order, order.subarray(0, 9)])
        expect(values.strings(rows)).toEqual(Array.from(rows, row => keys[row]));
      arena.release();
    }),
    { seed: 4, numRuns: 100 },
  );
});
