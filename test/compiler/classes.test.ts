// Programs written with classes, and sorts by text. Each must be compiled, and give what the plain loop gives.
import { expect, test } from "vitest";
import { copyRecord } from "#records";
import { judge } from "./random/in-process.ts";

const LONG = "x".repeat(60);
const RECORDS = [
  "2024-03-01,2023-12-31,2024-02-29,2024-03-01",
  "2024-3-1,2024-03-1,2024_03-1,12,3",
  "b,A,a,B,,é,abcdef,abcdefg,abcde,abcdef",
  `${LONG}b,${LONG},${LONG}a`,
  "1,2,3,4,5,6",
];

const trial = (fn: string) =>
  judge({
    source: "line",
    kinds: ["map"],
    text: `return { functions: [${fn}] };`,
    sink: "looks",
    tasks: 2,
    records: RECORDS,
    batchOf: copyRecord,
  });

test.each([
  "line.split(',').map(part => new Box(1, part).label + new Box(3, part).scaled(2))",
  "{ const gauge = new Gauge(2); return line.split(',').map(part => gauge.take(part.length)).join() + gauge.reading; }",
  "line.split(',').map((part, i) => new Item(i, part)).sort((a, b) => a.compareTo(b))",
  "line.split(',').sort()",
  "line.split(',').sort((a, b) => b.localeCompare(a))",
])("compiles %s", async body => {
  expect(await trial(`line => ${body}`)).toMatchObject({ difference: undefined, refusal: undefined, misses: 0 });
});

test("an instance that has private members is handed on by the user's own function", async () => {
  const { difference, refusal } = await trial("line => new Meter(line.split(',').length)");
  expect(difference).toBeUndefined();
  expect(refusal).toMatch(/private members/);
});
