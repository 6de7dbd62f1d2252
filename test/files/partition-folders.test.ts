import { SparkSession } from "hibana";
import { afterAll, describe, expect, onTestFinished, test, vi } from "vitest";
import { folderOf, namesIn } from "./folder.ts";

const MODE = "spark.sql.sources.partitionOverwriteMode";
const spark = await SparkSession.builder()
  .master("local[2]")
  .config("spark.sql.session.timeZone", "Europe/Paris")
  .getOrCreate();
afterAll(() => spark.stop());
const sc = spark.sparkContext;

const freshPath = () => `${folderOf()}/out`;
const rowsOf = async frame => (await frame.collect()).map(Object.values);
const sales = (...rows) => spark.createDataFrame(rows, "n STRING, y INT, day STRING");

describe("a dynamic overwrite", () => {
  const table = () =>
    folderOf({ "y=1/day=mon/a.csv": "old\n", "y=1/day=tue/a.csv": "old\n", "y=2/day=tue/a.csv": "old\n" });
  const overwrite = (path, frame, options = {}) =>
    frame.write.mode("overwrite").partitionBy("y", "day").csv(path, options);
  const values = async path => (await sc.csvFile(path).collect()).map(row => `${row.y} ${row.day} ${row._c0}`);

  test.each([
    ["an option", async () => ({ PartitionOverwriteMode: "DYNAMIC" })],
    ["conf.set", async () => spark.conf.set(MODE, "dynamic")],
    ["SET", async () => void spark.sql(`SET ${MODE} = dynamic`)],
    ["a second builder", async () => void (await SparkSession.builder().config(MODE, "dynamic").getOrCreate())],
  ])("by %s replaces only the partitions that it writes", async (_, choose) => {
    onTestFinished(() => spark.conf.set(MODE, "static"));
    const path = table();
    await overwrite(path, sales(["new", 1, "tue"], ["new", 3, null]), await choose());
    expect(await values(path)).toEqual(["1 mon old", "1 tue new", "2 tue old", "3 null new"]);
  });

  test("of no rows removes nothing, and the option wins over the setting", async () => {
    onTestFinished(() => spark.conf.set(MODE, "static"));
    spark.conf.set(MODE, "dynamic");
    const path = table();
    await overwrite(path, sales());
    expect(await values(path)).toHaveLength(3);
    await overwrite(path, sales(["new", 1, "tue"]), { partitionOverwriteMode: "static" });
    expect(await values(path)).toEqual(["1 tue new"]);
  });

  test("may read its own table, but not partition it in another way", async () => {
    const [path, dynamic] = [table(), { partitionOverwriteMode: "dynamic" }];
    await overwrite(path, spark.read.csv(path).filter("y = 2").selectExpr("upper(_c0)", "y", "day"), dynamic);
    const byYear = sales(["new", 1, "tue"]).write.mode("overwrite").partitionBy("y");
    await expect(byYear.csv(path, dynamic)).rejects.toThrow(/is partitioned by y, day/);
    expect(await values(path)).toEqual(["1 mon old", "1 tue old", "2 tue OLD"]);
  });
});

test("a running session refuses a setting that would change a result, however it is given", async () => {
  const refusal = /spark.sql.ansi.enabled can only be true/;
  expect(() => spark.conf.set("spark.sql.ansi.enabled", false)).toThrow(refusal);
  expect(() => spark.sql("SET spark.sql.ansi.enabled = false")).toThrow(refusal);
  await expect(SparkSession.builder().config("spark.sql.ansi.enabled", false).getOrCreate()).rejects.toThrow(refusal);
  expect(spark.conf.get("spark.sql.ansi.enabled")).toBe("true");
});

