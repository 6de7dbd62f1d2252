import fs from "node:fs";
import { crc32 } from "node:zlib";
import { DeltaConflictError, functions as F } from "hibana";
import { describe, expect, test } from "vitest";
import { frame, partitioned, ROWS, rowsOf, spark, Table } from "./tables.ts";

describe("writing", () => {
  test("a first commit has what the protocol asks for", async () => {
    const table = await Table.of(
      spark.sql(`SELECT 9007199254740993 AS n, 'a b/%#' AS p, 1.10 AS d, repeat('x', 40) AS s, DATE '2027-01-02' AS day,
        TIMESTAMP '2027-01-02 03:04:05.678912Z' AS t, double('NaN') AS f, named_struct('x', 1) AS o, array(1) AS l`),
      { partitionBy: "P" },
    );
    expect(table.actions("protocol")).toEqual([{ minReaderVersion: 1, minWriterVersion: 2 }]);
    expect(table.actions("metaData")).toMatchObject([{ partitionColumns: ["p"], configuration: {} }]);
    const [add] = table.actions("add");
    expect(add.path).toMatch(/^p=a%20b%252F%2525%2523\/part-00000-/);
    expect(add.partitionValues).toEqual({ p: "a b/%#" });
    const bounds = s =>
      `{"n":9007199254740993,"d":1.10,"s":"${s}","day":"2027-01-02","t":"2027-01-02T03:04:05.678Z","o":{"x":1}}`;
    const cut = "x".repeat(32);
    expect(add.stats).toBe(
      `{"numRecords":1,"minValues":${bounds(cut)},"maxValues":${bounds(`${cut}\u{10FFFF}`)},` +
        `"nullCount":{"n":0,"d":0,"s":0,"day":0,"t":0,"f":0,"o":{"x":0},"l":0}}`,
    );
    const all =
      "n = 9007199254740993 AND p = 'a b/%#' AND d >= 1.1 AND s = repeat('x', 40) AND f > 5 AND t > '2027-01-02 03:04:05.6789Z'";
    expect(await table.sql(`SELECT count(*) FROM $ WHERE ${all}`)).toEqual([[1]]);
  });

  test("modes append, overwrite, or replace a part, and old versions stay", async () => {
    const table = await partitioned();
    const early = table.read().cache();
    expect(await rowsOf(early)).toEqual(ROWS);
    await expect(table.write(frame(ROWS))).rejects.toThrow("already a Delta table");
    await table.write(frame(ROWS), { mode: "ignore" });
    await table.append(frame([[2, 5]], "P int, id int"));
    await table.write(
      frame([
        [6, "f", 1],
        [7, "g", null],
      ]),
      { mode: "overwrite", partitionOverwriteMode: "dynamic" },
    );
    await table.write(frame([[3, "C", 2]]), { mode: "overwrite", replaceWhere: "id < 5" });
    expect(await rowsOf(early)).toEqual([
      [3, "C", 2],
      [5, null, 2],
      [6, "f", 1],
      [7, "g", null],
    ]);
    await expect(table.write(frame(ROWS), { mode: "overwrite", replaceWhere: "p = 1" })).rejects.toThrow(
      "outside replaceWhere",
    );
    await table.write(frame([["x"]], "only string"), { mode: "overwrite", overwriteSchema: true });
    expect([table.version, await table.rows()]).toEqual([4, [["x"]]]);
    await expect(early.count()).rejects.toThrow("has changed since");
    expect(await table.rows({ versionAsOf: 0 })).toEqual(ROWS);
    expect(await table.sql("SELECT count(*) FROM $ VERSION AS OF 1")).toEqual([[5]]);
    const [[time]] = await rowsOf(table.api.history().where("version = 1").select("timestamp"));
    expect(await table.read({ timestampAsOf: time }).count()).toBe(5);
    await expect(table.rows({ versionAsOf: 9 })).rejects.toThrow("Choose one from 0 to 4");
    await expect(table.sql("SELECT * FROM $ TIMESTAMP AS OF '2001-01-01'")).rejects.toThrow("outside the history");
  });

  test("rows that do not fit change nothing, and mergeSchema adds columns at any depth", async () => {
    const table = await Table.of(spark.sql("SELECT 1 AS id, array(named_struct('a', 1)) AS items"));
    const files = table.dataFiles();
    const wider = spark.sql("SELECT array(named_struct('b', 'x', 'a', 2)) AS items, 2L AS id, true AS fresh");
    await expect(table.append(wider)).rejects.toThrow(/no column `fresh`.*mergeSchema/);
    await expect(table.append(wider.drop("fresh"))).rejects.toThrow("no column `items.b`");
    await expect(table.append(spark.sql("SELECT '1' AS id"))).rejects.toThrow("is int in the Delta table, but string");
    await expect(table.append(spark.sql("SELECT 3000000000 AS id"))).rejects.toThrow("cannot hold 3000000000");
    await table.sql("ALTER TABLE $ ADD CONSTRAINT positive CHECK (id > 0)");
    await expect(table.sql("ALTER TABLE $ ADD CONSTRAINT large CHECK (id > 9)")).rejects.toThrow("for 1 of");
    await expect(table.api.update({ id: -1 })).rejects.toThrow("CHECK constraint positive");
    expect([table.version, table.dataFiles()]).toEqual([1, files]);
    await table.append(wider, { mergeSchema: true });
    expect(await table.rows()).toEqual([
      [1, [{ a: 1, b: null }], null],
      [2, [{ a: 2, b: "x" }], true],
    ]);
  });

  test("a batch is written once, and a checkpoint stands for the commits before it", async () => {
    const table = await partitioned({ "delta.checkpointInterval": 2 });
    const batch = (target, txnVersion) =>
      target.append(frame([[txnVersion, "t", 3]]), { txnAppId: "nightly", txnVersion });
    for (const version of [7, 7, 6]) await batch(table, version);
    await table.api.delete("p = 1");
    const copy = table.copy();
    for (const version of [0, 1, 2]) fs.rmSync(copy.logFile(version));
    await batch(copy, 7);
    expect([copy.version, await copy.rows()]).toEqual([2, [ROWS[2], ROWS[3], [7, "t", 3]]]);
    const counts = ["add", "remove", "txn", "metaData", "protocol"].map(kind => `count(${kind}) AS ${kind}`);
    expect(await rowsOf(spark.read.parquet(copy.logFile(2, "checkpoint.parquet")).selectExpr(counts))).toEqual([
      [3, 1, 1, 1, 1],
    ]);
    const damaged = table.copy();
    fs.writeFileSync(damaged.logFile(2, "checkpoint.parquet"), "PAR1");
    expect(await damaged.rows()).toEqual(await copy.rows());
  });

  test("mapped columns, and times as partitions, go there and back", async () => {
    const rows =
      spark.sql(`SELECT map('k', array(named_struct('x y', id))) AS \`a b\`, TIMESTAMP_NTZ '2027-01-01 01:02:03.4' AS n,
      timestamp_seconds(1825565400 + id * 3600) AS t FROM range(2)`);
    await expect(Table.of(rows)).rejects.toThrow("delta.columnMapping.mode");
    for (const mode of ["name", "id"]) {
      const table = await Table.of(rows, { "delta.columnMapping.mode": mode, partitionBy: ["n", "t"] });
      expect(await table.read().orderBy("t").collect()).toEqual(await rows.collect());
      expect(table.actions("protocol")[0].readerFeatures).toEqual(["columnMapping", "timestampNtz"]);
      expect(Object.values(table.actions("add")[0].partitionValues)).toEqual([
        "2027-01-01 01:02:03.4",
        expect.stringMatching(/Z$/),
      ]);
    }
  });
});

