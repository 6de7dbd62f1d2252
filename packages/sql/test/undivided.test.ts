import { expect, onTestFinished, test } from "vitest";
import { startContext } from "#driver";
import { LONG } from "#schema";
import type { Query } from "../src/execution/contract.ts";
import { executionOf } from "../src/execution/index.ts";

const fieldsOf = (...names: string[]) => names.map(name => ({ name, type: LONG, nullable: true }));

test("a query whose plan cannot be cut runs on one partition, and explain says why", async () => {
  const sc = await startContext({ "spark.master": "local[2]" }, async () => []);
  onTestFinished(() => sc.stop());
  const execution = executionOf(sc, () => sc.application.settings);
  const links = execution.fromRdd(
    sc.range(0, 5, 1, 2).map(n => [n, n + 1]),
    fieldsOf("c0", "c1"),
  );
  const query: Query = {
    sql: `SELECT max(b.c1) FROM ${links.sql} a POSITIONAL JOIN ${links.sql} b`,
    fields: fieldsOf("c0"),
    uses: [links],
  };
  expect(await execution.explain(query)).toMatch(/Stage 2, on one partition.*undivided because/s);
  expect(await execution.collect("collect", query, "array")).toEqual([[5]]);
});
