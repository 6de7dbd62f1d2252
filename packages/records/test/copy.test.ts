import { expect, test } from "vitest";
import { Copier } from "#records";

test.each([[undefined], [0], [new Date(0)]])("a copy keeps an array's holes, after one that had %s there", item => {
  const copier = new Copier();
  copier.adaptAndCopy([item, item, 1]);
  const holey = Object.assign([], { 2: 1 });
  expect(copier.tryCopy(holey)).toBe(-1);
  expect(Object.keys(copier.adaptAndCopy(holey))).toEqual(["2"]);
});
