// Reading and writing each format as records. Keep in step with Workloads.scala.
// Arguments: read-FORMAT|write-FORMAT DIR...   Runs once for each data folder and prints one RESULT line for each run.
//            input DIR SCALE                   Writes the files that both engines read.
import fs from "node:fs";
import { SparkSession } from "hibana";

const ROWS = 4_000_000;
const PARTITIONS = 8;
const SCHEMA = "id BIGINT, customer INT, status STRING, price DOUBLE, paid BOOLEAN, note STRING";
const STATUSES = ["new", "packed", "shipped", "delivered", "returned"];
const NOTES = ["leave at door ", "call first, flat ", "gift for order ", 'marked "fragile" ', "pick up at locker "];

function order(id) {
  const hash = Math.imul(id, 0x9e3779b1) >>> 1;
  return {
    id,
    customer: hash % 400_000,
    status: STATUSES[hash % 5],
    price: (hash % 99_991) / 100,
    paid: hash % 3 === 0,
    note: NOTES[(hash >> 8) % 5] + (hash % 999_983),
  };
}

/** Uses every field, so that no reader can leave one out. */
const weigh = o => o.id + o.customer + o.status.length + Math.round(o.price * 100) + (o.paid ? 1 : 0) + o.note.length;

const FORMATS = {
  text: {
    write: (orders, path) => orders.map(o => `${o.id} ${o.customer} ${o.status} ${o.note}`).saveAsTextFile(path),
    read: (sc, path) => sc.textFile(path).map(line => line.length),
  },
  csv: {
    write: (orders, path) => orders.saveAsCsvFile(path, { header: true }),
    read: (sc, path) => sc.csvFile(path, { header: true, schema: SCHEMA }).map(weigh),
  },
  json: {
    write: (orders, path) => orders.saveAsJsonFile(path),
    read: (sc, path) => sc.jsonFile(path).map(weigh),
  },
  parquet: {
    write: (orders, path) => orders.saveAsParquetFile(path, { schema: SCHEMA }),
    read: (sc, path) => sc.parquetFile(path).map(weigh),
  },
  sequence: {
    write: (orders, path) => orders.map(o => [o.note, o.id]).saveAsSequenceFile(path, { valueType: "long" }),
    read: (sc, path) => sc.sequenceFile(path).map(([note, id]) => note.length + id),
  },
  object: {
    write: (orders, path) => orders.saveAsObjectFile(path),
    read: (sc, path) => sc.objectFile(path).map(weigh),
  },
};

const [name, ...dirs] = process.argv.slice(2);
const spark = await SparkSession.builder().appName(name).getOrCreate();
const sc = spark.sparkContext;
const orders = scale => sc.range(0, Math.ceil(ROWS * scale), 1, PARTITIONS).map(order);

async function runOnce(verb, format, dir) {
  const { read, write } = FORMATS[format];
  const scale = Number(fs.readFileSync(`${dir}/scale`, "utf8"));
  // Only the engine that wrote an object file can read it.
  const path = verb === "write" || format === "object" ? "output" : `${dir}/${format}`;
  const checksum = () => read(sc, path).reduce((a, b) => a + b);
  if (verb === "write") fs.rmSync(path, { recursive: true, force: true });
  else if (!fs.existsSync(path)) await write(orders(scale), path);
  const start = performance.now();
  const sum = await (verb === "write" ? write(orders(scale), path) : checksum());
  const seconds = (performance.now() - start) / 1000;
  console.log("RESULT", JSON.stringify({ seconds, checksum: [sum ?? (await checksum())] }));
}

if (name === "input") {
  const [dir, scale] = dirs;
  for (const format of Object.keys(FORMATS).filter(format => format !== "object")) {
    fs.rmSync(`${dir}/${format}`, { recursive: true, force: true });
    await FORMATS[format].write(orders(Number(scale)), `${dir}/${format}`);
  }
} else {
  for (const dir of dirs) await runOnce(...name.split("-"), dir);
}
await spark.stop();
