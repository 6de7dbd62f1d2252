// Reading and writing DataFrames.
import { staff } from "../sql/staff.mjs";

export default [
  {
    name: "read.csv with and without a header, and read.text",
    files: { "in.csv": "n,big,x,s\n1,3000000000,1.5,a\n2,4,,b\n" },
    js: async ({ spark, tmp, printed }) => {
      const typed = spark.read.csv(`${tmp}/in.csv`, { header: true, inferSchema: true });
      return [
        await printed(() => typed.printSchema()),
        await typed.collect(),
        await spark.read.csv(`${tmp}/in.csv`).collect(),
        await spark.read.text(`${tmp}/in.csv`).collect(),
      ];
    },
    py: `
      typed = spark.read.csv(tmp + "/in.csv", header=True, inferSchema=True)
      return [printed(typed.printSchema), typed.collect(), spark.read.csv(tmp + "/in.csv").collect(), spark.read.text(tmp + "/in.csv").collect()]`,
  },

  {
    name: "_metadata, input_file_name and inputFiles name a row's file",
    files: { "in/a b.txt": "x\ny\n" },
    js: async ({ spark, tmp }) => {
      const df = spark.read.text(`${tmp}/in`);
      const items = ["input_file_name()", "_metadata.file_path", "_metadata.file_name", "string(_metadata.file_size)"];
      const texts = [...Object.values(await df.selectExpr(...items).first()), ...(await df.inputFiles())];
      return [await df.select("*").columns(), texts.map(text => text.replace(tmp, "/tmp"))];
    },
    py: `
      df = spark.read.text(tmp + "/in")
      items = ["input_file_name()", "_metadata.file_path", "_metadata.file_name", "string(_metadata.file_size)"]
      texts = list(df.selectExpr(*items).first()) + df.inputFiles()
      return [df.select("*").columns, [text.replace(tmp, "/tmp") for text in texts]]`,
  },
  {
    name: "read.json merges fields and sorts them by name",
    files: { "in.json": '{"z":1,"a":{"k":"v"}}\n{"z":2.5,"m":[1,2]}\n' },
    js: async ({ spark, tmp, printed }) => {
      const df = spark.read.json(`${tmp}/in.json`);
      return [await printed(() => df.printSchema()), await df.collect()];
    },
    py: `
      df = spark.read.json(tmp + "/in.json")
      return [printed(df.printSchema), df.collect()]`,
  },

  {
    name: "write.partitionBy makes folders, and append adds to them",
    given: { staff },
    js: async ({ spark, tmp, given, listing }) => {
      const df = spark.createDataFrame(...given.staff).select("id", "dept", "bonus");
      await df.write.partitionBy("dept").parquet(`${tmp}/out`);
      await df.filter("id = 1").write.mode("append").partitionBy("dept").parquet(`${tmp}/out`);
      const back = spark.read.parquet(`${tmp}/out`);
      return [listing(`${tmp}/out`), await back.columns(), await back.orderBy("id").collect()];
    },
    py: `
      df = spark.createDataFrame(*given.staff).select("id", "dept", "bonus")
      df.write.partitionBy("dept").parquet(tmp + "/out")
      df.filter("id = 1").write.mode("append").partitionBy("dept").parquet(tmp + "/out")
      back = spark.read.parquet(tmp + "/out")
      return [listing(tmp + "/out"), back.columns, back.orderBy("id").collect()]`,
  },

  {
    name: "the text that write.csv and write.json produce",
    given: {
      t: [
        [
          [1, "a,b", 2.5],
          [2, 'say "hi"', null],
          [3, "", 0.5],
        ],
        "id int, s string, x double",
      ],
    },
    js: async ({ spark, tmp, given, parts }) => {
      const df = spark.createDataFrame(...given.t).coalesce(1);
      await df.write.csv(`${tmp}/csv`, { header: true });
      await df.write.json(`${tmp}/json`);
      return [parts(`${tmp}/csv`), parts(`${tmp}/json`)];
    },
    py: `
      df = spark.createDataFrame(*given.t).coalesce(1)
      df.write.csv(tmp + "/csv", header=True, escape='"')  # doubled quotes are hibana's default
      df.write.json(tmp + "/json")
      return [parts(tmp + "/csv"), parts(tmp + "/json")]`,
  },
];
