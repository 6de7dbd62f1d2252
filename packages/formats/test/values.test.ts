// The writers have short cuts for the usual values. Each must give just what the general way does.
import assert from "node:assert/strict";
import fs from "node:fs";
import fc from "fast-check";
import { expect, test } from "vitest";
import { parseSchema } from "#schema";
import { toJson } from "../src/json/stringify.ts";
import { readCut, written } from "./harness.ts";

const seed = 5;
const linesIn = (file: string) => fs.readFileSync(file, "utf8").split("\n").slice(0, -1);
const asJson = async (records: unknown[]) => linesIn(await written({ format: "json", compression: "none" }, records));

test("numbers are written as String writes them, but -0 keeps its sign", async () => {
  const decimal = fc
    .tuple(fc.maxSafeInteger(), fc.nat(15), fc.nat(8))
    .map(([n, cut, scale]) => Math.trunc(n / 10 ** cut) / 10 ** scale);
  const edges = [0, 1e-6, 1e-7, 0.1 + 0.2, 0.9999995, 1e9 - 1e-6, 1e9, 2 ** 31, 2 ** 53 - 1, 2 ** 53, 1e21];
  const numbers = [
    ...fc.sample(fc.oneof(decimal, decimal, fc.integer(), fc.double({ noNaN: true, noDefaultInfinity: true })), {
      seed,
      numRuns: 20_000,
    }),
    ...[...edges, ...Array.from({ length: 16 }, (_, power) => 10 ** power)].flatMap(n => [n, -n, n - 1]),
  ];
  expect((await asJson(numbers)).join()).toBe(numbers.map(n => (Object.is(n, -0) ? "-0" : n)).join());
});

test("any value is written as JSON just as toJson gives it", async () => {
  const kinds = {
    withBigInt: true,
    withDate: true,
    withMap: true,
    withSet: true,
    withTypedArray: true,
    withNullPrototype: true,
    withSparseArray: false,
  };
  const values = fc.sample(
    fc.anything({ ...kinds, stringUnit: "binary", key: fc.constantFrom("a", "é", '"', "constructor", "toJSON") }),
    { seed, numRuns: 1000 },
  );
  const records = [
    ...values,
    ...fc.sample(fc.string({ unit: "binary-ascii" }), { seed }),
    "\ud800",
    "long ".repeat(200_000),
    { toJSON: () => 1 },
  ];
  expect(await asJson(records)).toEqual(records.map(toJson));
});

test("Parquet gives back the values of every type, with nulls among them or without", async () => {
  const text = fc.oneof(
    fc.string({ maxLength: 40, size: "max" }),
    fc.string({ unit: "grapheme" }),
    fc.constantFrom("a\0b".repeat(9), "火".repeat(1100)),
  );
  const columns = {
    "flag BOOLEAN": fc.boolean(),
    "small SMALLINT": fc.integer({ min: -32768, max: 32767 }),
    "count INT": fc.integer(),
    "id BIGINT": fc.oneof(fc.maxSafeInteger(), fc.bigInt(2n ** 53n, 2n ** 63n - 1n)),
    "share DOUBLE": fc.double().filter(n => n !== 0),
    "price DECIMAL(12,2)": fc.integer().map(cents => cents / 100),
    "plain STRING": fc.string({ maxLength: 40, size: "max" }),
    "text STRING": text,
    "bytes BINARY": fc.uint8Array({ maxLength: 30, size: "max" }).map(bytes => Buffer.from(bytes)),
    "day DATE": fc.integer({ min: -1e5, max: 1e5 }).map(days => new Date(days * 86_400_000)),
    "at TIMESTAMP": fc.integer().map(n => new Date(n * 1001)),
    "tags ARRAY<STRING>": fc.array(fc.option(text), { maxLength: 3 }),
    "scores MAP<STRING,INT>": fc
      .array(fc.tuple(fc.string(), fc.integer()), { maxLength: 2 })
      .map(entries => new Map(entries)),
    "place STRUCT<x:DOUBLE,name:STRING>": fc.record({ x: fc.nat(), name: fc.option(text) }, { noNullPrototype: true }),
  };
  const format = {
    format: "parquet",
    compression: "snappy",
    columns: parseSchema(Object.keys(columns).join()),
  } as const;
  for (const nullable of [values => values, fc.option]) {
    const fields = Object.entries(columns).map(([column, values]) => [column.split(" ")[0], nullable(values)]);
    const sample = fc.sample(fc.record(Object.fromEntries(fields), { noNullPrototype: true }), { seed, numRuns: 300 });
    // More than one of DuckDB's chunks.
    const rows = Array(8).fill(sample).flat();
    assert.deepEqual(await readCut({ format: "parquet", folderColumns: [] }, await written(format, rows)), rows);
  }
});
