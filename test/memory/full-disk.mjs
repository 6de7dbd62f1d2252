// Prints what a shuffle larger than the work folder's disk fails with, and then the result of one that fits.
import { SparkSession } from "hibana";

const spark = await SparkSession.builder().master("local[2]").config("spark.local.dir", process.argv[2]).getOrCreate();
const shuffle = count => spark.sparkContext.range(count).repartition(2).count();
console.log(await shuffle(20_000_000).catch(error => error.message));
console.log(await shuffle(1000));
await spark.stop();
