// Small tables, as [rows, schema], and the frame of a case that uses them.
import { depts } from "./staff.mjs";

const TABLES = {
  staff: [
    [
      [1, "Ines", "ops", 5200, 1.5, null],
      [2, "Kofi", "ops", 4100, null, 1],
      [3, "Mei", "lab", 6100, 0.25, 1],
      [4, "Omar", "lab", 6100, 2.75, 3],
      [5, "Pia", "lab", 3900, null, 3],
      [6, "Ravi", null, 4500, 0.5, 2],
      [7, "Sol", "art", null, null, null],
    ],
    "id int, name string, dept string, pay int, bonus double, boss int",
  ],
  depts,
  sold: [
    [
      ["tea", "q1", 3, 1.5],
      ["tea", "q2", 4, 2.5],
      ["tea", "q1", 1, null],
      ["jam", "q2", 9, 0.5],
      ["jam", null, 2, 4.5],
    ],
    "item string, q string, n long, price double",
  ],
  nested: [
    [
      [1, ["a", "b"], ["Porto", 4000]],
      [2, [], ["Lima", null]],
      [3, null, null],
      [4, ["c", null], [null, 7]],
    ],
    "id int, tags array<string>, home struct<city: string, zip: int>",
  ],
};

/**
 * A case in which each table is a variable and a view. `js` and `py` are expressions for a DataFrame, whose schema
 * and rows are compared, or for any other value.
 */
export function withTables(name, js, py, { compare = "unordered", ...rest } = {}) {
  const tables = Object.fromEntries(Object.entries(TABLES).filter(([table]) => js.includes(table)));
  const names = Object.keys(tables);
  return {
    name,
    compare,
    tolerance: 1e-9,
    ...rest,
    given: tables,
    js: async ({ spark, sc, tmp, given, printed, hibana: { functions, Window, DataFrame } }) => {
      const frames = names.map(table => spark.createDataFrame(...given[table]));
      for (const [index, frame] of frames.entries()) frame.createOrReplaceTempView(names[index]);
      const make = new Function("spark", "sc", "tmp", "F", "Window", "printed", ...names, `return (${js})`);
      const made = await make(spark, sc, tmp, functions, Window, printed, ...frames);
      if (!(made instanceof DataFrame)) return { value: [Array.isArray(made) ? await Promise.all(made) : made] };
      const schema = await made.schema();
      const rows = await made.toDF(schema.names.map((_, i) => `c${i}`)).collect();
      return { schema: [schema.simpleString()], rows: rows.map(Object.values) };
    },
    py: [
      ...names.flatMap(table => [
        `${table} = spark.createDataFrame(*given.${table})`,
        `${table}.createOrReplaceTempView("${table}")`,
      ]),
      `made = (${py})`,
      "if not isinstance(made, pyspark.sql.DataFrame): return dict(value=[made])",
      "rows = [list(row) for row in made.collect()]",
      `return dict(schema=[made.schema.simpleString()], rows=rows)`,
    ].join("\n"),
  };
}
