// A nightly job. It merges into one Delta table the orders that have changed in PostgreSQL, and those in the files that
// partners have sent. Run it again, after a success or a failure, and it changes only what is new.
//   PGPASSWORD=… hibana submit examples/nightly.ts "jdbc:postgresql://db/shop?user=etl" inbox
// It needs:  orders (id bigint primary key, state text, total numeric(10,2), updated_at timestamptz)
//            a folder of CSV files with a header and the same columns
import { DeltaTable, functions as F, SparkSession } from "hibana";

const COLUMNS = "id BIGINT, state STRING, total DECIMAL(10,2), updated_at TIMESTAMP";

// A transaction or an upload may end long after the time that it bears, so each run looks back a little further.
const OVERLAP_MS = 3_600_000;

const [url, inbox] = process.argv.slice(2);
const spark = await SparkSession.builder().appName("nightly").getOrCreate();

await spark.sql(`CREATE TABLE IF NOT EXISTS orders (${COLUMNS}, origin STRING, arrived_at TIMESTAMP) USING delta`);

/** The table itself says how far the job has come, so that is committed with the rows. */
async function startFor(origin: string): Promise<Date> {
  const latest = await spark.sql("SELECT max(arrived_at) AS time FROM orders WHERE origin = ?", [origin]).first();
  return new Date(latest?.time ? latest.time.getTime() - OVERLAP_MS : 0);
}

const fromShop = spark.read
  .jdbc(url, "orders")
  .where(F.col("updated_at").gt(await startFor("shop")))
  .selectExpr("id", "state", "total", "updated_at", "'shop' AS origin", "updated_at AS arrived_at");

const fromPartners = spark.read
  .schema(COLUMNS)
  .csv(inbox, { header: true, modifiedAfter: await startFor("partner") })
  .selectExpr("*", "'partner' AS origin", "_metadata.file_modification_time AS arrived_at");

// A merge takes one row for each order.
const changes = fromShop
  .unionByName(fromPartners)
  .withColumn("age", F.expr("row_number() OVER (PARTITION BY id ORDER BY updated_at DESC, arrived_at DESC)"))
  .where("age = 1")
  .drop("age");

// A row that the table has already is no newer, so it is passed over. A merge that changes nothing makes no version.
const merged = await DeltaTable.forName(spark, "orders")
  .as("old")
  .merge(changes.alias("new"), "old.id = new.id")
  .whenMatchedUpdateAll("new.updated_at > old.updated_at")
  .whenNotMatchedInsertAll()
  .execute();

const counts = await merged.first();
console.log(`${counts?.num_inserted_rows} new orders, ${counts?.num_updated_rows} changed`);
await spark.stop();
