import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import Decimal from "decimal.js";
import { transformSync } from "esbuild";
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { CLI, output, ROOT } from "../support/processes.mjs";

const project = fs.realpathSync(fs.mkdtempSync(path.join(os.tmpdir(), "hibana-set-up-")));
afterAll(() => fs.rmSync(project, { recursive: true }));
fs.cpSync(path.join(import.meta.dirname, "set-up"), project, { recursive: true });
fs.renameSync(path.join(project, "installed"), path.join(project, "node_modules"));
for (const name of fs.readdirSync(path.join(project, "node_modules")))
  fs.writeFileSync(path.join(project, "node_modules", name, "package.json"), JSON.stringify({ name }));
fs.symlinkSync(ROOT, path.join(project, "node_modules/hibana"), "junction");
for (const name of ["decimal.js", "pino"])
  fs.symlinkSync(path.join(ROOT, "node_modules", name), path.join(project, "node_modules", name), "junction");
const write = (name: string, text: string) => fs.writeFileSync(path.join(project, name), text);
write("tsconfig.json", JSON.stringify({ compilerOptions: { experimentalDecorators: true } }));

for (const name of ["kinds", "settings"]) {
  const source = fs.readFileSync(path.join(project, `${name}.mjs`), "utf8");
  write(`${name}.cjs`, transformSync(source.replace('.mjs"', '.cjs"'), { format: "cjs" }).code);
  write(`${name}.ts`, source.replace('.mjs"', '.ts"'));
}

async function run(file: string) {
  const command = [process.execPath, ...(file.endsWith("ts") ? [CLI, "submit"] : []), file, `${file}.touched`];
  return JSON.parse(await output(command, { cwd: project }));
}

test.each(["kinds.mjs", "kinds.cjs", "kinds.ts"])(
  "%s: each action has its own set-up, and none is run again",
  async file => {
    expect(await run(file)).toEqual({
      fromModule: ["2.0 cm", "2.0!", "II"],
      changed: ["2 km", "2?", 6],
      earlyAgain: ["2.0 cm", "2.0!", "II"],
      changedBack: "2 cm",
      records: "0.667",
      touches: "x",
    });
  },
);

test("randomness stays behind, and what cannot travel is refused with its cure", async () => {
  expect(await run("limits.mts")).toEqual({
    sharesRandomness: false,
    lazy: ["made", "made"],
    ownSymbol: 7,
    builtIn: '"1n"',
    polyfill: expect.stringMatching(/package shout.*String\.prototype\.shouted.*sc\.setup/),
    polyfillCured: "A",
    logger: expect.stringMatching(/^Cannot ship.*logger.*sc\.resource/),
    decorator: expect.stringMatching(/package tagged.*decorators.*sc\.setup/),
    stream: expect.stringMatching(/package dial.*a PassThrough.*sink.*sc\.setup/),
    otherJob: "runs",
    mended: "1.00 cm",
  });
});

test("sc.setup runs on the driver at once, and once in a slot that has already run tasks", async () => {
  expect(await run("cures.mjs")).toEqual({
    before: false,
    onDriver: true,
    failure: "no",
    after: [0, 1, 2].map(n => [true, "user", `${n}.0 cm`]),
  });
  expect(fs.readFileSync(path.join(project, "cures.mjs.touched"), "utf8")).toBe("xx");
});

test("no answer depends on what a slot ran before, or on the set-up of a newer function", async () => {
  expect(await run("slots.mjs")).toEqual({
    inTask: "2 km",
    afterwards: "2 cm",
    sameFunction: ["2 km", "2 cm"],
    resource: { answer: "2 mi", keepsSlot: true, afterwards: "2 cm" },
    chain: ["2.0 cm", "2.00 cm"],
    shuffled: [["2.0 cm", "2.00 cm"]],
    partlyRepeated: expect.stringMatching(/package dial.*a PassThrough.*sc\.setup/),
    repeated: true,
    notRepeated: expect.stringMatching(/package dial.*a PassThrough.*sc\.setup/),
    listed: expect.stringMatching(/lists process\.env.*outside the function/),
    copied: true,
    mixed: Array(3).fill(expect.stringMatching(/may or may not share it/)),
  });
});

test("set-up travels from a test runner's modules", async () => {
  const spark = await SparkSession.builder().master("local[1]").getOrCreate();
  Decimal.set({ precision: 2 });
  const thirds = spark.sparkContext.parallelize([2]).map(n => new Decimal(n).div(3).toString());
  expect(await thirds.collect().finally(() => spark.stop())).toEqual(["0.67"]);
});
