// Saves and reads through a file system of your own. Usage: own-file-system.ts FOLDER
import path from "node:path";
import { SparkSession } from "hibana";
import { folderStore } from "./lib/folder-store.ts";

const folder = path.resolve(process.argv[2]);
const spark = await SparkSession.builder().appName("own-file-system").getOrCreate();
await spark.sparkContext.registerFileSystem("vault", () => folderStore(folder));

await spark.range(100).write.mode("overwrite").parquet("vault://main/numbers");
console.log(await spark.read.parquet("vault://main/numbers").where("id >= 90").count());
await spark.stop();
