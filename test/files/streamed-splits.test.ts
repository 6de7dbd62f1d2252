// A DataFrame over text reads its files as the query asks for rows. Compressed ones are read ahead, since they wait.
import zlib from "node:zlib";
import { SparkSession } from "hibana";
import { afterAll, describe, expect, test } from "vitest";
import { fileOf, folderOf } from "./folder.ts";

const spark = await SparkSession.builder().master("local[1]").config("spark.sql.session.timeZone", "UTC").create();
afterAll(() => spark.stop());

const ROWS = 50_000;
const lines = Array.from({ length: ROWS }, (_, id) => `{"id":${id},"in":{"tags":["t${id % 3}"]}}\n`).join("");
const schema = "id long, in struct<tags: array<string>>";

describe.each([
  ["a.json", text => text],
  ["a.json.gz", text => zlib.gzipSync(text)],
])("%s", (name, encode) => {
  const whole = spark.read.json(fileOf(name, encode(lines)), { schema });

  test("a limit stops before a bad last line, which a full read names", async () => {
    const frame = spark.read.json(fileOf(name, encode(`${lines}{"id":\n`)), { schema });
    expect(await frame.select("id").take(2)).toEqual([{ id: 0 }, { id: 1 }]);
    await expect(frame.count()).rejects.toThrow(`Line ${ROWS + 1} of`);
  });

  test("a filter sees each row once, and nothing else", async () => {
    const checked = whole.where("CASE WHEN id IS NULL THEN raise_error('no row') IS NULL ELSE true END");
    expect(await checked.selectExpr("count(*) n", "sum(id) s", "count(`in`.tags[0]) t").collect()).toEqual([
      { n: ROWS, s: (ROWS * (ROWS - 1)) / 2, t: ROWS },
    ]);
  });

  test("it can be written out", async () => {
    const path = `${folderOf()}/out`;
    await whole.write.parquet(path);
    expect(await spark.read.parquet(path).count()).toBe(ROWS);
  });

  test("it can be joined to itself", async () => {
    whole.createOrReplaceTempView("rows");
    expect(await spark.sql("SELECT a.id FROM rows a JOIN rows b ON a.id = b.id + 1").count()).toBe(ROWS - 1);
  });
});
