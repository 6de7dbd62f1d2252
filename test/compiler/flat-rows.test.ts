// Compiled loops hand rows to writers and to DuckDB as columns. That must never show in a file, a result or an error.
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import type { SparkContext } from "hibana";
import { afterAll, describe, expect, test } from "vitest";
import { bothWays } from "./both-ways.ts";

const check = await bothWays();
const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-flat-"));
afterAll(() => fs.rmSync(folder, { recursive: true }));

const ROWS = 15_000;
const SCHEMA = "id BIGINT, big BIGINT, text STRING, price DOUBLE, paid BOOLEAN, rare STRING";
const TEXTS = [
  "",
  "plain",
  'say "hi"',
  "a,b",
  " space",
  "#hash",
  "tab\there",
  "back\\slash",
  "longer than twelve bytes",
];

/** Each kind of value first comes in the middle of a batch. */
const rows = (sc: SparkContext, odd: unknown) =>
  sc.range(0, ROWS, 1, 1).map(id => ({
    id: id - 5000,
    big: id > 7000 ? id * 1e9 : id,
    text: id % 5 === 0 ? TEXTS[id % 9] : `${TEXTS[id % 9]}${id % 1000}/${(id - 9000) / 4}`,
    price: id < 6500 ? id : id % 1000 === 0 ? Number.NaN : id / 8,
    paid: id > 9000 && id % 7 === 0 ? null : id % 2 === 0,
    rare: id === 11_111 ? odd : id > 10_000 && id % 3 === 0 ? undefined : `x${id}`,
  }));

async function saved(save: (to: string) => Promise<unknown>) {
  const to = path.join(folder, "out");
  fs.rmSync(to, { recursive: true, force: true });
  await save(to);
  return to;
}

const textOf = (to: string) =>
  fs.readFileSync(path.join(to, fs.readdirSync(to).find(name => name.startsWith("part"))!), "utf8").split("\n");

/** These errors are the engine's own, so their stacks have none of the user's code. */
const firstLine = (error: Error) => error.message.split("\n")[0];

describe.each([["ordinary"], ["é"], ["日本"], [7]])("with %j among the strings", odd => {
  test("text, CSV and JSON have the same bytes", async () => {
    const { value } = await check(async sc => [
      textOf(await saved(to => rows(sc, odd).saveAsJsonFile(to))),
      textOf(await saved(to => rows(sc, odd).saveAsCsvFile(to, { nullValue: "NA" }))),
      textOf(
        await saved(to =>
          rows(sc, odd)
            .map(row => `${row.id} ${row.rare}:${row.text}`)
            .saveAsTextFile(to),
        ),
      ),
    ]);
    expect(JSON.parse(value[0][11_111])).toMatchObject({ id: 6111, big: 11_111e9, rare: odd });
    expect(value[2][11_111]).toBe(`6111 ${odd}:#hash111/527.75`);
  });

  test("a SequenceFile has the same pairs, or the same error", async () => {
    const { value } = await check(async sc => {
      const pairs = rows(sc, odd).map(row => [row.rare ?? row.text, row.big]);
      return saved(to => pairs.saveAsSequenceFile(to, { valueType: "long" })).then(
        to => sc.sequenceFile(to).collect(),
        firstLine,
      );
    });
    if (odd === 7) expect(value).toContain("The key 7 is no Text");
    else expect(value[11_111]).toEqual([odd, 11_111e9]);
  });

  test("Parquet and DataFrames give the same rows, or the same error", async () => {
    const { value } = await check(async sc => [
      await saved(to => rows(sc, odd).saveAsParquetFile(to, { schema: SCHEMA })).then(
        to => sc.parquetFile(to).collect(),
        firstLine,
      ),
      await rows(sc, odd)
        .toDF(SCHEMA)
        .rdd.map(row => ({ ...row }))
        .collect()
        .catch(firstLine),
    ]);
    for (const outcome of value) {
      if (odd === 7) expect(outcome).toContain("The column rare cannot hold 7");
      else expect(outcome[11_111]).toMatchObject({ id: 6111, big: 11_111e9, text: "#hash111/527.75", rare: odd });
    }
  });
});

test("a Parquet column without a schema is widened by a late value", async () => {
  const { value } = await check(async sc => {
    const late = sc.range(0, ROWS, 1, 1).map(id => ({ n: id < 9000 ? id : id + 0.5 }));
    return sc.parquetFile(await saved(to => late.saveAsParquetFile(to))).collect();
  });
  expect(value.at(-1)).toEqual({ n: ROWS - 0.5 });
});

