// Sets packages up in the ways that programs do, and prints what tasks then answer.
import fs from "node:fs";
import Decimal from "decimal.js";
import { SparkSession } from "hibana";
import { dial } from "./settings.mjs";

async function main(precision) {
  const spark = await SparkSession.builder().master("local[1]").getOrCreate();
  const sc = spark.sparkContext;
  const seen = {};
  const two = sc.parallelize([2], 1);

  dial.touch(process.argv[2]);
  const early = two.map(n => [dial(n), dial(n, "loud"), dial(n, "roman")]);
  seen.fromModule = await early.first();

  for (const name of ["k"]) dial.setUnit({ name: `${name}m` });
  const mark = "?";
  dial.register("asked", n => n + mark);
  dial.digits = 0;
  dial.scale.set(3);
  seen.changed = await two.map(n => [dial(n), dial(n, "asked"), dial.scale.apply(n)]).first();
  seen.earlyAgain = await early.first();
  dial.setUnit({ name: "cm" });
  seen.changedBack = await two.map(n => dial(n)).first();

  Decimal.set({ precision: precision + 1 });
  seen.records = await sc
    .parallelize([new Decimal(2)], 1)
    .map(n => n.div(3).toString())
    .first();
  seen.touches = fs.readFileSync(process.argv[2], "utf8");
  console.log(JSON.stringify(seen));
  await spark.stop();
}

main(2);
