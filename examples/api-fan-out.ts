// Calls an HTTP API for each record, many at a time, within a rate limit and with retries.
// The API is a small, unreliable server that this program starts on loopback, so executors must be on this machine.
//   hibana submit examples/api-fan-out.ts
import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";
import { SparkSession, TaskContext } from "hibana";

const refusedOnce = new Set<number>();
const server = createServer((request, response) => {
  const id = Number(request.url?.slice(1));
  if (id === 13) return response.writeHead(404).end();
  if (id % 10 === 0 && !refusedOnce.has(id) && refusedOnce.add(id)) return response.writeHead(503).end();
  response.end(JSON.stringify({ id, price: 2 * id }));
});
await once(server.listen(0, "127.0.0.1"), "listening");
const api = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;

async function priceOf(id: number): Promise<number> {
  // The signal ends the request when the call times out or the job is cancelled.
  const response = await fetch(`${api}/${id}`, { signal: TaskContext.get().signal });
  if (!response.ok) throw new Error(`status ${response.status}`);
  return ((await response.json()) as { price: number }).price;
}

const spark = await SparkSession.builder().appName("api-fan-out").getOrCreate();
const sc = spark.sparkContext;
const failures = sc.collectionAccumulator<string>("failures");

const total = await sc
  .range(100)
  .mapAsync(priceOf, {
    concurrency: 16,
    ratePerSecond: 500,
    retries: 2,
    timeoutMs: 10_000,
    onError(error, id) {
      failures.add(`${id} (${error.message})`);
      return null;
    },
  })
  .filter(price => price !== null)
  .sum();

console.log(`prices add up to ${total}`);
console.log(`gave up on ${failures.value.join(", ")}`);
await spark.stop();
server.close();
