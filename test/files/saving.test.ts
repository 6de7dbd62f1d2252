import fs from "node:fs";
import { SparkSession, TaskContext } from "hibana";
import { describe, expect, test } from "vitest";
import { localContext } from "../api/session.ts";
import { fileOf, folderOf, namesIn } from "./folder.ts";

const sc = await localContext();
const freshPath = () => `${folderOf()}/out`;

describe("a save", () => {
  test("publishes one attempt at each partition, though others wrote half a part", async () => {
    const folder = folderOf();
    await sc
      .range(0, 200_000, 1, 2)
      .map(n => {
        if (n === 90_000 && TaskContext.get().attemptNumber === 0) throw new Error("a passing fault");
        if (n === 190_000 && TaskContext.get().attemptNumber === 0) process.kill(process.pid, "SIGKILL");
        return n;
      })
      .saveAsTextFile(`${folder}/out`);
    expect(namesIn(folder)).toEqual(["out", "out/_SUCCESS", "out/part-00000", "out/part-00001"]);
    expect(await sc.textFile(`${folder}/out`).map(Number).stats()).toMatchObject({
      count: 200_000,
      sum: 19_999_900_000,
    });
  });

  test.each(["overwrite", "append"] as const)(
    "that fails in the mode %s leaves the old output as it was",
    async mode => {
      const folder = folderOf({ "out/part-00000": "old\n" });
      const failing = sc.parallelize([1, 2], 2).map(n => (n === 2 ? JSON.parse("{") : n));
      await expect(failing.saveAsTextFile(`${folder}/out`, { mode })).rejects.toThrow(/JSON/);
      expect(namesIn(folder)).toEqual(["out", "out/part-00000"]);
    },
  );

  test("can overwrite what it reads, after which the earlier source is refused", async () => {
    const folder = folderOf({ "out/part-00000": "a\n", "out/part-00007": "b\n" });
    const lines = sc.textFile(`${folder}/out`);
    await lines
      .map(line => line.toUpperCase())
      .coalesce(1)
      .saveAsTextFile(`${folder}/out`, { mode: "overwrite" });
    expect(namesIn(folder)).toEqual(["out", "out/_SUCCESS", "out/part-00000"]);
    expect(await sc.textFile(`${folder}/out`).collect()).toEqual(["A", "B"]);
    await expect(lines.collect()).rejects.toThrow(/was changed or removed after this program listed it/);
  });

  test("appends, or ignores an existing output, on request", async () => {
    const path = freshPath();
    for (const [word, mode] of [
      ["a", "append"],
      ["b", "append"],
      ["c", "ignore"],
    ] as const) {
      await sc.parallelize([word], 1).saveAsTextFile(path, { mode });
    }
    expect((await sc.textFile(path).collect()).sort()).toEqual(["a", "b"]);
  });

  test.each([
    ["saveAsTextFile", ["\ud83d"], /half of a surrogate pair/],
    ["saveAsCsvFile", [["\ud83d"]], /half of a surrogate pair/],
    ["saveAsCsvFile", [1], /needs objects or arrays/],
    ["saveAsCsvFile", [{ a: 1 }, { a: 1, b: 2 }], /has a field that the first row of its partition lacks/],
    ["saveAsParquetFile", [{ a: 1 }, { a: "one" }], /column a/],
    ["saveAsParquetFile", [{ a: "a long text that ends in \ud83d" }], /half of a surrogate pair/],
    [
      "saveAsSequenceFile",
      [
        ["a", 1],
        ["b", "two"],
      ],
      /'two' is no DoubleWritable/,
    ],
  ])("by %s refuses %j, and leaves nothing", async (method, records, message) => {
    const folder = folderOf();
    await expect(sc.parallelize(records, 1)[method](`${folder}/out`)).rejects.toThrow(message);
    expect(namesIn(folder)).toEqual([]);
  });
});

test("Parquet parts all get the columns that the whole output needs", async () => {
  const path = freshPath();
  const late = n => (n === 5000 ? { id: n, share: 0.5, tags: ["late"] } : { id: n, share: 1 });
  await sc.range(0, 6000, 1, 2).map(late).saveAsParquetFile(path);
  const rows = await sc.parquetFile(path).collect();
  expect([rows.length, rows[0], rows[4999], rows[5000]]).toEqual([
    6000,
    { id: 0, share: 1, tags: null },
    { id: 4999, share: 1, tags: null },
    late(5000),
  ]);
});

