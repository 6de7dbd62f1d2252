import assert from "node:assert/strict";
import fs from "node:fs";
import path from "node:path";
import { build } from "esbuild";
import { expect, test } from "vitest";
import { Scheduler } from "../src/index.ts";
import { simulate } from "./simulation/simulate.ts";

/** For a longer search: SCHEDULES=100000 npx vitest run simulation */
const SCHEDULES = Number(process.env.SCHEDULES ?? 2500);
const seeds = Array.from({ length: SCHEDULES }, (_, seed) => seed);

test(`${SCHEDULES} schedules of faults keep every invariant and give the right answers`, { timeout: 0 }, () => {
  const seen = new Set(seeds.flatMap(seed => [...simulate(seed, Scheduler)]));
  expect([...seen]).toEqual(
    expect.arrayContaining([
      "answer",
      "cancelled",
      "task",
      "data-changed",
      "stage-shared",
      "stage-skipped",
      "executor-set-aside",
      "a map output was lost",
      "its result was lost",
      "its input was recomputed differently",
      "another attempt has succeeded",
    ]),
  );
});

/** Builds the scheduler from its source, with one piece of text replaced. */
async function withBug(file: string, right: string, wrong: string): Promise<typeof Scheduler> {
  const source = path.join(import.meta.dirname, "../src");
  const text = fs.readFileSync(path.join(source, file), "utf8");
  assert.ok(text.includes(right), `${file} no longer has the text to replace`);
  const { outputFiles } = await build({
    entryPoints: [path.join(source, "index.ts")],
    bundle: true,
    write: false,
    format: "esm",
    platform: "node",
    conditions: ["hibana-source"],
    plugins: [
      {
        name: "bug",
        setup: bundler =>
          bundler.onLoad({ filter: /\.ts$/ }, loaded =>
            loaded.path === path.join(source, file) ? { contents: text.replace(right, wrong), loader: "ts" } : null,
          ),
      },
    ],
  });
  return (await import(`data:text/javascript;base64,${Buffer.from(outputFiles[0].text).toString("base64")}`)).Scheduler;
}

test.each([
  {
    bug: "keeps the outputs of a lost executor",
    edit: ["executors.ts", 'dropCopy(state, piece, executor, "lost");', ""],
    caughtAs: /a reducer started without all its inputs|a task reads a lost cache/,
  },
  {
    bug: "does not compare a recomputed output with the first",
    edit: ["outcomes.ts", "piece.digest !== digest", "false"],
    caughtAs: /the answer is wrong/,
  },
  {
    bug: "rolls back only the direct readers of changed data",
    edit: ["rollback.ts", "discarded(piece);", ""],
    caughtAs: /the answer is wrong/,
  },
  {
    bug: "trusts a reader that was sent after map tasks which were not accepted",
    edit: ["outcomes.ts", "isStranded(attempt);", "false;"],
    caughtAs: /the answer is wrong/,
  },
  {
    bug: "counts a recomputed map output in accumulators again",
    edit: ["accumulators.ts", "if ((shuffle?.pieces.get(partition)?.countedBy ?? action) !== action) return;", ""],
    caughtAs: /accumulators differ/,
  },
  {
    bug: "cancels a stage that another job shares",
    edit: ["stages.ts", "if (parent.waiters.size === 0) ended", "if (parent.live && !ended.includes(parent)) ended"],
    caughtAs: /a job hangs/,
  },
  {
    bug: "leaves the blocks of a losing attempt",
    edit: ["outcomes.ts", 'if (outcome.status === "succeeded") discard(state, attempt, outcome);', ""],
    caughtAs: /an executor is left holding something/,
  },
])("the simulation catches a scheduler that $bug", async ({ edit: [file, right, wrong], caughtAs }) => {
  const Faulty = await withBug(file, right, wrong);
  expect(() => {
    for (const seed of seeds) simulate(seed, Faulty);
  }).toThrow(caughtAs);
});
