import { PassThrough } from "node:stream";
import dial from "dial";
import { SparkSession } from "hibana";
import { Tag, tagOf } from "tagged";

const spark = await SparkSession.builder().master("local[1]").getOrCreate();
const sc = spark.sparkContext;
const three = sc.range(0, 3, 1, 3);
const seen = { before: await three.map(() => dial.hasSink()).first() };

const [file] = process.argv.slice(2);
class User {}
dial.digits = 1;
sc.setup(() => {
  dial.setSink(new PassThrough());
  dial.touch(file);
  Tag("user")(User.prototype);
});
seen.onDriver = dial.hasSink();
seen.failure = await sc.setup(() => Promise.reject(new Error("no"))).catch(error => error.message);
seen.after = await three.map(n => [dial.hasSink(), tagOf(new User()), dial(n)]).collect();
console.log(JSON.stringify(seen));
await spark.stop();
