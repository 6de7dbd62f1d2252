import { expect, test } from "vitest";
import { Copier } from "#records";

test("a copy keeps an array's holes, whatever was copied before", () => {
  const copier = new Copier();
  copier.adaptAndCopy([undefined, undefined, 1]);
  const holey = Object.assign([], { 2: 1 });
  expect(copier.tryCopy(holey)).toBe(-1);
  expect(Object.keys(copier.adaptAndCopy(holey))).toEqual(["2"]);
});