describe("a folder's column", () => {
  test("has the schema's type, or an error names the folder", async () => {
    const path = folderOf({ "v=01.1/a.csv": "1\n", "v=1.10/a.csv": "2\n" });
    expect(await sc.csvFile(path, { schema: "n INT, v STRING" }).collect()).toEqual([
      { n: 1, v: "01.1" },
      { n: 2, v: "1.10" },
    ]);
    await expect(spark.read.schema("n INT, v INT").csv(path).collect()).rejects.toThrow(
      /v=01.1\/a.csv .* which is no int/,
    );
  });

  test("may differ in case, and takes the place of the file's own", async () => {
    const path = folderOf({ "Year=1/a.csv": "a,year,b\nx,9,y\n", "year=2/a.csv": "a,year,b\nz,9,w\n" });
    const expected = [
      ["x", "y", 1],
      ["z", "w", 2],
    ];
    expect(await rowsOf(spark.read.csv(path, { header: true }))).toEqual(expected);
    expect(await rowsOf(spark.read.csv(path, { header: true, schema: "a STRING, year INT, b STRING" }))).toEqual(
      expected,
    );
  });

  test.each(["csv", "json", "parquet", "text"])(
    "of timestamps in %s is local, and loses nothing when clocks go back",
    async format => {
      const path = freshPath();
      const micros = [1705316400000000, 1705316400123456, 1729989000000000, 1729992600000000];
      const times = spark
        .createDataFrame(
          micros.map(time => [time]),
          "t LONG",
        )
        .selectExpr("'x' AS value", "timestamp_micros(t) AS h");
      await times.write.partitionBy("h").format(format).save(path);
      expect(
        namesIn(path)
          .filter(name => /^h=[^/]*$/.test(name))
          .map(decodeURIComponent),
      ).toEqual([
        "h=2024-01-15 12:00:00",
        "h=2024-01-15 12:00:00.123456",
        "h=2024-10-27 02:30:00",
        "h=2024-10-27T01:30:00.000Z",
      ]);
      const read = spark.read.format(format).load(path);
      expect((await rowsOf(read.selectExpr("unix_micros(h) AS t").orderBy("t"))).flat()).toEqual(micros);
      expect(await read.filter("h = timestamp_micros(1729989000000000)").count()).toBe(1);
    },
  );

  test("is added to whole texts too, and is found from basePath", async () => {
    const path = folderOf({ "y=1/d=a/1.txt": "p\nq", "y=1/d=a/2.log": "other", "y=2/d=b/1.txt": "r" });
    const options = { basePath: path, pathGlobFilter: "*.txt", wholetext: true };
    expect(await rowsOf(spark.read.text(`${path}/y=1`, options))).toEqual([["p\nq", 1, "a"]]);
    expect(await rowsOf(spark.read.text(`${path}/*/d=b/1.txt`, options).select("y"))).toEqual([[2]]);
    await expect(spark.read.text(path, { basePath: `${path}/y=1` }).count()).rejects.toThrow(/not within the basePath/);
  });
});

test("a schema for text has one string, beside the columns of folders", async () => {
  const path = folderOf({ "y=1/1.txt": "7" });
  expect(await spark.read.schema("line STRING, y STRING").text(path).collect()).toEqual([{ line: "7", y: "1" }]);
  for (const schema of ["n INT", "a STRING, b STRING"])
    await expect(spark.read.schema(schema).text(path).collect()).rejects.toThrow("one STRING column");
});

test("maxRecordsPerFile cuts each folder's rows into files, in order", async () => {
  const [plain, folders, empty] = [freshPath(), freshPath(), freshPath()];
  const ids = spark.range(0, 23, 1, 1).selectExpr("id", "if(id % 2 = 0, 'US', 'other') AS c");
  const linesByFile = async path =>
    (await sc.wholeTextFiles(path, { recursiveFileLookup: true }).values().collect()).map(text =>
      text.trim().split("\n").join(),
    );
  await ids.select("id").write.option("maxRecordsPerFile", "2").csv(plain);
  expect(await linesByFile(plain)).toEqual([...Array.from({ length: 11 }, (_, i) => `${2 * i},${2 * i + 1}`), "22"]);
  await ids.write.partitionBy("c").csv(folders, { maxRecordsPerFile: 8 });
  expect(await linesByFile(folders)).toEqual(["0,2,4,6,8,10,12,14", "16,18,20,22", "1,3,5,7,9,11,13,15", "17,19,21"]);
  await ids.filter("id < 0").write.parquet(empty, { maxRecordsPerFile: 8 });
  expect(await spark.read.parquet(empty).count()).toBe(0);
});

test("a driver on the cluster cannot save into the folder that is deleted with it", async () => {
  const folder = folderOf();
  vi.stubEnv("HIBANA_UNPACKED_ROOT", `${folder}/files`);
  onTestFinished(() => void vi.unstubAllEnvs());
  await expect(sc.range(3).saveAsTextFile(`${folder}/files/out`)).rejects.toThrow(/would be deleted when it ends/);
  expect(namesIn(folder)).toEqual([]);
});
