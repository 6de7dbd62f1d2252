// Delta's upkeep, its tables in the catalog, and what other engines leave in a log.
import fs from "node:fs";
import { DeltaTable } from "hibana";
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { frame, partitioned, ROWS, rowsOf, spark, Table } from "../delta/tables.ts";
import { folderOf } from "../files/folder.ts";

describe("upkeep", () => {
  test("OPTIMIZE, RESTORE and VACUUM", async () => {
    const table = await partitioned();
    await table.append(frame(ROWS));
    const rows = await table.rows();
    await table.sql("OPTIMIZE $ WHERE p = 1");
    expect([table.actions("add"), table.actions("remove").length]).toMatchObject([[{ dataChange: false }], 2]);
    await expect(table.sql("OPTIMIZE $ WHERE id = 1")).rejects.toThrow("whole partitions");
    await table.api.optimize().executeZOrderBy("id", "v");
    expect([await table.rows(), await rowsOf(table.api.detail().select("numFiles"))]).toEqual([rows, [[3]]]);
    await table.sql("RESTORE TABLE $ TO VERSION AS OF 0");
    expect((await table.sql("DESCRIBE HISTORY $ LIMIT 2")).map(row => row[4])).toEqual(["OPTIMIZE", "RESTORE"]);
    const files = table.dataFiles();
    for (const name of files) fs.utimesSync(`${table.path}/${name}`, 1, 1);
    await table.api.vacuum();
    await expect(table.sql("VACUUM $ RETAIN 0 HOURS")).rejects.toThrow("less than 168 hours");
    spark.conf.set("spark.databricks.delta.retentionDurationCheck.enabled", false);
    expect([(await table.sql("VACUUM $ RETAIN 0 HOURS DRY RUN")).length, table.dataFiles()]).toEqual([
      files.length - 3,
      files,
    ]);
    await table.api.vacuum(0);
    expect([table.dataFiles().length, await table.rows()]).toEqual([3, ROWS]);
    await expect(table.api.restoreToVersion(1)).rejects.toThrow("cannot be restored");
    await expect(table.rows({ versionAsOf: 1 })).rejects.toThrow("VACUUM");
  });

  test("a folder of Parquet is converted, and never taken over by a save", async () => {
    const table = new Table();
    await frame(ROWS).write.partitionBy("p").parquet(table.path);
    await expect(table.append(frame(ROWS))).rejects.toThrow("CONVERT TO DELTA");
    expect(await DeltaTable.isDeltaTable(spark, table.path)).toBe(false);
    await spark.sql(`CONVERT TO DELTA parquet.\`${table.path}\` PARTITIONED BY (p int)`);
    await table.api.delete("id = 1 OR p = 2");
    expect(await table.rows()).toEqual([ROWS[1], ROWS[3]]);
  });
});

describe("in the catalog", () => {
  const run = async text => rowsOf(await spark.sql(text));

  test("a table keeps its columns' rules, and can be altered and replaced", async () => {
    await run(`CREATE TABLE staff (id INT NOT NULL, code CHAR(2) DEFAULT 'x', home STRUCT<city: STRING, zip: INT>, team STRING)
      USING delta PARTITIONED BY (team) TBLPROPERTIES ('delta.enableInCommitTimestamps' = true)`);
    await run("CREATE TABLE simple (id INT NOT NULL) USING delta");
    expect(await rowsOf(DeltaTable.forName(spark, "simple").detail().select("minWriterVersion"))).toEqual([[2]]);
    await run("INSERT INTO staff (id, team) VALUES (1, 'a'), (2, 'b')");
    await expect(run("UPDATE staff SET id = NULL")).rejects.toThrow("NOT NULL");
    await expect(run("UPDATE staff SET code = 'long'")).rejects.toThrow("too long");
    await DeltaTable.forName(spark, "staff").update("staff.id = 1", { "home.city": "'Oslo'" });
    await expect(run("ALTER TABLE staff RENAME COLUMN team TO unit")).rejects.toThrow("delta.columnMapping.mode");
    await run("ALTER TABLE staff SET TBLPROPERTIES ('delta.columnMapping.mode' = 'name')");
    await run("ALTER TABLE staff RENAME COLUMN team TO unit");
    await run("ALTER TABLE staff DROP COLUMN code");
    await run("ALTER TABLE staff ADD COLUMN code STRING");
    await run("INSERT OVERWRITE staff PARTITION (unit = 'b') VALUES (3, NULL, 'new')");
    expect(await run("SELECT * FROM staff")).toEqual([
      [1, { city: "Oslo", zip: null }, "a", null],
      [3, null, "b", "new"],
    ]);
    await run("CREATE OR REPLACE TABLE staff USING delta AS SELECT count(*) AS n FROM staff");
    expect(await run("SELECT n, code FROM staff, staff VERSION AS OF 1 old WHERE old.id = 1")).toEqual([[2, "x "]]);
  });

  test("a table that is elsewhere can be named, and only a Delta table can be changed", async () => {
    const table = await partitioned();
    await run(`CREATE TABLE elsewhere USING delta LOCATION '${table.path}'`);
    await run("DELETE FROM elsewhere WHERE id > 1");
    await frame([ROWS[1]]).write.mode("append").saveAsTable("elsewhere");
    await run("DROP TABLE elsewhere");
    expect(await table.rows()).toEqual(ROWS.slice(0, 2));
    await run("CREATE TABLE plain (id INT) USING parquet");
    await expect(run("DELETE FROM plain")).rejects.toThrow("Only a Delta table");
  });
});

