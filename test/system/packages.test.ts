import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { afterAll, expect, test } from "vitest";
import { output, ROOT } from "../support/processes.mjs";

const FIXTURE = path.join(import.meta.dirname, "packages");
const project = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hibana-popular-")));
afterAll(() => fs.rmSync(project, { recursive: true }));

/** The rows of the table in the docs: each package, and the cure that its refusal names, if it is refused. */
function documented() {
  const [, table] = /\| Packages \| Set-up that is tested \|.*?\n(.*?)\n\n/s.exec(
    fs.readFileSync(path.join(ROOT, "docs/packages.md"), "utf8"),
  )!;
  const rows = table.split("\n").slice(1);
  return new Map(
    rows.flatMap(row => {
      const [, names, , outcome] = row.split("|");
      return names.split(",").map(name => [name.trim(), /Refused.*?`(sc\.\w+)`/.exec(outcome)?.[1]] as const);
    }),
  );
}

test("popular packages give the driver's answer in a task, or are refused with a cure that works", async () => {
  for (const file of ["package.json", "cases.mjs", "member.mjs", "main.mjs"])
    fs.copyFileSync(path.join(FIXTURE, file), path.join(project, file));
  await output(["npm", "install", "--ignore-scripts", "--prefer-offline", "--no-audit", "--no-fund"], { cwd: project });
  fs.symlinkSync(ROOT, path.join(project, "node_modules/hibana"), "junction");

  const printed = await output([process.execPath, "main.mjs", project], { cwd: project });
  const results = printed
    .trim()
    .split("\n")
    .map(line => JSON.parse(line));
  const cures = documented();
  expect(results.map(({ name }) => name).sort()).toEqual([...cures.keys()].sort());
  for (const { name, driver, task, again, refusal } of results) {
    expect.soft([task, again], name).toEqual([driver, driver]);
    const cure = cures.get(name);
    expect.soft(refusal, name).toEqual(cure && expect.stringMatching(`^Cannot ship.*${cure}`));
  }
}, 600_000);
