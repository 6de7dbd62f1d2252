// Runs the cases, or those named after a scratch folder, on the driver and in a task. Prints a line of JSON for each.
import { once } from "node:events";
import http from "node:http";
import { SparkSession } from "hibana";
import { CASES } from "./cases.mjs";

const [folder, ...names] = process.argv.slice(2);
const server = http.createServer(({ url, headers }, reply) => {
  reply.setHeader("content-type", "application/json").end(JSON.stringify([url, headers["x-tag"]]));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const spark = await SparkSession.builder().master("local[1]").config("spark.task.maxFailures", 1).getOrCreate();
const sc = spark.sparkContext;

const inTask = fn =>
  sc
    .parallelize([0], 1)
    .map(async () => JSON.stringify(await fn()))
    .first()
    .catch(error => ({ error: error.message }));

for (const name of names.length > 0 ? names : Object.keys(CASES)) {
  const made = await CASES[name]({ sc, folder, url: `http://127.0.0.1:${server.address().port}` });
  const fn = made.refused ?? made;
  // The task goes first, so that it cannot owe its answer to something that the driver's call has left behind.
  const first = await inTask(fn);
  const driver = JSON.stringify(await fn());
  const task = made.cure ? await inTask(await made.cure()) : first;
  const again = made.cure ? task : await inTask(fn);
  console.log(JSON.stringify({ name, driver, task, again, refusal: made.cure && first.error }));
}
await spark.stop();
server.close();
server.closeAllConnections();
