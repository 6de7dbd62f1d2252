import { expect, test } from "vitest";
import { doubleText, splitStatements } from "#schema";

test("a double is printed as Java prints it", () =>
  expect([0, -0, 1e-3, -12, 1e7, 1.5e-4].map(doubleText)).toEqual([
    "0.0",
    "-0.0",
    "0.001",
    "-12.0",
    "1.0E7",
    "1.5E-4",
  ]));

test("each statement of a long script keeps its line", () => {
  const { complete, rest } = splitStatements(`${"SELECT ';';\n".repeat(20_000)}-- the last\nSELECT`);
  expect([complete.length, complete[2], rest]).toEqual([20_000, "\n\nSELECT ';'", `${"\n".repeat(20_001)}SELECT`]);
});
