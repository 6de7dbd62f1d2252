// Random queries give the same rows whether they are cut into stages or run on one DuckDB.
// HIBANA_TEST_SEEDS=from-to runs other seeds.
import { DuckDBInstance } from "@duckdb/node-api";
import { expect, onTestFinished, test } from "vitest";
import { startContext } from "#driver";
import type { Query } from "../src/execution/contract.ts";
import { executionOf } from "../src/execution/index.ts";
import { Dice, type Kind, QueryMaker } from "./random-queries.ts";

const [FIRST_SEED, LAST_SEED] = (process.env.HIBANA_TEST_SEEDS ?? "1-30").split("-").map(Number);
const MAX_ROWS = 20_000;
const KINDS: Kind[] = ["long", "string", "double", "long"];

const SPREAD = {
  "spark.sql.adaptive.coalescePartitions.minPartitionSize": 1,
  "spark.sql.adaptive.advisoryPartitionSizeInBytes": 1,
  "spark.sql.shuffle.partitions": 3,
};
const STRATEGIES = {
  "every join shuffled": { ...SPREAD, "spark.sql.autoBroadcastJoinThreshold": -1 },
  "joins chosen by size": { ...SPREAD, "spark.sql.autoBroadcastJoinThreshold": 1500 },
  "small steps on one partition": { "spark.sql.adaptive.coalescePartitions.minPartitionSize": 1500 },
};

function randomRows(dice: Dice, count: number, keys: number): unknown[][] {
  const orNull = (value: unknown) => (dice.below(8) === 0 ? null : value);
  return Array.from({ length: count }, (_, id) => [
    orNull(dice.below(keys) - 2),
    orNull(dice.pick(["", "é'\"", `k${dice.below(keys)}`, `k${dice.below(keys)}`])),
    orNull(dice.below(80) / 4),
    id,
  ]);
}

const fieldsOf = (kinds: Kind[]) => kinds.map((kind, index) => ({ name: `c${index}`, type: { kind }, nullable: true }));

function comparable(rows: unknown[][], isOrdered: boolean): string[] {
  const rounded = (value: unknown) =>
    typeof value === "string" || value === null ? value : Math.fround(Number(value) + 1 / 3);
  const lines = rows.map(row => JSON.stringify(row.map(rounded)));
  return isOrdered ? lines : lines.sort();
}

test.each(Object.entries(STRATEGIES).map(([name, conf], index) => ({ name, conf, index })))(
  "random queries agree with one DuckDB: $name",
  { timeout: 60_000 + 2000 * (LAST_SEED - FIRST_SEED) },
  async ({ conf, index }) => {
    const sc = await startContext({ "spark.master": "local[2]", ...conf }, async () => []);
    const single = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
    try {
      const execution = executionOf(sc);
      const tables = [
        randomRows(new Dice(1), 150, 40),
        randomRows(new Dice(2), 60, 12),
        randomRows(new Dice(3), 9, 5),
        [],
      ];
      // Local rows may be read by every task, and an RDD's only once.
      const uses = [
        ...tables.map(rows => execution.fromRows(rows, fieldsOf(KINDS))),
        ...tables
          .slice(0, 2)
          .map((rows, at) => execution.fromRdd(sc.parallelize(rows, at === 0 ? 3 : 1), fieldsOf(KINDS))),
      ];
      for (const [at, { sql }] of uses.entries()) {
        await single.run(`CREATE TABLE ${sql} (c0 BIGINT, c1 VARCHAR, c2 DOUBLE, c3 BIGINT)`);
        for (const row of tables[at % tables.length])
          await single.run(`INSERT INTO ${sql} VALUES (?, ?, ?, ?)`, row as never);
      }
      const relations = [0, 0, 1, 1, 2, 3, 4, 4, 5, 5].map(at => ({ sql: uses[at].sql, kinds: KINDS }));

      let [compared, undivided] = [0, 0];
      for (let seed = FIRST_SEED; seed <= LAST_SEED; seed++) {
        const { sql, kinds, isOrdered } = new QueryMaker(new Dice(3 * seed + index), relations).query();
        const expected = (await single.runAndReadAll(`FROM ${sql} LIMIT ${MAX_ROWS}`)).getRowsJS();
        if (expected.length === MAX_ROWS) continue;
        const query: Query = {
          sql: `FROM ${sql}`,
          fields: fieldsOf(kinds),
          uses: uses.filter(use => sql.split(/\W/).includes(use.sql)),
        };
        const plan = await execution.explain(query);
        const actual = await execution.collect<unknown[]>("collect", query, "array").catch(error => [[String(error)]]);
        expect
          .soft(comparable(actual, isOrdered), `seed ${seed}: ${sql}\n${plan}`)
          .toEqual(comparable(expected, isOrdered));
        compared++;
        if (plan.includes("undivided")) undivided++;
      }
      expect(compared).toBeGreaterThan((LAST_SEED - FIRST_SEED) * 0.9);
      expect(undivided).toBeLessThanOrEqual(compared / 20);
    } finally {
      single.closeSync();
      await sc.stop();
    }
  },
);

test("a query whose plan cannot be cut runs on one partition, and explain says why", async () => {
  const sc = await startContext({ "spark.master": "local[2]" }, async () => []);
  onTestFinished(() => sc.stop());
  const execution = executionOf(sc);
  const links = execution.fromRdd(
    sc.range(0, 5, 1, 2).map(n => [n, n + 1]),
    fieldsOf(["long", "long"]),
  );
  const query: Query = {
    sql: `WITH RECURSIVE reached(n) AS (SELECT min(c0) FROM ${links.sql} UNION SELECT c1 FROM reached, ${links.sql} WHERE c0 = n)
      SELECT max(n) FROM reached`,
    fields: fieldsOf(["long"]),
    uses: [links],
  };
  expect(await execution.explain(query)).toMatch(/Stage 2, on one partition.*undivided because/s);
  expect(await execution.collect("collect", query, "array")).toEqual([[5]]);
});
