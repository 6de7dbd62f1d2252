import { expect, test } from "vitest";
import { Copier } from "#records";

test("a copy keeps an array's holes, whatever was copied before", () => {
  const copier = new Copier();
  copier.copy([undefined, undefined, 1]);
  const holey = Object.assign([], { 2: 1 });
  expect(Object.keys(copier.copy(holey))).toEqual(["2"]);
});