describe("the log", () => {
  const withMetadata = (table, change) => table.commit({ metaData: { ...table.actions("metaData", 0)[0], ...change } });

  test("checkpoints in parts, or with sidecars, are read, and one that lacks a part is passed over", async () => {
    const table = await partitioned({ "delta.checkpointInterval": 1 });
    await table.api.delete("id = 3");
    const whole = spark.read.parquet(table.logFile(1, "checkpoint.parquet"));
    const save = async (condition, to) => {
      await whole.where(condition).coalesce(1).write.parquet(`${to}.folder`, { compression: "none" });
      fs.renameSync(`${to}.folder/part-00000.parquet`, to);
    };
    const [parted, unfinished, v2] = [table.copy(), table.copy(), table.copy()];
    for (const copy of [parted, unfinished, v2]) fs.rmSync(copy.logFile(1, "checkpoint.parquet"));
    for (const copy of [parted, v2]) fs.rmSync(copy.logFile(0));
    for (const copy of [parted, unfinished])
      await save("add IS NULL", copy.logFile(1, "checkpoint.0000000001.0000000002.parquet"));
    await save("add IS NOT NULL", parted.logFile(1, "checkpoint.0000000002.0000000002.parquet"));
    const sidecar = `${v2.path}/_delta_log/_sidecars/files.parquet`;
    await save("add IS NOT NULL", sidecar);
    const actions = [
      { checkpointMetadata: { version: 1 } },
      {
        protocol: {
          minReaderVersion: 3,
          minWriterVersion: 7,
          readerFeatures: ["v2Checkpoint"],
          writerFeatures: ["v2Checkpoint"],
        },
      },
      { metaData: table.actions("metaData", 0)[0] },
      { sidecar: { path: "files.parquet", sizeInBytes: fs.statSync(sidecar).size } },
    ];
    fs.writeFileSync(
      v2.logFile(1, `checkpoint.${crypto.randomUUID()}.json`),
      actions.map(each => JSON.stringify(each)).join("\n"),
    );
    for (const copy of [parted, unfinished, v2]) expect(await copy.rows()).toEqual(ROWS.toSpliced(2, 1));
  });

  test("a checkpoint keeps other engines' notes, and removes expired commits up to an earlier one", async () => {
    const table = await partitioned({ "delta.checkpointInterval": 2 });
    const notes =
      '{"txn":{"appId":"clock","version":1798887836110000001}}\n{"domainMetadata":{"domain":"d","configuration":"{}","removed":false}}';
    fs.writeFileSync(table.logFile(1), notes);
    for (const id of [1, 2]) await table.api.delete(`id = ${id}`);
    for (const version of [0, 1, 2]) fs.utimesSync(table.logFile(version), 1, 1);
    await table.api.delete("id = 3");
    expect([0, 1, 2].map(version => fs.existsSync(table.logFile(version)))).toEqual([false, false, true]);
    expect(await table.rows({ versionAsOf: 2 })).toEqual(ROWS.slice(1));
    await expect(table.rows({ versionAsOf: 1 })).rejects.toThrow("from 2 to 4");
    const kept = spark.read
      .parquet(table.logFile(4, "checkpoint.parquet"))
      .selectExpr("string(max(txn.version))", "max(domainMetadata.domain)");
    expect(await rowsOf(kept)).toEqual([["1798887836110000001", "d"]]);
  });

  test("generated columns are filled and checked, and appendOnly and a change feed are respected", async () => {
    const table = await Table.of(frame([[1, 2]], "id int, twice int"));
    const schema = JSON.parse(table.actions("metaData")[0].schemaString);
    schema.fields[1].metadata["delta.generationExpression"] = "id * 2";
    table.commit({ protocol: { minReaderVersion: 1, minWriterVersion: 4 } });
    withMetadata(table, { schemaString: JSON.stringify(schema) });
    await table.append(frame([[2], [3]], "id int"));
    await table.api.update("id = 1", { id: 4 });
    await expect(table.append(frame([[5, 5]], "id int, twice int"))).rejects.toThrow(
      "differs from what the Delta table generates",
    );
    expect(await table.rows()).toEqual([
      [2, 4],
      [3, 6],
      [4, 8],
    ]);
    withMetadata(table, { configuration: { "delta.enableChangeDataFeed": "true" } });
    await expect(table.api.delete("id = 2")).rejects.toThrow("the table feature changeDataFeed");
    await table.api.delete("id = 4");
    withMetadata(table, { configuration: { "delta.appendOnly": "true" } });
    await expect(table.write(frame([[9]], "id int"), { mode: "overwrite" })).rejects.toThrow("delta.appendOnly");
    expect(await table.read().count()).toBe(2);
  });

  test("a commit whose answer is lost counts once", async () => {
    const table = await Table.of(ROWS);
    const { linkSync } = fs;
    const spy = vi.spyOn(fs, "linkSync").mockImplementationOnce((from, to) => {
      linkSync(from, to);
      throw new Error("The connection broke.");
    });
    onTestFinished(() => spy.mockRestore());
    await table.append(frame(ROWS));
    expect([spy.mock.calls.length, table.version, await table.read().count()]).toEqual([1, 1, 8]);
  });

  test("VACUUM honours a retention that is longer than a checkpoint remembers", async () => {
    const table = await Table.of(ROWS, {
      "delta.checkpointInterval": 1,
      "delta.deletedFileRetentionDuration": "0 seconds",
    });
    await table.api.delete();
    const [file] = table.dataFiles();
    fs.utimesSync(`${table.path}/${file}`, 1, 1);
    await table.api.vacuum(1);
    expect(table.dataFiles()).toEqual([file]);
    await table.api.vacuum();
    expect(table.dataFiles()).toEqual([]);
  });

  test("VACUUM follows no link out of the table", async () => {
    const [table, other] = [await Table.of(ROWS), folderOf({ kept: "" })];
    fs.utimesSync(`${other}/kept`, 1, 1);
    fs.symlinkSync(other, `${table.path}/link`);
    await table.api.vacuum();
    expect(fs.readdirSync(other)).toEqual(["kept"]);
  });

  test("statistics that are no JSON are passed over, and a partition value of another type is damage", async () => {
    const table = await partitioned();
    const add = table.actions("add").find(({ partitionValues }) => partitionValues.p === "2");
    table.commit({ add: { ...add, stats: "{" } });
    expect(await table.sql("DELETE FROM $ WHERE id = 3")).toEqual([[1]]);
    table.commit({ add: { ...add, partitionValues: { p: "two" } } });
    await expect(table.sql("SELECT * FROM $ WHERE p = 2")).rejects.toThrow(/log is damaged.*two.*versionAsOf/s);
  });
});