test("a row that its maker goes on changing is saved as it was", async () => {
  const path = freshPath();
  const rows = sc.range(0, 3, 1, 1).mapPartitions(function* (numbers) {
    const row = { seen: [] };
    for (const n of numbers) {
      row.seen.push(n);
      yield row;
    }
  });
  await rows.saveAsParquetFile(path);
  expect(
    await sc
      .parquetFile(path)
      .map(row => row.seen.length)
      .collect(),
  ).toEqual([1, 2, 3]);
});

describe("a source", () => {
  test("packs thousands of small files into a few tasks, in order", async () => {
    const names = Array.from({ length: 2000 }, (_, i) => `${i}`.padStart(4, "0"));
    const lines = sc.textFile(folderOf(Object.fromEntries(names.map(name => [name, name]))));
    expect(await lines.getNumPartitions()).toBeLessThanOrEqual(5);
    expect(await lines.collect()).toEqual(names);
  });

  test("takes columns from folders named column=value", async () => {
    const folder = folderOf({
      "year=2026/city=A%2FB/a.json": '{"n":1}',
      "year=2027/city=__HIVE_DEFAULT_PARTITION__/a.json": '{"n":2}',
    });
    expect(await sc.jsonFile(folder).collect()).toEqual([
      { n: 1, year: 2026, city: "A/B" },
      { n: 2, year: 2027, city: null },
    ]);
  });

  test("passes over no folder in silence", async () => {
    const folder = folderOf({ a: "a", "old/b": "b" });
    await expect(sc.textFile(folder).count()).rejects.toThrow(/holds the folder old.*recursiveFileLookup/);
    expect(await sc.textFile(folder, { recursiveFileLookup: true }).collect()).toEqual(["a", "b"]);
  });

  test("reads a file whose name looks like a pattern", async () => {
    expect(await sc.textFile(fileOf("a, b [1] {x}.txt", "found")).collect()).toEqual(["found"]);
  });

  test("fails if its file changes during the job", async () => {
    const file = fileOf("in.txt", "line\n".repeat(100_000));
    const changing = sc.textFile(file, 1).map(() => fs.appendFileSync(file, "more\n"));
    await expect(changing.count()).rejects.toThrow(`${file} was changed or removed`);
  });

  test.each([
    ["textFile", () => "ftp://name/data", /scheme ftp:\/\/ is not supported/],
    ["textFile", () => "~/data.txt", /Only a shell expands the ~/],
    ["textFile", () => "s3:/lake/data", /needs two slashes/],
    ["parquetFile", () => fileOf("in.parquet", "id,name\n1,a\n"), /in\.parquet is not a Parquet file/],
    ["sequenceFile", () => fileOf("in.seq", "id,name\n1,a\n"), /in\.seq is not a SequenceFile/],
    ["objectFile", () => fileOf("in.obj", "id,name\n1,a\n"), /in\.obj is not an object file/],
    ["objectFile", () => fileOf("in.obj", "hibanaOF\x02\0\0\0\0\0\0\0"), /later version of hibana/],
  ])("%s names what it cannot read (%#)", (method, path, message) =>
    expect(sc[method](path(), 1).count()).rejects.toThrow(message),
  );
});

test("an object file gives a later application every kind of record", async () => {
  const pointClass = () =>
    class Point {
      x = 3;
      get twice() {
        return 2 * this.x;
      }
    };
  const values = [
    null,
    undefined,
    -0,
    2n ** 70n,
    "\ud800",
    new Date(5),
    /a/gi,
    new Map([[1, new Set([2])]]),
    Buffer.of(1),
    Float32Array.of(0.5),
    new RangeError("far"),
  ];
  const [Earlier, Later, path] = [pointClass(), pointClass(), freshPath()];
  await sc.parallelize([new Earlier(), ...values], 2).saveAsObjectFile(path, { compression: "gzip" });

  await using later = await SparkSession.builder().master("local[1]").create();
  await expect(later.sparkContext.objectFile(path).collect()).rejects.toThrow(/Point.*classes/s);
  const [point, ...rest] = await later.sparkContext.objectFile(path, { classes: [Later] }).collect();
  expect([point instanceof Later, point.twice]).toEqual([true, 6]);
  expect(rest).toEqual(values);
});
