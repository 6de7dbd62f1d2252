import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { folderOf } from "./folder.ts";

const spark = await SparkSession.builder()
  .master("local[1]")
  .config("spark.sql.session.timeZone", "Europe/Paris")
  .config("spark.sql.sources.partitionOverwriteMode", "dynamic")
  .getOrCreate();
afterAll(() => spark.stop());

const tableOf = (replaced, kept) =>
  folderOf(
    Object.fromEntries([
      ...replaced.map(folder => [`${folder}/a.txt`, "old\n"]),
      ...kept.map(folder => [`${folder}/a.txt`, "kept\n"]),
    ]),
  );
const write = (path, keys, mode = "overwrite") => {
  const frame = spark.sql(`SELECT 'new' AS value, ${keys}`);
  const names = [...keys.matchAll(/ AS ([kj])\b/g)].map(match => match[1]);
  return frame.write.mode(mode).partitionBy(names).text(path);
};
const linesOf = async path => (await spark.sparkContext.textFile(path, { recursiveFileLookup: true }).collect()).sort();

test.each([
  [
    "TIMESTAMP '2027-01-02 13:00:00' AS k",
    ["k=2027-01-02T12%3A00%3A00.000Z", "k=2027-01-02 13%3A00%3A00", "k=2027-01-02%2013%3a00%3a00.0"],
    ["k=2027-01-02T13%3A00%3A00.000Z", "k=2027-01-02T12%3A00%3A00.000001Z"],
  ],
  // The clocks go back, so the second 02:30 is another partition.
  ["TIMESTAMP '2027-10-31 00:30:00Z' AS k", ["k=2027-10-31T00%3A30%3A00.000Z"], ["k=2027-10-31T01%3A30%3A00.000Z"]],
  // The clocks go forward, which a time with no zone knows nothing of.
  ["TIMESTAMP_NTZ '2027-03-28 02:30:00' AS k", ["k=2027-03-28T02%3A30%3A00.000"], ["k=2027-03-28T03%3A30%3A00.000"]],
  ["DATE '2027-01-02' AS k", ["k=2027-1-2"], ["k=2027-01-02 10%3A00%3A00", "k=2027"]],
  ["1 AS k", ["k=01", "k=1.0", "K=%31"], ["k=10", "k=-1", "k=0.1", "k=one", "k=__HIVE_DEFAULT_PARTITION__"]],
  ["0 AS k", ["k=00"], ["k=", "k=false"]],
  ["1.3 AS k", ["k=1.30"], ["k=1.25", "k=13"]],
  ["1e10 AS k", ["k=10000000000", "k=1e+10"], ["k=1e9"]],
  ["9007199254740993 AS k", ["k=09007199254740993"], ["k=9007199254740992"]],
  ["true AS k", ["k=T%52UE"], ["k=false"]],
  ["CAST(NULL AS INT) AS k", ["k=", "k=__HIVE_DEFAULT_PARTITION__"], ["k=0"]],
  ["1 AS k, 2 AS j", ["k=01/j=02", "k=1/j=002", "k=001/j=2"], ["k=01/j=03", "k=02/j=02"]],
  ["'a b' AS k", ["k=a b", "k=a%20b"], ["k=a+b"]],
  ["'1' AS k", ["k=1"], ["k=01"]],
  ["'1' AS k", [], ["k=01", "k=one"]],
])("a dynamic overwrite of %s replaces %j and keeps %j", async (keys, replaced, kept) => {
  const path = tableOf(replaced, kept);
  await write(path, keys);
  expect(await linesOf(path)).toEqual([...kept.map(() => "kept"), "new"]);
});

test("a string that a reader would take for another folder's value is refused, and can be appended", async () => {
  const path = tableOf([], ["k=01"]);
  await expect(write(path, "'1' AS k")).rejects.toThrow(/has the partition k=01, .* string k=1, .*Nothing was saved/);
  await write(path, "'1' AS k", "append");
  expect(await linesOf(path)).toEqual(["kept", "new"]);
});
