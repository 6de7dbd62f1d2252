import { spawnSync } from "node:child_process";
import { expect, test } from "vitest";

test("types are inferred as types.check.ts expects, and the examples compile", () => {
  const { status, stdout } = spawnSync("npx", ["tsc", "--project", import.meta.dirname], { encoding: "utf8" });
  expect({ status, stdout }).toEqual({ status: 0, stdout: "" });
});
