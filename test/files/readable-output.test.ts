// What a save leaves can be read, or the save is refused.
import { SparkSession } from "hibana";
import { afterAll, describe, expect, test } from "vitest";
import { folderOf, namesIn } from "./folder.ts";

const spark = await SparkSession.builder().master("local[1]").create();
afterAll(() => spark.stop());
const sc = spark.sparkContext;

const newPath = () => `${folderOf()}/out`;
const frameOf = (...rows: object[]) => spark.createDataFrame(rows).coalesce(1);
const rowsOf = (text: string) =>
  text.split("\n").map(line => Object.fromEntries(line.split("|").map((cell, index) => [`_c${index}`, cell || null])));

test.each([
  ["a total", "a|1\nb|2\nc|3\nTotal|6", true],
  ["units", "kg|m\n1|2\n3|4", true],
  ["dashes", "---|---\na|b", true],
  ["a title", "Sales||\n1|2|3\n4|5|6", false],
  ["Excel's hint", "sep=:\na:b", false],
])("a saved CSV row that looks like %s is data", async (_, text, header) => {
  const [rows, byFrame, byRdd] = [rowsOf(text), newPath(), newPath()];
  await frameOf(...rows).write.csv(byFrame, { header });
  await sc.parallelize(rows, 1).saveAsCsvFile(byRdd, { header, compression: "gzip" });
  for (const path of [byFrame, byRdd]) {
    expect(await spark.read.csv(path, { header }).collect()).toEqual(rows);
    expect(await sc.csvFile(path, { header, inferSchema: true }).count()).toBe(rows.length);
  }
});

describe("partitionBy", () => {
  test("takes a column whose name begins with a dot, and any value that a name can hold", async () => {
    const rows = ["東".repeat(80), "it's\0", "\ufeff"].map((value, id) => ({ id, ".k": value }));
    const path = newPath();
    await frameOf(...rows)
      .write.partitionBy(".k")
      .parquet(path);
    expect(await spark.read.parquet(path).orderBy("id").collect()).toEqual(rows);
  });

  test("refuses a longer value, and a column that is named twice", async () => {
    const frame = frameOf({ id: 1, k: "東".repeat(90) });
    await expect(frame.write.partitionBy("k").csv(newPath())).rejects.toThrow(/column k .* longer than 255 bytes/);
    await expect(frame.write.partitionBy("k", "K").csv(newPath())).rejects.toThrow(/names `K` twice/);
  });
});

describe("an addition to a folder", () => {
  async function expectRefusal(path: string, saving: () => Promise<void>, message: RegExp) {
    const before = namesIn(path);
    await expect(saving()).rejects.toThrow(message);
    expect(namesIn(path)).toEqual(before);
  }

  test.each([
    ["parquet", "csv"],
    ["parquet", "text"],
    ["json", "parquet"],
    ["csv", "json"],
  ])("of %s is refused in %s", async (first, second) => {
    const [path, frame] = [newPath(), frameOf({ a: "x" })];
    await frame.write.format(first).save(path);
    const append = () => frame.write.mode("append").format(second).save(path);
    await expectRefusal(path, append, new RegExp(`holds ${first} files, so adding ${second} files`));
  });

  test("of CSV must have its header", async () => {
    const path = newPath();
    await frameOf({ a: "1", b: "2" }).write.csv(path, { header: true });
    const appenders = [
      (row, options) => frameOf(row).write.mode("append").csv(path, options),
      (row, options) => sc.parallelize([row], 1).saveAsCsvFile(path, { ...options, mode: "append" }),
    ];
    for (const append of appenders) {
      await expectRefusal(path, () => append({ b: "2", a: "1" }, { header: true }), /\(a, b\).*header \(b, a\)/);
      await expectRefusal(path, () => append({ a: "1", b: "2" }, { header: true, sep: ";" }), /separator/);
      await expectRefusal(path, () => append({ a: "1", b: "2" }, { header: false }), /with no header/);
      await append({ a: "1", b: "2" }, { header: true, lineSep: "\r\n" });
    }
    expect(await sc.csvFile(path, { header: true }).collect()).toEqual(Array(3).fill({ a: "1", b: "2" }));
  });

  test("by a dynamic overwrite must fit its types", async () => {
    const path = newPath();
    await frameOf({ v: 1, k: 1 }, { v: 2, k: 2 }).write.partitionBy("k").parquet(path);
    const overwrite = v => () =>
      frameOf({ v, k: 2 })
        .write.mode("overwrite")
        .partitionBy("k")
        .parquet(path, { partitionOverwriteMode: "dynamic" });
    await expectRefusal(path, overwrite("x"), /column v is bigint in .* unreadable/);
    await expectRefusal(path, overwrite(9.5), /column v is bigint in .* unreadable/);
  });
});