describe("reading", () => {
  test("files are skipped by their partitions and statistics", async () => {
    const table = await partitioned();
    const conditions = {
      "p = 1": 1,
      "p IS NULL": 1,
      "p % 2 = 0": 1,
      "id > 2": 2,
      "id IN (1, 4)": 2,
      "v = 'z'": 0,
      "v IS NULL": 0,
      "id = 3 OR p = 1": 2,
    };
    for (const [condition, files] of Object.entries(conditions))
      expect([condition, await table.filesRead(condition)]).toEqual([condition, files]);
  });

  test("a string that begins with a byte order mark is within its file's bounds", async () => {
    const table = await Table.of([[1, "\ufeffid", 1]]);
    expect(await table.read().where(F.col("v").eq("\ufeffid")).count()).toBe(1);
  });

  test("a deletion vector hides rows in lists, bitmaps and runs, and a rewrite keeps them out", async () => {
    const table = await Table.of(spark.range(200_000));
    const shorts = (...values) => Buffer.from(new Uint16Array(values).buffer);
    const words = (...values) => Buffer.from(new Uint32Array(values).buffer);
    const groups = [shorts(5, 9), Buffer.alloc(8192, 0x55), shorts(1, 10, 99)];
    const bitmap = Buffer.concat([
      words(1681511377, 1, 0, 0),
      shorts(12347, 2),
      Buffer.of(4),
      shorts(0, 1, 1, 32767, 2, 99),
      ...groups,
    ]);
    const bytes = Buffer.concat([Buffer.of(1), words(bitmap.length).reverse(), bitmap, words(crc32(bitmap)).reverse()]);
    fs.writeFileSync(`${table.path}/deletion_vector_00000000-0000-0000-0000-000000000001.bin`, bytes);
    const deletionVector = {
      storageType: "u",
      pathOrInlineDv: `${"0".repeat(19)}1`,
      offset: 1,
      sizeInBytes: bitmap.length,
      cardinality: 32_870,
    };
    const [[add], features] = [table.actions("add"), ["deletionVectors"]];
    table.commit(
      { protocol: { minReaderVersion: 3, minWriterVersion: 7, readerFeatures: features, writerFeatures: features } },
      { remove: { path: add.path, dataChange: true } },
      { add: { ...add, deletionVector } },
    );
    const gone = "id IN (5, 9) OR id BETWEEN 65536 AND 131071 AND id % 2 = 0 OR id BETWEEN 131082 AND 131181";
    const census = () => table.sql(`SELECT count(*), count_if(${gone}) FROM $`);
    expect(await census()).toEqual([[167_130, 0]]);
    await table.api.delete("id = 0");
    expect([await census(), table.actions("remove")[0].deletionVector]).toEqual([[[167_129, 0]], deletionVector]);
  });

  test("a feature that hibana lacks, or a damaged log, is refused by name", async () => {
    const table = await Table.of(ROWS);
    table.commit({ protocol: { minReaderVersion: 1, minWriterVersion: 7, writerFeatures: ["rowTracking"] } });
    expect(await table.rows()).toEqual(ROWS);
    await expect(table.append(frame(ROWS))).rejects.toThrow("the table feature rowTracking");
    await expect(table.api.vacuum()).rejects.toThrow("the table feature rowTracking");
    table.commit({
      protocol: { minReaderVersion: 3, minWriterVersion: 7, readerFeatures: ["later"], writerFeatures: ["later"] },
    });
    await expect(table.rows()).rejects.toThrow("the table feature later");
    fs.writeFileSync(table.logFile(2), '{"add":{"pa');
    await expect(table.rows()).rejects.toThrow(/02\.json has no whole action on line 1.*versionAsOf/);
    fs.rmSync(table.logFile(1));
    await expect(table.copy().rows()).rejects.toThrow("01.json is missing");
    expect(await table.rows({ versionAsOf: 0 })).toEqual(ROWS);
  });
});

