import fs from "node:fs";
import { DeltaTable, SparkSession } from "hibana";
import { afterAll } from "vitest";
import { folderOf } from "../files/folder.ts";

export const spark = await SparkSession.builder()
  .master("local[2]")
  .config("spark.sql.session.timeZone", "America/New_York")
  .config("spark.files.maxPartitionBytes", "200k")
  .config("spark.sql.warehouse.dir", folderOf())
  .getOrCreate();
afterAll(() => spark.stop());

export const frame = (rows, schema = "id long, v string, p int") => spark.createDataFrame(rows, schema);

/** In order, as arrays. */
export const rowsOf = async rows => (await rows.collect()).map(Object.values).sort();

export class Table {
  path = `${folderOf()}/table`;
  api = DeltaTable.forPath(spark, this.path);

  static async of(rows, options = {}) {
    const table = new Table();
    await table.write(Array.isArray(rows) ? frame(rows) : rows, options);
    return table;
  }

  write = (rows, options = {}) => rows.coalesce(1).write.format("delta").save(this.path, options);
  append = (rows, options = {}) => this.write(rows, { mode: "append", ...options });
  read = (options = {}) => spark.read.format("delta").load(this.path, options);
  rows = (options = {}) => rowsOf(this.read(options));
  /** `$` stands for the table. */
  sql = async text => rowsOf(await spark.sql(text.replaceAll("$", `delta.\`${this.path}\``)));
  logFile = (version, ending = "json") => `${this.path}/_delta_log/${String(version).padStart(20, "0")}.${ending}`;
  dataFiles = () =>
    fs
      .readdirSync(this.path, { recursive: true })
      .filter(name => /part-.*parquet$/.test(name))
      .sort();

  get version() {
    return Math.max(...fs.readdirSync(`${this.path}/_delta_log`).map(name => Number.parseInt(name, 10) || 0));
  }

  /** The bodies of one kind of action in a commit. */
  actions(kind, version = this.version) {
    const lines = fs.readFileSync(this.logFile(version), "utf8").trim().split("\n");
    return lines.flatMap(line => JSON.parse(line)[kind] ?? []);
  }

  /** As another engine would. */
  commit(...actions) {
    fs.writeFileSync(this.logFile(this.version + 1), actions.map(action => JSON.stringify(action)).join("\n"));
  }

  /** A copy, of which the session remembers nothing. */
  copy() {
    const copy = new Table();
    fs.cpSync(this.path, copy.path, { recursive: true });
    return copy;
  }

  async filesRead(condition) {
    const [[plan]] = await this.sql(`EXPLAIN SELECT * FROM $ WHERE ${condition}`);
    return Number(/\((\d+) (of \d+ )?files?/.exec(plan)[1]);
  }
}

export const ROWS = [
  [1, "a", 1],
  [2, "b", 1],
  [3, "c", 2],
  [4, "d", null],
];
export const partitioned = (options = {}) => Table.of(ROWS, { partitionBy: "p", ...options });
