import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, beforeAll, expect, test } from "vitest";
import { output, ROOT } from "../support/processes.mjs";

const project = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hibana-runners-")));
afterAll(() => fs.rmSync(project, { recursive: true }));

beforeAll(async () => {
  fs.cpSync(path.join(import.meta.dirname, "test-runners"), project, { recursive: true });
  await output(["npm", "install", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"], { cwd: project });
  // A copy, since the runners would transform a linked package as if it were the project's own code.
  const installed = path.join(project, "node_modules/hibana");
  for (const name of ["package.json", "dist", "proto"])
    fs.cpSync(path.join(ROOT, name), path.join(installed, name), { recursive: true });
  fs.symlinkSync(path.join(ROOT, "node_modules"), path.join(installed, "node_modules"), "junction");
  fs.symlinkSync(path.join(ROOT, "node_modules/vitest"), path.join(project, "node_modules/vitest"), "junction");
}, 600_000);

const JEST = ["node_modules/jest/bin/jest.js", "--json", "--testRegex"];
const VITEST = ["node_modules/vitest/vitest.mjs", "run", "--reporter=json", "--pool"];

test.each([
  ["Jest, with CommonJS", [...JEST, "jest-commonjs"]],
  ["Jest, with ES modules", ["--experimental-vm-modules", ...JEST, "jest-module"]],
  ["vitest's vmThreads pool", [...VITEST, "vmThreads"]],
  ["vitest's vmForks pool", [...VITEST, "vmForks"]],
])("closures run under %s", async (_, command) => {
  const report = path.join(project, "report.json");
  await output([process.execPath, ...command, `--outputFile=${report}`], { cwd: project });
  expect(JSON.parse(fs.readFileSync(report, "utf8"))).toMatchObject({ numPassedTests: 4, numFailedTests: 0 });
});
