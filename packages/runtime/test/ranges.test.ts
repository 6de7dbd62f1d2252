import fc from "fast-check";
import { expect, test } from "vitest";
import { compareKeys } from "#records";
import { Ranges } from "../src/sort/ranges.ts";

const text = fc.string({ unit: fc.constantFrom("\0", "a", "b", "火", "\uffff"), maxLength: 5 });
const number = fc.oneof(fc.integer({ min: -5, max: 5 }), fc.constantFrom(-0, 0.5, Infinity, -Infinity));

const KEYS = {
  strings: text,
  "strings that mostly begin alike": fc.oneof({ weight: 20, arbitrary: text.map(end => `ab${end}`) }, text),
  numbers: number,
  "numbers, NaN and bigints": fc.oneof(number, number, fc.constantFrom(Number.NaN, 1n, -7n)),
  "strings or nothing": fc.oneof(text, text, text, fc.constantFrom(null, undefined)),
  tuples: fc.tuple(text, number),
  lists: fc.array(number, { maxLength: 2 }),
  dates: fc.integer({ min: 0, max: 9 }).map(time => new Date(time)),
};

test.each(Object.entries(KEYS))("a key goes to the first range that does not end before it: %s", (_, key) => {
  fc.assert(
    fc.property(fc.array(key), fc.array(key), fc.boolean(), (unsorted, keys, ascending) => {
      const compare = (a, b) => (ascending ? compareKeys(a, b) : compareKeys(b, a));
      // Wrapped, since `sort` puts `undefined` last by itself.
      const bounds = unsorted
        .map(bound => [bound])
        .sort(compare)
        .map(([bound]) => bound);
      const ranges = new Ranges(bounds, ascending);
      const all = [...keys, ...bounds];
      expect(all.map(key => ranges.of(key))).toEqual(all.map(key => bounds.filter(b => compare(b, key) < 0).length));
    }),
    { seed: 1, numRuns: 400 },
  );
});
