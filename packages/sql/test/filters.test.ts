import { afterAll, expect, test } from "vitest";
import { startContext } from "#driver";
import { PlanColumn } from "#duckdb";
import { LONG, parseSchema } from "#schema";
import { executionOf } from "../src/execution/index.ts";
import { filtersOf } from "../src/execution/stages/filters.ts";

const sc = await startContext(
  { "spark.master": "local[1]", "spark.sql.session.timeZone": "Asia/Kolkata" },
  async () => [],
);
afterAll(() => sc.stop());
const execution = executionOf(sc, () => sc.application.settings);

const fields = parseSchema(
  "n int, price decimal(5,2), f float, d double, s string, day date, at timestamp, wall timestamp_ntz, yes boolean, b binary",
);

function shown(filter): string {
  if (filter.filters) return `(${filter.filters.map(shown).join(` ${filter.kind} `)})`;
  const { name } = fields[filter.column];
  if (filter.kind === "null") return `${name} ${filter.isNull ? "is" : "not"} null`;
  return `${name} ${filter.operator ?? "in"} ${filter.value ?? filter.values}`;
}

/** What a source is told of a condition in DuckDB's SQL. */
async function toldOf(condition: string): Promise<string> {
  let told = [];
  const table = execution.fromScannable({
    name: "table",
    fields,
    async scan(_, filters) {
      told = filters;
      return execution.fromRows([], fields);
    },
  });
  const sql = `SELECT count(*) FROM ${table.sql} t(${fields.map(({ name }) => `"${name}"`)}) WHERE ${condition}`;
  await execution.explain({ sql, fields: [{ name: "n", type: LONG, nullable: false }], uses: [table] });
  return told.map(shown).join(", ");
}

test.each([
  ["-3 < n", "n > -3"],
  ["n BETWEEN 1 AND 5", "(n >= 1 and n <= 5)"],
  ["n IN (1, 7, 9)", "n in 1,7,9"],
  ["n NOT IN (1, 7)", "(n <> 1 and n <> 7)"],
  ["n IS NULL OR NOT yes", "(n is null or yes = false)"],
  ["price <= -0.5", "price <= -0.50"],
  ["f = 0.1::FLOAT", "f = 0.1"],
  ["d < 'nan'::DOUBLE", "d < nan"],
  ["d > '-inf'::DOUBLE", "d > -inf"],
  ["s = 'it''s'", "s = it's"],
  ["day >= DATE '2027-01-31'", "day >= 2027-01-31"],
  [`"at" < TIMESTAMPTZ '2027-01-01 00:00:00.000001'`, "at < 2026-12-31 18:30:00.000001+00"],
  ["wall = TIMESTAMP '2027-01-01 00:00:00.5'", "wall = 2027-01-01 00:00:00.5"],
  ["b IS NOT NULL", "b not null"],
])("a source is told of %s", async (condition, told) => {
  expect(await toldOf(condition)).toBe(told);
});

test.each([
  "n < 1.5",
  "price::INTEGER = 2",
  "price::DECIMAL(4,1) = 0.5",
  "price > 0.125",
  "f > 0.1::DOUBLE",
  "d::FLOAT = 0.1::FLOAT",
  "s COLLATE nocase = 'a'",
  "s = 'a' COLLATE nocase",
  "day < DATE '0044-03-15 (BC)'",
  "b = 'a'::BLOB",
  "n = 1 OR length(s) = 2",
  "(length(s) = 2 AND length(s) > n) OR n = 1",
])("a source is told nothing of %s", async condition => {
  expect(await toldOf(condition)).toBe("");
});

test.each([
  ["1.5", "INTEGER", 0],
  ["0.125", "DECIMAL(5, 2)", 1],
  ["0.15", "DECIMAL(5, 1)", 1],
  ["0.1", "FLOAT", 3],
  ["2027-01-01 12:00:00", "DATE", 5],
  ["2027-01-01 12:00:00", "TIMESTAMPTZ", 6],
])("%s, cast to %s but not folded, does not stand for its value", (text, type, place) => {
  const columns = fields.map(({ name }) => new PlanColumn(name));
  const constant = { kind: "cast", type, operand: { kind: "literal", form: "string", text } };
  expect(
    filtersOf([{ kind: "operator", operator: "=", operands: [columns[place], constant] }], columns, fields),
  ).toEqual([]);
});
