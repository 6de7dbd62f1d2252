// Set-up that tasks do themselves, and other ways in which a slot could differ from the driver.
import { PassThrough } from "node:stream";
import dial from "dial";
import { SparkSession } from "hibana";

const spark = await SparkSession.builder().master("local[1]").getOrCreate();
const sc = spark.sparkContext;
const two = sc.parallelize([2], 1);
const answer = fn =>
  two
    .map(fn)
    .first()
    .catch(error => error.message);
const seen = {};

const inUnit = name => n => {
  if (name) dial.setUnit({ name });
  return dial(n);
};
seen.inTask = await answer(inUnit("km"));
seen.afterwards = await answer(n => dial(n));
seen.sameFunction = [await answer(inUnit("km")), await answer(inUnit())];

const miles = sc.resource(() => {
  dial.setUnit({ name: "mi" });
  return process.pid;
});
const [pid, inMiles] = await answer(async n => [await miles.get(), dial(n)]);
const keepsSlot = pid === (await answer(() => miles.get()));
seen.resource = { answer: inMiles, keepsSlot, afterwards: await answer(n => dial(n)) };

dial.digits = 1;
const early = two.map(n => dial(n));
await early.count();
dial.digits = 2;
seen.chain = await early.map(text => [text, dial(2)]).first();
seen.shuffled = await early
  .repartition(1)
  .map(text => [text, dial(2)])
  .collect();

dial.setSink(new PassThrough());
seen.partlyRepeated = await answer(() => {
  dial.setSink(new PassThrough());
  return dial(2);
});
seen.repeated = await answer(() => {
  dial.digits = 2;
  dial.setSink(new PassThrough());
  return dial.hasSink();
});
seen.notRepeated = await answer(() => dial.hasSink());

process.env.APP_RATE = "3";
seen.listed = await answer(() => Object.keys(process.env).filter(name => name.startsWith("APP_")));
seen.copied = await answer(() => Object.keys({ ...process.env }).length > 0);

function counter() {
  let n = 0;
  return { up: () => ++n, read: () => n };
}
const computed = {};
for (const name of ["up", "read"]) computed[name] = counter()[name];
const map = new Map([["up", counter().up]]).set("read", counter().read);
const list = [];
list.push(counter().up, counter().read);
seen.mixed = [
  await answer(() => [computed.up(), computed.read()]),
  await answer(() => [map.get("up")(), map.get("read")()]),
  await answer(() => list.map(fn => fn())),
];

console.log(JSON.stringify(seen));
await spark.stop();
