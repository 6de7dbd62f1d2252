// Compiled loops read the rows of csvFile and jsonFile from their bytes, and must see the same damage as the readers do.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { SparkContext } from "hibana";
import { afterAll, expect, test } from "vitest";
import { bothWays } from "./both-ways.ts";
import { Dice } from "./random/dice.ts";
import { Inputs } from "./random/inputs.ts";
import { show } from "./random/show.ts";

const SEED = Number(process.env.SEED ?? 0);
const FILES = Number(process.env.FILES ?? 10);

const agree = await bothWays();

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "compiled-random-files-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const QUOTED = ['"a,b"', '""', '"x"y', 'in"si,de"', '"1"', '" "', '"a""b"', '"a\\"b"', '"open', "NA"];

function randomFile(seed: number) {
  const dice = new Dice(seed);
  const inputs = new Inputs(dice, {});
  const quoted = QUOTED.filter(() => dice.percent(40));
  const csvLine = () => {
    const fields = inputs.of("line").split(",").slice(0, 5);
    return fields
      .map((field: string) => (quoted.length > 0 && dice.below(150) === 0 ? dice.pick(quoted) : field))
      .join();
  };
  const isCsv = seed % 2 === 0;
  const file = path.join(folder, `rows-${seed}`);
  fs.writeFileSync(file, inputs.bytesOf(dice.several(500, 2500, isCsv ? csvLine : () => inputs.of("json"))));
  const mode = dice.pick(["DROPMALFORMED", "DROPMALFORMED", "PERMISSIVE", "FAILFAST"] as const);
  const schema = `id INT, name STRING, price ${dice.pick(["DOUBLE", "LONG", "STRING"])}, day DATE, tags STRING`;
  const options = { mode, schema, sep: ",", ...(dice.percent(40) && { nullValue: "NA" }) };
  return (sc: SparkContext): any => (isCsv ? sc.csvFile(file, options) : sc.jsonFile(file, { mode }));
}

test(`${FILES} random files give the same rows and errors compiled as plain`, { timeout: 0 }, async () => {
  let read = 0;
  for (let seed = SEED; seed < SEED + FILES; seed++) {
    const rowsIn = randomFile(seed);
    const job = async (sc: SparkContext) => [
      (
        await rowsIn(sc)
          .filter((row: any) => row?.id !== 5)
          .collect()
      ).map(show),
      (
        await rowsIn(sc)
          .map((row: any) => [row?.name, row?.price])
          .collect()
      ).map(show),
      await rowsIn(sc).count(),
    ];
    const { error } = await agree(job).catch(difference => {
      difference.message += ` (seed ${seed})`;
      throw difference;
    });
    read += Number(!error);
  }
  expect(read / FILES).toBeGreaterThan(0.5);
});
