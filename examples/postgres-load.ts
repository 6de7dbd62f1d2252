// Reads orders from PostgreSQL in parallel, totals them by customer, and writes the totals back.
// A task may run more than once, so the write is an upsert: repeating it changes nothing.
//   hibana submit --env PG_URL examples/postgres-load.ts
// It needs:  orders (id int primary key, customer int, cents int)
//            customer_totals (customer int primary key, orders int, cents bigint)
import { SparkSession } from "hibana";
import pg from "pg";

const ORDERS_PER_PARTITION = 5_000;
const ROWS_PER_INSERT = 100;

const UPSERT = `
  insert into customer_totals (customer, orders, cents) select * from unnest($1::int[], $2::int[], $3::bigint[])
  on conflict (customer) do update set orders = excluded.orders, cents = excluded.cents`;

function* batchesOf<T>(items: Iterable<T>, size: number): Iterable<T[]> {
  let batch: T[] = [];
  for (const item of items) {
    if (batch.push(item) < size) continue;
    yield batch;
    batch = [];
  }
  if (batch.length > 0) yield batch;
}

const spark = await SparkSession.builder().appName("postgres-load").getOrCreate();
const sc = spark.sparkContext;

// Each slot makes one pool, and all its tasks share it.
const connect = () => new pg.Pool({ connectionString: process.env.PG_URL, max: 1 });
const db = sc.resource(connect, { dispose: pool => pool.end() });

const driverPool = connect();
const [{ first, last }] = (await driverPool.query("select min(id) as first, max(id) as last from orders")).rows;
await driverPool.end();

const starts = [];
for (let start = first; start !== null && start <= last; start += ORDERS_PER_PARTITION) starts.push(start);

const orders = sc.fromPartitions(starts, async start => {
  const query = "select customer, cents from orders where id >= $1 and id < $2 order by id";
  const pool = await db.get();
  return (await pool.query<{ customer: number; cents: number }>(query, [start, start + ORDERS_PER_PARTITION])).rows;
});

const written = sc.longAccumulator("customers");
await orders
  .map(({ customer, cents }) => [customer, { orders: 1, cents }])
  .reduceByKey((a, b) => ({ orders: a.orders + b.orders, cents: a.cents + b.cents }))
  .map(([customer, totals]) => ({ customer, ...totals }))
  .withLimits({ maxTasks: 4 })
  .foreachPartition(async rows => {
    const pool = await db.get();
    for (const batch of batchesOf(rows, ROWS_PER_INSERT)) {
      await pool.query(UPSERT, [
        batch.map(row => row.customer),
        batch.map(row => row.orders),
        batch.map(row => row.cents),
      ]);
      written.add(batch.length);
    }
  });

console.log(`wrote the totals of ${written.value} customers`);
await spark.stop();