describe("changing rows", () => {
  test("UPDATE and DELETE rewrite only the files that they touch", async () => {
    const table = await partitioned();
    expect(await table.sql("UPDATE $ t SET t.v = upper(v), p = 5 WHERE id IN (SELECT min(id) FROM $)")).toEqual([[1]]);
    expect(table.actions("remove").map(file => file.partitionValues)).toEqual([{ p: "1" }]);
    expect(await table.sql("DELETE FROM $ WHERE p <> 5 AND v > 'b'")).toEqual([[1]]);
    expect([table.actions("remove").length, table.actions("add")]).toEqual([1, []]);
    await table.api.delete(F.col("id").eq(99));
    await expect(table.api.update("false", { vv: "1" })).rejects.toThrow("no column `vv`");
    expect([table.version, await table.rows()]).toEqual([2, [[1, "A", 5], ROWS[1], ROWS[3]]]);
  });

  test("MERGE gives each row the first clause that fits it", async () => {
    const table = await partitioned();
    const merge = `MERGE INTO $ t USING (VALUES (1, 'x'), (1, 'idle'), (3, 'drop'), (8, 'y'), (9, 'idle'), (NULL, 'z')) s(id, v) ON t.id = s.id
      WHEN MATCHED AND s.v = 'drop' THEN DELETE
      WHEN MATCHED AND s.v <> 'idle' THEN UPDATE SET v = t.v || s.v
      WHEN NOT MATCHED AND v <> 'idle' THEN INSERT (id, v) VALUES (id, s.v)
      WHEN NOT MATCHED BY SOURCE AND p IS NULL THEN UPDATE SET p = 0`;
    expect(await table.sql(merge)).toEqual([[5, 2, 1, 2]]);
    expect(await table.rows()).toEqual([[null, "z", null], [1, "ax", 1], ROWS[1], [4, "d", 0], [8, "y", null]]);
  });

  test("an upsert can be run twice, can add columns, and refuses two partners for a row", async () => {
    const table = await partitioned();
    const upsert = source =>
      table.api
        .as("t")
        .merge(source.alias("s"), "t.id = s.id")
        .whenMatchedUpdateAll("t.v <> s.v")
        .whenNotMatchedInsertAll();
    const news = frame([
      [2, "B", 1],
      [3, "c", 2],
      [5, "e", 2],
    ]);
    for (const _ of [1, 2]) await upsert(news).execute();
    expect([table.version, table.actions("remove").length]).toEqual([1, 1]);
    await expect(
      upsert(
        frame([
          [1, "x", 1],
          [1, "y", 1],
        ]),
      ).execute(),
    ).rejects.toThrow("Several rows of the source");
    await expect(upsert(news.drop("p")).execute()).rejects.toThrow("no column `p`");
    await upsert(frame([[1, "A", true]], "id int, v string, fresh boolean"))
      .withSchemaEvolution()
      .execute();
    expect(await table.rows()).toEqual([
      [1, "A", 1, true],
      ...[[2, "B", 1], ROWS[2], ROWS[3], [5, "e", 2]].map(row => [...row, null]),
    ]);
  });

  test("a commit goes on after another, unless that changed what it read", async () => {
    const table = await partitioned();
    /** Commits a copy of a file of the table while the statement's tasks run. */
    const racing = (partition, version) => {
      const [add, path, to] = [
        table.actions("add", 0).find(file => file.partitionValues.p === partition),
        table.path,
        table.logFile(version),
      ];
      return F.udf(id => {
        fs.copyFileSync(`${path}/${add.path}`, `${path}/copy-${version}`);
        if (!fs.existsSync(to)) fs.writeFileSync(to, JSON.stringify({ add: { ...add, path: `copy-${version}` } }));
        return id;
      }, "long")("id");
    };
    await table.api.update("p = 1 AND id = 1", { id: racing("2", 1) });
    const files = table.dataFiles();
    const failure = await table.api.update("p = 2", { id: racing("2", 3) }).catch(error => error);
    expect(failure).toBeInstanceOf(DeltaConflictError);
    expect(failure.message).toMatch(/conflicts with version 3 .* added rows .* Run it again/);
    expect([table.version, table.dataFiles(), await table.read().count()]).toEqual([3, files, 6]);
  });
});
