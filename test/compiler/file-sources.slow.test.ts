import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { RDD } from "hibana";
import { afterAll, describe, expect, test } from "vitest";
import { bothWays } from "./both-ways.ts";

const agree = await bothWays();

const folder = fs.mkdtempSync(path.join(os.tmpdir(), "compiled-files-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const ROWS = 6000;

/** Mostly the first few, and now and then any. */
const pick = <T>(items: T[], i: number, usual: number) => items[i % 131 === 0 ? (i / 131) % items.length : i % usual];

function saved(name: string, lineAt: (i: number) => string, { top = "", lineEnd = "\n" } = {}) {
  const file = path.join(folder, name);
  fs.writeFileSync(file, top + Array.from({ length: ROWS }, (_, i) => lineAt(i) + lineEnd).join(""));
  return file;
}

const uses: Record<string, (rows: RDD<any>) => Promise<unknown>> = {
  "whole rows": rows => rows.filter(row => row.id !== 5).collect(),
  "rows through a shuffle": rows =>
    rows
      .keyBy(row => row.id % 3)
      .groupByKey(2)
      .collect(),
  "some fields": rows =>
    rows
      .map(({ name, amount }) => [name, amount ?? 0])
      .reduceByKey((a, b) => a + b, 2)
      .collect(),
  "changed rows": rows =>
    rows
      .map(row => {
        row.name = `${row.name}!`;
        return { ...row, twice: row.amount * 2 };
      })
      .collect(),
  count: rows => rows.count(),
};

describe("csvFile", () => {
  const schema = "id INT, name STRING, amount DOUBLE, big LONG, day DATE, ok BOOLEAN";
  const top = "id,name,amount,big,day,ok\n";
  const NAMES = ["ada", "Bo", " cy ", "", "zoë", "NA"];
  const QUOTED = ['"a, b"', "Bo", '"cy"', '""', '"say ""hi"""', '"NA"', "", 'in"side'];
  const AMOUNTS = ["1", "4.50", "-3", "", "-0", "1e3", " 8", "NaN", "5.", ".5", "0.1234567890123456789"];
  const BIGS = ["7", "1700000000000", "-12", "", "-0", "+4", "007"];
  const row = (i: number, names: string[]) =>
    `${i % 97},${pick(names, i, 3)},${pick(AMOUNTS, i, 3)},${pick(BIGS, i, 3)},2024-01-1${i % 7},${i % 2 === 0}`;
  const files = {
    plain: saved("plain.csv", i => (i % 999 === 998 ? "" : row(i, NAMES)), { top }),
    quoted: saved("quoted.csv", i => row(i, QUOTED.slice(0, i < 4000 ? -1 : undefined)), { top, lineEnd: "\r\n" }),
    "with line ends in fields": saved("long.csv", i => row(i, i === 3000 ? ['"a\nb"'] : NAMES), { top }),
    "with many nulls": saved("nulls.csv", i => (i > 2500 && i % 3 ? `${i},,,,,` : row(i, NAMES)), { top }),
  };

  for (const [kind, file] of Object.entries(files)) {
    test.each(Object.keys(uses))(`a file that is ${kind}: %s`, async use => {
      const { error } = await agree(sc => uses[use](sc.csvFile(file, { header: true, schema, nullValue: "NA" })));
      expect(error).toBeUndefined();
    });
  }

  test.each(["1,a,1,5.0,,", "2147483648,a,1,1,,", "1,a,x,1,,", "1,a,1,1,someday,", "1,a,1,1,,,more", '1,"a"b,1,1,,'])(
    "names the line of the bad row %s, or drops it, though nothing reads that column",
    async bad => {
      const file = saved("bad.csv", i => (i === 4000 ? bad : row(i, NAMES)), { top });
      const { error } = await agree(sc => uses["some fields"](sc.csvFile(file, { header: true, schema })));
      expect(error?.join("\n")).toContain("Line 4002 of");
      const { value } = await agree(sc => sc.csvFile(file, { header: true, schema, mode: "DROPMALFORMED" }).count());
      expect(value).toBe(ROWS - 1);
    },
  );
});

describe("jsonFile", () => {
  const NAMES = ['"ada"', '"Bo"', '""', '"zoë"', '"a\\"b\\u00e9"', "null"];
  const AMOUNTS = ["1", "4.5", "-3", "-0", "1e3", "null", "0.1234567890123456789"];
  const BIGS = ["7", "1700000000000", "-12", "12345678901234567890"];
  const item = (sku: string, sizes: string) => `{"sku":"${sku}","sizes":[${sizes}]}`;
  const LINES = [item("a", "1,2.5"), "", `${item("b", "")},${item("c", "3")}`, item("\\n", "1, 2"), '{"sizes":[]}'];
  const line = (i: number, more = "") =>
    `{"id":${i % 97},"name":${pick(NAMES, i, 3)},"amount":${pick(AMOUNTS, i, 3)},"big":${pick(BIGS, i, 3)},` +
    `"tags":[${pick(BIGS, i, 2)},"t"],"lines":[${pick(LINES, i, 3)}],"geo":${i % 5 ? `{"at":[${i % 4}],"city":"c${i % 3}"}` : "null"}${more}}`;
  const files = {
    regular: saved("regular.jsonl", i => (i % 999 === 998 ? "" : line(i))),
    "with an optional field": saved("optional.jsonl", i => line(i, i % 3 ? ',"note":{"a":1}' : "")),
  };
  const nestedUses: typeof uses = {
    ...uses,
    "nested parts": rows => rows.map(({ tags, geo, big, note }) => [tags[0], geo?.at, geo?.city, big, note]).collect(),
    "items of arrays": rows =>
      rows.flatMap(({ lines }) => lines.map(({ sku, sizes }) => [sku, sizes.reduce((a, b) => a + b, 0)])).collect(),
    "a part twice": rows =>
      rows
        .map(row => {
          if (row.geo) row.geo.city += "?";
          const { tags } = row;
          return [tags === row.tags, row.geo];
        })
        .collect(),
  };

  for (const [kind, file] of Object.entries(files)) {
    test.each(Object.keys(nestedUses))(`a file that is ${kind}: %s`, async use => {
      expect((await agree(sc => nestedUses[use](sc.jsonFile(file)))).error).toBeUndefined();
      expect(
        (
          await agree(sc =>
            nestedUses[use](
              sc
                .textFile(file)
                .filter(Boolean)
                .map(text => JSON.parse(text)),
            ),
          )
        ).error,
      ).toBeUndefined();
    });
  }

  test("names the line that is no JSON", async () => {
    const file = saved("bad.jsonl", i => (i === 4000 ? line(i).slice(0, -1) : line(i)));
    const { error } = await agree(sc => uses["some fields"](sc.jsonFile(file)));
    expect(error?.join("\n")).toContain("Line 4001 of");
  });
});
