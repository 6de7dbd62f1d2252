// The queries on an engine for one machine, with two threads.   usage: alone.mjs ENGINE WORKLOAD,... DIR...
import { createRequire } from "node:module";
import { queriesOf, tablesIn, WORKLOADS } from "./queries.mjs";

/** Each gives a function that runs a query and counts its rows. Polars cannot bring decimals into JavaScript. */
const ENGINES = {
  async duckdb(tables) {
    const { DuckDBInstance } = await import("@duckdb/node-api");
    const connection = await (await DuckDBInstance.create(":memory:", { threads: "2" })).connect();
    for (const [table, file] of tables)
      await connection.run(`CREATE VIEW ${table} AS FROM '${file.replaceAll("'", "''")}'`);
    return async sql => (await connection.runAndReadAll(sql)).getRowsJS().length;
  },

  async polars(tables) {
    process.env.POLARS_MAX_THREADS = "2";
    const polars = createRequire(`${process.env.BENCH_POLARS}/`)("nodejs-polars");
    const context = polars.SQLContext(
      Object.fromEntries(tables.map(([table, file]) => [table, polars.scanParquet(file)])),
    );
    return async sql => {
      const frame = context.execute(sql);
      // It gives its errors in place of a plan.
      if (frame._ldf instanceof Error) throw frame._ldf;
      return (await frame.collect()).height;
    };
  },
};

const [engine, names, ...dirs] = process.argv.slice(2);
const countRows = await ENGINES[engine](tablesIn(dirs[0]));
const texts = { ...WORKLOADS, ...(engine === "polars" && !process.env.BENCH_QUERIES && queriesOf("polars.sql")) };
for (const _ of dirs) {
  for (const name of names.split(",")) {
    const start = performance.now();
    const result = await countRows(texts[name].replaceAll("`", '"')).then(
      rows => ({ seconds: (performance.now() - start) / 1000, checksum: [rows] }),
      error => ({ refusal: error.message.split("\n")[0] }),
    );
    console.log("RESULT", JSON.stringify(result));
  }
}
