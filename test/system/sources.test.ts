import fs from "node:fs";
import v8 from "node:v8";
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { folderOf } from "../files/folder.ts";
import { describeSource } from "../support/table-source.ts";

const spark = await SparkSession.builder()
  .master("local[2]")
  .config("spark.sql.session.timeZone", "Europe/Paris")
  .getOrCreate();
afterAll(() => spark.stop());

const newTable = () => ({ path: `${folderOf()}/table` });
const describeFiles = (format, more = {}) =>
  describeSource(format, () => spark, { format, newTable, hasPartitionBy: true, ...more });

describeFiles("parquet");
describeFiles("avro");
describeFiles("delta");
describeFiles("json", { needsSchema: true });
describeFiles("csv", { needsSchema: true, lacks: ["empty", "binary", "array", "map", "struct"] });

/** A table is a list of the files that hold its rows. */
class Listed {
  name = "listed";

  partitions({ options }) {
    return fs.existsSync(options.path) ? JSON.parse(fs.readFileSync(options.path, "utf8")) : [];
  }

  async *read(file, { columns, filters }) {
    const meets = (row, filter) => {
      const value = row[filter.column];
      if (filter.filters) return filter.filters[filter.kind === "or" ? "some" : "every"](each => meets(row, each));
      if (filter.kind === "null") return (value === null) === filter.isNull;
      if (filter.kind === "in") return filter.values.includes(value);
      return filter.operator.includes(value < filter.value ? "<" : value > filter.value ? ">" : "=");
    };
    for (const row of v8.deserialize(fs.readFileSync(file))) {
      if (filters.every(each => meets(row, each))) yield Object.fromEntries(columns.map(name => [name, row[name]]));
    }
  }

  write(rows, { options }) {
    const file = `${options.path}-${crypto.randomUUID()}`;
    fs.writeFileSync(file, v8.serialize([...rows]));
    return file;
  }

  commit(files, save) {
    fs.writeFileSync(save.options.path, JSON.stringify([...(save.overwrite ? [] : this.partitions(save)), ...files]));
  }
}

spark.dataSource.register(new Listed());
describeSource("of a user", () => spark, {
  format: "listed",
  newTable,
  needsSchema: true,
  alwaysExists: true,
  lacks: ["microseconds"],
});

test("a user's source is told the columns, and the filters that JavaScript can apply exactly", async () => {
  const scans = [];
  spark.dataSource.register({
    name: "Spy",
    schema: () => "id bigint, at timestamp, price decimal(5,2), note string",
    partitions(scan) {
      scans.push(scan);
      return [];
    },
    read: () => [],
  });
  const condition =
    "id > 9007199254740993 AND price = 1.5 AND at >= '2027-01-01 01:00:00' AND at < '2027-01-02 00:00:00.000001'";
  expect(await spark.read.format("spy").option("depth", 2).load("here").where(condition).count()).toBe(0);
  expect(scans).toMatchObject([{ options: { path: "here", depth: 2 }, columns: ["id", "at", "price"] }]);
  const leaves = filter => filter.filters?.flatMap(leaves) ?? [[filter.column, filter.operator, filter.value]];
  expect(scans[0].filters.flatMap(leaves).sort()).toEqual([
    ["at", ">=", new Date("2027-01-01T00:00Z")],
    ["id", ">", 9007199254740993n],
    ["price", "=", 1.5],
  ]);
});

test("a user's source aborts when its commit fails, and mistakes in one are named", async () => {
  const calls = [];
  spark.dataSource.register({
    name: "sink",
    write: rows => [...rows].length,
    commit(counts) {
      calls.push(counts);
      throw new Error("no room");
    },
    abort: ({ overwrite }) => calls.push(overwrite),
  });
  await expect(spark.range(0, 3, 1, 2).write.format("sink").mode("append").save()).rejects.toThrow("no room");
  expect(calls).toEqual([[1, 2], false]);
  await expect(spark.read.format("sink").load().count()).rejects.toThrow(/written, but not read/);
  await expect(spark.read.format("listed").load("x").count()).rejects.toThrow(/no schema of its own/);
  expect(() => spark.dataSource.register({ name: "CSV", read: () => [] })).toThrow(/own formats/);
  expect(() => spark.dataSource.register(Listed)).toThrow(/an object or an instance/);
});
