// Runs every ```ts block of the README and docs/. A block may use a ready `spark` and `sc`; one marked `no-run` is left
// out. Its folder holds the text LICENSE. A line of the form `expression; // => value` is checked too. The blocks of a
// page that has the comment `ONE_PROGRAM` are joined.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { transform } from "esbuild";
import { afterAll, expect, test } from "vitest";
import { hibana, ROOT } from "./support/cluster.mjs";

const ONE_PROGRAM = "<!-- The blocks of this page are one program. -->";

const pages = ["README.md", ...fs.readdirSync(path.join(ROOT, "docs")).map(name => `docs/${name}`)];
const blocks = pages
  .filter(page => page.endsWith(".md") && fs.existsSync(path.join(ROOT, page)))
  .flatMap(page => {
    const text = fs.readFileSync(path.join(ROOT, page), "utf8");
    const found = Array.from(text.matchAll(/^```ts\n(.*?)^```$/gms), ({ 1: code, index }) => ({
      place: `${page}:${text.slice(0, index).split("\n").length}`,
      code,
    }));
    return text.includes(ONE_PROGRAM) ? [{ place: page, code: found.map(({ code }) => code).join("") }] : found;
  });

// One process runs them all, each as a module of its own in a folder of its own. It gives a fresh session to a block
// that makes one, since that block's settings would otherwise be ignored.
const RUNNER = `
  import assert from "node:assert/strict";
  import fs from "node:fs";
  import { SparkSession } from "hibana";

  globalThis.assertShown = assert.deepEqual;
  const failures = {};
  for (const [index, makesSession] of JSON.parse(process.argv[2])) {
    const file = new URL(index + "/block.mjs", import.meta.url);
    process.chdir(new URL(".", file).pathname);
    if (makesSession) await SparkSession.getActiveSession()?.stop();
    globalThis.spark = makesSession ? undefined : await SparkSession.builder().master("local[2]").getOrCreate();
    globalThis.sc = spark?.sparkContext;
    await import(file).catch(error => (failures[index] = error.stack));
    if (makesSession) await SparkSession.getActiveSession()?.stop();
  }
  fs.writeFileSync(new URL("failures.json", import.meta.url), JSON.stringify(failures));`;

const folder = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hibana-docs-")));
afterAll(() => fs.rmSync(folder, { recursive: true }));

async function runBlocks(chosen: number[]) {
  fs.mkdirSync(path.join(folder, "node_modules"));
  for (const name of fs.readdirSync(path.join(ROOT, "node_modules")).filter(name => !name.startsWith("."))) {
    fs.symlinkSync(path.join(ROOT, "node_modules", name), path.join(folder, "node_modules", name));
  }
  fs.symlinkSync(ROOT, path.join(folder, "node_modules", "hibana"));
  for (const [index, { code }] of blocks.entries()) {
    const checked = code.replace(/^(\s*)(.+); \/\/ => (.+)$/gm, "$1assertShown($2, $3);");
    const built = await transform(checked, { loader: "ts", target: "node20.19" });
    fs.mkdirSync(path.join(folder, `${index}`));
    fs.copyFileSync(path.join(ROOT, "LICENSE"), path.join(folder, `${index}/LICENSE`));
    fs.writeFileSync(path.join(folder, `${index}/block.mjs`), built.code);
  }
  fs.writeFileSync(path.join(folder, "runner.mjs"), RUNNER);
  const makesSession = chosen.map(index => [index, blocks[index].code.includes("SparkSession.builder()")]);
  const run = await hibana(["submit", "runner.mjs", JSON.stringify(makesSession)], { cwd: folder }).done;
  expect(run.code, run.stderr).toBe(0);
  return JSON.parse(fs.readFileSync(path.join(folder, "failures.json"), "utf8"));
}

let failures: Promise<Record<number, string>> | undefined;

for (const [index, { place }] of blocks.entries()) {
  test(`the code at ${place} runs as shown`, async ({ task }) => {
    // With `-t docs/csv.md`, only that page's blocks run.
    const chosen = task.file.tasks.flatMap(({ mode }, index) => (mode === "run" ? [index] : []));
    expect((await (failures ??= runBlocks(chosen)))[index]).toBeUndefined();
  });
}
