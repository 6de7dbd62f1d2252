// Random programs in the real engine, for the sinks and the sources of columns that only a whole job has.
import fs from "node:fs";
import { createRequire } from "node:module";
import os from "node:os";
import path from "node:path";
import type { RDD, SparkContext } from "hibana";
import { afterAll, expect, test } from "vitest";
import { bothWays } from "./both-ways.ts";
import { Dice } from "./random/dice.ts";
import { CLASSES } from "./random/grammar.ts";
import { throwersAmong } from "./random/in-process.ts";
import { Inputs } from "./random/inputs.ts";
import { foldingWishes, randomProgram } from "./random/programs.ts";
import { show } from "./random/show.ts";

const SEED = Number(process.env.SEED ?? 0);
const JOBS = Number(process.env.JOBS ?? 24);

const agree = await bothWays({ "hibana.task.spillThreshold": "64k" });

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "compiled-random-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

type Pairs = RDD<any>;

/** Each with the type of the values that it gives, from that of those that it takes. */
const OPERATIONS: Record<string, [(value: string) => string, (pairs: Pairs, extras: any) => Pairs]> = {
  reduceByKey: [value => value, (pairs, { merge }) => pairs.reduceByKey(merge, 2)],
  foldByKey: [value => value, (pairs, { zero, merge }) => pairs.foldByKey(zero, merge, 2)],
  aggregateByKey: [value => value, (pairs, { zero, merge }) => pairs.aggregateByKey(zero, merge, merge, 1)],
  "reduceByKey that spills": [value => value, (pairs, { merge }) => spreadOut(pairs).reduceByKey(merge, 1)],
  groupByKey: [value => `${value}[]`, pairs => pairs.groupByKey(2)],
  "groupByKey that spills": [value => `${value}[]`, pairs => spreadOut(pairs).groupByKey(1)],
  join: [value => `${value}[]`, (pairs, { merge }) => pairs.join(pairs.reduceByKey(merge, 2), 2)],
  leftOuterJoin: [value => `${value}?[]`, pairs => pairs.leftOuterJoin(firstOfSome(pairs), 2)],
  sortByKey: [value => value, pairs => pairs.sortByKey(false, 2)],
  distinct: [value => value, pairs => pairs.distinct(2)],
  cache: [value => value, pairs => pairs.cache()],
  repartition: [value => value, pairs => pairs.repartition(3)],
};

/** Enough keys to fill the memory. */
const spreadOut = (pairs: Pairs): Pairs =>
  pairs
    .zipWithIndex()
    .flatMap(([[key, value], row]: any) => Array.from({ length: 16 }, (_, i) => [[key, (16 * row + i) % 7001], value]));

const firstOfSome = (pairs: Pairs): Pairs =>
  pairs.filter(([key]) => `${key}`.length % 2 === 1).reduceByKey(first => first, 1);

function randomJob(seed: number) {
  const dice = new Dice(seed);
  const [name, [typeAfter, operate]] = Object.entries(OPERATIONS)[seed % Object.keys(OPERATIONS).length];
  const wishes = foldingWishes(dice);
  const { source, kinds, text } = randomProgram(dice, {
    ...wishes,
    extras: writer => ({ ...wishes.extras!(writer), after: writer.function([typeAfter(wishes.value)], "several", 1) }),
  });
  const module = path.join(folder, `program-${seed}.cjs`);
  fs.writeFileSync(
    module,
    `"use strict";${CLASSES}\nexports.classes = { Item, Box };\nexports.make = (task, broadcast) => {\n${text}\n};`,
  );
  const { classes, make } = createRequire(import.meta.url)(module);

  const inputs = new Inputs(dice, classes);
  const all = dice.several(700, 700, () => inputs.of(source));
  // One job in ten keeps the records that throw.
  const throwers = throwersAmong(
    dice.percent(10) ? [] : all,
    kinds,
    make(seed, (value: unknown) => ({ value })).functions,
  );
  const records = all.filter(record => !throwers.has(record));
  const file = /line|json/.test(source) && path.join(folder, `input-${seed}`);
  if (file) fs.writeFileSync(file, inputs.bytesOf(records));

  const run = async (sc: SparkContext) => {
    const { functions, extras } = make(seed, (value: unknown) => sc.broadcast(value));
    const input: any = file ? sc.textFile(file, 2) : sc.parallelize(records, 2);
    const pairs = operate(
      kinds.reduce((rdd, kind, index) => rdd[kind](functions[index]), input),
      extras,
    );
    // The bytes of an object file are those that a digest is taken of.
    const saved = path.join(fs.mkdtempSync(path.join(folder, "saved-")), "pairs");
    await pairs.saveAsObjectFile(saved);
    const parts = fs.readdirSync(saved).filter(part => part.startsWith("part-"));
    const bytes = parts.map(part => fs.readFileSync(path.join(saved, part)).toString("base64"));
    const results = await pairs
      .mapValues(extras.after)
      .collect()
      .then(show, error => `throws ${error.cause?.name}`);
    return { count: await pairs.count(), bytes, results };
  };
  return { description: `Seed ${seed}: ${source} > ${kinds.join(" > ")} > ${name}\n${text}`, run };
}

test(`${JOBS} random jobs give the same records, bytes and errors compiled as plain`, { timeout: 0 }, async () => {
  let useful = 0;
  for (let seed = SEED; seed < SEED + JOBS; seed++) {
    const { description, run } = randomJob(seed);
    const { value } = await agree(run).catch(error => {
      error.message += `\n${description}`;
      throw error;
    });
    useful += Number(value?.count > 0 && value.results.startsWith("["));
  }
  expect(useful / JOBS).toBeGreaterThan(0.5);
});
