// What every table source must do. A source joins with one call of `describeSource`.

import { describe, expect, test } from "vitest";

/** By the name of a column, SQL for values of its type that are easily lost. */
const VALUES = {
  boolean: ["true", "false"],
  tinyint: ["-128Y", "127Y"],
  smallint: ["-32768S", "32767S"],
  int: ["-2147483648", "2147483647"],
  bigint: ["-9223372036854775808L", "-9007199254740991L", "9223372036854775807L"],
  float: ["float(0.1)", "float('3.4028235E38')"],
  double: ["0.1D", "-1.7976931348623157E308", "4.9E-324"],
  special: ["double('NaN')", "double('-Infinity')", "double('-0.0')"],
  decimal: ["-9999999999999999999999999999.9999999999", "0.0000000001", "1.28"],
  money: ["-1.28", "9.99", "0.00"],
  string: ["'a,\"b\" \\\\ é😀'", "' two\\nlines '"],
  empty: ["''"],
  binary: ["X'00FF27'", "X''"],
  date: ["date'1000-01-01'", "date'9999-12-31'"],
  timestamp: ["timestamp'1969-12-31 23:59:59.999Z'", "timestamp'2027-10-31 00:30:00Z'"],
  microseconds: ["timestamp'1969-12-31 23:59:59.999999Z'", "timestamp'9999-01-02 03:04:05.000001Z'"],
  timestamp_ntz: ["timestamp_ntz'2027-03-28 02:30:00.123'"],
  array: ["array(array(1, null), null)", "array(array())"],
  map: ["map('__proto__', date'2027-01-01', 'b', null)"],
  struct: ["named_struct('a', 1.5, 'b', array(named_struct('c', 'x')))", "named_struct('a', null, 'b', null)"],
};

export interface SourceUnderTest {
  format: string;
  /** The options, for reading and writing alike, that name a table which does not exist yet. */
  newTable(): object | Promise<object>;
  /** The keys of `VALUES` that it does not keep. */
  lacks?: (keyof typeof VALUES)[];
  /** Whether a read must be told the columns' types. */
  needsSchema?: boolean;
  /** Whether it has only the modes append and overwrite. */
  alwaysExists?: boolean;
  hasPartitionBy?: boolean;
}

/** `session` is called as each test runs. */
export function describeSource(title: string, session, source: SourceUnderTest): void {
  const { format, lacks = [] } = source;
  const orders = (from, to) =>
    session()
      .range(from, to, 1, 2)
      .selectExpr("id", "if(id % 5 = 0, null, 'item ' || id) AS item", "int(id % 3) AS shop");
  const sorted = frame => frame.orderBy("id").collect();

  async function tableOf(frame, partitionBy: string[] = []) {
    const options = await source.newTable();
    const write = (rows, mode) => rows.write.format(format).options(options).mode(mode).partitionBy(partitionBy).save();
    await write(frame, source.alwaysExists ? "append" : "error");
    const given = source.needsSchema ? { schema: await frame.schema() } : {};
    const read = () =>
      session()
        .read.format(format)
        .options({ ...options, ...given })
        .load();
    return { write, read, ids: async () => (await sorted(read())).map(row => row.id) };
  }

  describe(`the source ${title}`, () => {
    test("keeps the values of each type, and nulls", async () => {
      const names = Object.keys(VALUES).filter(name => !lacks.includes(name as never));
      const rows = [0, 1, 2, 3].map(row => `(${[row, ...names.map(name => VALUES[name][row] ?? "null")]})`);
      const frame = session().sql(`SELECT * FROM VALUES ${rows} AS t(id, ${names.map(name => `c_${name}`)})`);
      const read = (await tableOf(frame)).read();
      const texts = ["id", ...names.map(name => `${name === "binary" ? "hex" : "string"}(c_${name}) AS c_${name}`)];
      expect(await sorted(read.selectExpr(...texts))).toEqual(await sorted(frame.selectExpr(...texts)));
      // A store may have no integer narrower than an int.
      const typesOf = async table => (await table.dtypes()).map(([, type]) => type.replace(/^(tiny|small)int/, "int"));
      expect(await typesOf(read)).toEqual(await typesOf(frame));
    });

    test("appends, overwrites, and leaves a table alone in the other modes", async () => {
      const { write, ids } = await tableOf(orders(0, 2));
      await write(orders(2, 4), "append");
      await expect(write(orders(8, 9), "error")).rejects.toThrow(/exists|mode/);
      if (!source.alwaysExists) await write(orders(8, 9), "ignore");
      expect(await ids()).toEqual([0, 1, 2, 3]);
      await write(orders(4, 6), "overwrite");
      expect(await ids()).toEqual([4, 5]);
    });

    test("gives the same rows whichever columns and filters it is told of", async () => {
      const frame = orders(0, 12);
      const read = (await tableOf(frame, source.hasPartitionBy ? ["shop"] : [])).read();
      for (const condition of [
        "id >= 7 AND shop <> 1",
        "item IS NULL OR id IN (1, 2)",
        "item < 'item 2'",
        "shop = 9",
      ]) {
        const query = table => sorted(table.where(condition).select("item", "id"));
        expect(await query(read), condition).toEqual(await query(frame));
      }
      expect(await read.count()).toBe(12);
      expect(await read.select("shop").distinct().count()).toBe(3);
    });

    test("is as it was after a write that fails", async () => {
      const { write, ids } = await tableOf(orders(0, 2));
      const failing = orders(2, 6).where("assert_true(id < 5, 'a bad row') IS NULL");
      for (const mode of ["append", "overwrite"]) await expect(write(failing, mode)).rejects.toThrow(/a bad row/);
      expect(await ids()).toEqual([0, 1]);
    });
  });
}
