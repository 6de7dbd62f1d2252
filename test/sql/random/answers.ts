// hibana's answers to the random queries, and the form in which they are compared with Spark's.
import { createHash } from "node:crypto";
import path from "node:path";
import { SparkSession } from "hibana";
import type { Query } from "./queries.ts";
import { TABLES } from "./tables.ts";

export type Rows = (string | null)[][];

/** The tables' dates include both changes of this zone's clocks. */
export const SETTINGS = { "spark.sql.session.timeZone": "America/New_York" };

const SPREAD = {
  "spark.sql.adaptive.coalescePartitions.minPartitionSize": 1,
  "spark.sql.adaptive.advisoryPartitionSizeInBytes": 1,
  "spark.sql.shuffle.partitions": 3,
};

/** Settings that make tiny tables take the plans of large ones. */
export const PLANS = {
  shuffled: { ...SPREAD, "spark.sql.autoBroadcastJoinThreshold": -1 },
  broadcast: SPREAD,
  "one partition": {},
};

export type Plan = keyof typeof PLANS;

/** A session whose tables are of each kind of source: files in `folder`, an RDD, and VALUES. */
export async function startSession(plan: Plan, folder: string): Promise<SparkSession> {
  const spark = await SparkSession.builder()
    .master("local[2]")
    .config({ "spark.ui.showConsoleProgress": false, ...SETTINGS, ...PLANS[plan] })
    .create();
  spark.sparkContext.setLogLevel("WARN");
  for (const { sql: name, query } of TABLES) {
    let table = spark.sql(query);
    if (name === "small") {
      table = spark.createDataFrame(spark.sparkContext.parallelize(await table.collect(), 2), await table.schema());
    } else if (name !== "tiny") {
      await table.repartition(3).write.mode("overwrite").parquet(path.join(folder, name));
      table = spark.read.parquet(path.join(folder, name));
    }
    table.createOrReplaceTempView(name);
  }
  return spark;
}

/** Throws if the query draws a warning, as one does that falls back to one partition. */
export async function rowsOf(spark: SparkSession, { sql, width }: Query): Promise<Rows> {
  const warnings: string[] = [];
  const print = console.error;
  console.error = line => warnings.push(line);
  try {
    const names = Array.from({ length: width }, (_, at) => `c${at}`);
    const rows = await spark.sql(sql).toDF(names).collect();
    if (warnings.length > 0) throw new Error(warnings.join("\n"));
    return rows.map(Object.values);
  } finally {
    console.error = print;
  }
}

/** A line for each row. A double is rounded to a float, after a shift that takes it away from zero and from ties. */
export function linesOf(rows: Rows, { isOrdered }: Query): string[] {
  const rounded = (cell: string | null, type: string | null) =>
    cell !== null && type === "double" ? String(Math.fround(Number(cell) + 1 / 3)) : cell;
  const lines = rows.map(row => JSON.stringify(row.map((cell, at) => rounded(cell, row[at - 1]))));
  return isOrdered ? lines : lines.sort();
}

/** It covers the query too, so that an answer cannot outlive a change to the generator. */
export const digestOf = (rows: Rows, query: Query): string =>
  createHash("sha256")
    .update([query.sql, ...linesOf(rows, query)].join("\n"))
    .digest("hex")
    .slice(0, 10);