// Each list is in order. Neighbours differ in what statistics round or cut off.
const NEIGHBOURS = {
  bigint: ["-9223372036854775808", "9007199254740992", "9007199254740993"],
  "decimal(38, 20)": ["-0.5", "1.00000000000000000001", "1.00000000000000000002"],
  float: ["'-Infinity'", "0.1", "'NaN'"],
  double: ["'-0.0'", "1e300", "'NaN'"],
  string: ["repeat('é', 32) || 'a'", "repeat('é', 32) || '😀'", "'it''s'"],
  date: ["'0001-01-01'", "'2027-01-01'", "'+12000-01-01'"],
  timestamp: ["'1800-01-01 00:00:00.0009'", "'2027-11-07 05:30:00.000001Z'", "'2027-11-07 06:30:00.000999Z'"],
  timestamp_ntz: ["'1969-12-31 23:59:59.9999'", "'2027-01-01'", "'2027-01-01 00:00:00.0005'"],
  boolean: ["false", "true"],
};

test.each(Object.entries(NEIGHBOURS))("skipping files by a %s loses no row", async (type, texts) => {
  const values = [...texts, "NULL"].map(text => `cast(${text} AS ${type})`);
  const rows = spark.sql(values.map((value, id) => `SELECT ${id} AS id, ${value} AS x`).join(" UNION ALL "));
  const tests = values.slice(0, -1).flatMap(value => ["=", "<", ">=", ">"].map(operator => `x ${operator} ${value}`));
  const conditions = [...tests, "x IS NULL", "x IS NOT NULL", `x IN (${values.slice(1)})`];
  const answers = from =>
    rowsOf(
      conditions
        .map((condition, index) => from.where(condition).selectExpr(`${index}`, "id"))
        .reduce((a, b) => a.union(b)),
    );
  const expected = await answers(rows.cache());
  for (const layout of [{ maxRecordsPerFile: 1 }, { partitionBy: "x" }])
    expect(await answers((await Table.of(rows, layout)).read())).toEqual(expected);
});
