// What does not travel by itself, and the cures.
import { PassThrough } from "node:stream";
import dial from "dial";
import { SparkSession } from "hibana";
import pino from "pino";
import "shout";
import { Tag, tagOf } from "tagged";

const spark = await SparkSession.builder().master("local[1]").getOrCreate();
const sc = spark.sparkContext;
const inTask = (fn: () => unknown) =>
  sc
    .range(1)
    .map(fn)
    .first()
    .catch(error => error.message);
const seen: Record<string, unknown> = {};

dial.digits = 2;
dial.id();
dial.tag();
const [id, tag, instance] = await inTask(() => [dial.id(), dial.tag(), dial.process.instance]);
seen.sharesRandomness = id === dial.id() || tag === dial.tag() || instance === dial.process.instance;

await inTask(() => dial.lazy.made);
seen.lazy = [dial.lazy.made, await inTask(() => dial.lazy.made)].flat();

const gauge = new dial.Gauge(7);
seen.ownSymbol = await inTask(() => gauge.read());

Reflect.set(BigInt.prototype, "toJSON", function (this: bigint) {
  return `${this}n`;
});
seen.builtIn = await inTask(() => JSON.stringify(1n));

seen.polyfill = await inTask(() => ("a" as any).shouted);
await sc.setup(() => import("shout"));
seen.polyfillCured = await inTask(() => ("a" as any).shouted);

const logger = pino();
seen.logger = await inTask(() => logger.level);

@Tag("decorated")
class Decorated {}
seen.decorator = await inTask(() => tagOf(Decorated.prototype));

dial.setSink(new PassThrough());
seen.stream = await inTask(() => dial.hasSink());
seen.otherJob = await inTask(() => "runs");
dial.setSink(undefined);
seen.mended = await inTask(() => dial(1));

console.log(JSON.stringify(seen));
await spark.stop();
