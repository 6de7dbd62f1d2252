import fc from "fast-check";
import { afterAll, expect, test } from "vitest";
import { installFasterSplit } from "../src/faster-split.ts";

const original = String.prototype.split;
installFasterSplit();
const faster = String.prototype.split;

afterAll(() => {
  String.prototype.split = original;
});

const text = (maxLength: number) =>
  fc.string({ unit: fc.constantFrom("a", "b", ",", "é", "火", "😀", "\ud83d"), maxLength });

test("it gives the pieces that V8's own split gives", () => {
  expect(faster).not.toBe(original);
  const separator = fc.oneof(text(3), fc.constantFrom(undefined, null, 1, /,/, /(a)/u));
  const limit = fc.constantFrom(undefined, undefined, 0, 2, -1);
  fc.assert(
    fc.property(fc.oneof(text(30), fc.integer()), separator, limit, (subject, ...args) => {
      expect(Reflect.apply(faster, subject, args)).toStrictEqual(Reflect.apply(original, subject, args));
    }),
    { seed: 1, numRuns: 3000 },
  );
});

test.each([1023, 1024, 1025, 5000])("a text with %i separators is split whole", count => {
  expect("a,".repeat(count).split(",")).toStrictEqual([...Array(count).fill("a"), ""]);
});

test("it looks and fails as the original does", () => {
  expect([faster.name, faster.length]).toEqual([original.name, original.length]);
  expect(Object.keys(String.prototype)).toEqual([]);
  expect(() => faster.call(null, ",")).toThrow("String.prototype.split called on null or undefined");
});