test("groups come in the same order, since DuckDB's chunks are cut in the same places", async () => {
  const { value } = await check(sc =>
    sc
      .range(0, ROWS, 1, 1)
      .flatMap(id =>
        id % 3 === 0
          ? []
          : [
              [`key ${(id * 7919) % 5000}`, id],
              [`key ${id % 11}`, 1],
            ],
      )
      .toDF("k STRING, v INT")
      .groupBy("k")
      .sum("v")
      .collect(),
  );
  expect(value).toHaveLength(5000);
});

test("a null in a NOT NULL column is refused", async () => {
  const { value } = await check(sc =>
    sc
      .range(0, ROWS, 1, 1)
      .map(id => ({ n: id === 9999 ? null : id }))
      .toDF("n INT NOT NULL")
      .collect()
      .catch(firstLine),
  );
  expect(value).toContain("The column n is NOT NULL");
});

test("joined strings reach a cache whole, whatever their pieces are", async () => {
  const { value } = await check(sc =>
    sc
      .range(0, ROWS, 1, 1)
      .map(id => `é${id}${id % 100 === 0 ? "日" : "-"}${-id / 2}`)
      .cache()
      .collect(),
  );
  expect(value.slice(9999, 10_001)).toEqual(["é9999--4999.5", "é10000日-5000"]);
});

test("a CSV file in which many fields have doubled quotes is read as it was written", async () => {
  const { value } = await check(async sc => {
    const notes = sc.range(0, 60_000, 1, 1).map(id => ({ id, note: [`"${id}"`, `a""b,${id}`, "plain", '"'][id % 4] }));
    const to = await saved(to => notes.saveAsCsvFile(to, { header: true }));
    return sc
      .csvFile(to, { header: true, schema: "id INT, note STRING" })
      .map(row => row.note)
      .collect();
  });
  expect(value.slice(-4)).toEqual(['"59996"', 'a""b,59997', "plain", '"']);
});

test("dialects and arrays are written alike", async () => {
  const { value } = await check(async sc => {
    const arrays = rows(sc, "\u0001").map(row => [row.text, row.paid, row.rare]);
    const options = { sep: "||", quote: "'", escape: "\\", lineSep: "\r\n", emptyValue: "(empty)" };
    return [
      textOf(await saved(to => arrays.saveAsCsvFile(to, options))),
      textOf(await saved(to => rows(sc, null).saveAsCsvFile(to, { columns: ["paid"] }))),
      textOf(await saved(to => rows(sc, null).saveAsCsvFile(to, { columns: ["absent", "text"] }))),
      textOf(
        await saved(to =>
          rows(sc, "\u0001")
            .map(({ rare }) => ({ rare }))
            .saveAsJsonFile(to),
        ),
      ),
    ];
  });
  expect(value[3].slice(11_111, 11_113)).toEqual(['{"rare":"\\u0001"}', "{}"]);
});

test("a function that fails while Parquet is being written leaves the slot able to write again", async () => {
  const { value } = await check(async sc => {
    const failing = sc.range(0, ROWS, 1, 1).map(id => {
      if (id === 12_345) throw new Error("no such order");
      return { id };
    });
    const failure = await saved(to => failing.saveAsParquetFile(to, { schema: "id INT" })).catch(firstLine);
    const first = await saved(to => rows(sc, "x").saveAsParquetFile(to, { schema: SCHEMA }));
    const copy = path.join(first, "..", "copy");
    await sc
      .parquetFile(first)
      .map(({ id, text }) => ({ id, text }))
      .saveAsParquetFile(copy, { schema: SCHEMA, mode: "overwrite" });
    return [
      failure,
      await sc
        .parquetFile(copy)
        .map(row => row.id)
        .collect(),
    ];
  });
  expect(value).toEqual([expect.stringContaining("no such order"), Array.from({ length: ROWS }, (_, id) => id - 5000)]);
});

test("an object file gives its rows back", async () => {
  const { value } = await check(async sc =>
    sc.objectFile(await saved(to => rows(sc, "日本").saveAsObjectFile(to))).collect(),
  );
  expect(value[11_111]).toMatchObject({ id: 6111, text: "#hash111/527.75", rare: "日本" });
});

test("rows that were held keep their order in a file that makes its writer wait", async () => {
  const { value } = await check(async sc => {
    const padding = "x".repeat(400);
    const lines = sc.range(0, ROWS, 1, 1).map(id => `${id === 12_000 ? "é" : ""}${padding}${id}`);
    const to = await saved(to => lines.saveAsTextFile(to, { compression: "gzip" }));
    return sc
      .textFile(to)
      .map(line => Number(line.replace(/\D+/, "")))
      .collect();
  });
  expect(value).toEqual(Array.from({ length: ROWS }, (_, id) => id));
});
