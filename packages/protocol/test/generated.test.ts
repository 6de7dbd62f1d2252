import { execFileSync } from "node:child_process";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { expect, onTestFinished, test } from "vitest";
import { PACKAGE_ROOT } from "#base";

const contentsOf = (folder: string) =>
  Object.fromEntries(
    fs
      .readdirSync(folder, { recursive: true, encoding: "utf8" })
      .filter(file => file.endsWith(".ts"))
      .map(file => [file, fs.readFileSync(path.join(folder, file), "utf8")]),
  );

test("the generated types match proto/ (`npm run proto` makes them again)", () => {
  const fresh = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-proto-"));
  onTestFinished(() => fs.rmSync(fresh, { recursive: true }));
  execFileSync(process.execPath, [path.join(PACKAGE_ROOT, "scripts/generate-proto.mjs"), fresh]);
  expect(contentsOf(path.join(import.meta.dirname, "../src/generated"))).toEqual(contentsOf(fresh));
});
