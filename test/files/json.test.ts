// What JSON means, through sc.jsonFile and spark.read.json. The expected values are Spark's, unless a test says why not.
import fc from "fast-check";
import { SparkSession } from "hibana";
import { afterAll, expect, test } from "vitest";
import { fileOf, folderOf } from "./folder.ts";

const spark = await SparkSession.builder().master("local[2]").config("spark.sql.session.timeZone", "UTC").create();
const sc = spark.sparkContext;
afterAll(() => spark.stop());

const jsonOf = (...lines: string[]) => fileOf("a.json", `${lines.join("\n")}\n`);
const read = (lines: string[], options = {}) => spark.read.json(jsonOf(...lines), options);
const typesOf = async frame => Object.fromEntries(await frame.dtypes());
const valuesOf = async frame => (await frame.collect()).map(Object.values);

test("types are inferred from how numbers are written, and keys are left as they are", async () => {
  const frame = read([
    '{"pm1.0":12,"10.0.0.1":"v1.0","whole":20.0,"power":1e3,"huge":123456789012345678901,"gap":"","nest":"","mixed":1.10}',
    '{"pm1.0":30,"whole":2,"huge":1,"gap":7,"nest":{"x":1},"mixed":{ "a" : [1e3] },"none":null,"blank":""}',
  ]);
  expect(await frame.dtypes()).toEqual([
    ["10.0.0.1", "string"],
    ["blank", "string"],
    ["gap", "bigint"],
    ["huge", "decimal(21,0)"],
    ["mixed", "string"],
    ["nest", "struct<x:bigint>"],
    ["none", "string"],
    ["pm1.0", "bigint"],
    ["power", "double"],
    ["whole", "double"],
  ]);
  expect(await valuesOf(frame)).toEqual([
    ["v1.0", null, null, 123456789012345678901n, "1.10", null, null, 12, 1000, 20],
    [null, "", 7, 1, '{ "a" : [1e3] }', { x: 1 }, null, 30, null, 2],
  ]);
});

test("a value reaches its column's type from its text", async () => {
  const schema = "d decimal(20,2), n long, s string, at timestamp, m map<string,int>";
  const frame = read(
    [
      '{"d":12345678901234567.89,"n":9007199254740993,"s":20.0,"at":"2025-01-01T23:00:00.020643Z","m":{"2":1,"1":2}}',
      '{"d":0.12499999999999999999}',
      '{"at":1700000000,"s":"cut \\ud83d","n":1e3}',
    ],
    { schema },
  );
  expect(await valuesOf(frame.selectExpr("string(d) d", "n", "s", "string(at) at", "map_keys(m)"))).toEqual([
    ["12345678901234567.89", 9007199254740993n, "20.0", "2025-01-01 23:00:00.020643", ["2", "1"]],
    ["0.12", null, null, null, null],
    [null, 1000, "cut \ufffd", "2023-11-14 22:13:20", null],
  ]);
  // Spark takes milliseconds for seconds, and gives the year 55840.
  await expect(read(['{"at":1700000000000}'], { schema }).collect()).rejects.toThrow(
    /Line 1 of .* has 1700000000000 in the column at, which is no timestamp/,
  );
});

test("an RDD gets a bigint for an integer that a number would round, and the same digits in a string are left", async () => {
  const file = jsonOf('{"n":[9007199254740993,9007199254740991,0.12345678901234566],"s":"x 9007199254740993"}');
  expect(await sc.jsonFile(file).collect()).toEqual([
    { n: [9007199254740993n, 9007199254740991, 0.12345678901234566], s: "x 9007199254740993" },
  ]);
});

test("empty, NUL and inherited keys are read and written back", async () => {
  const line = '{"":1,"__proto__":"p","in":{"":"x","a\\u0000b":2,"constructor":3}}';
  const frame = read([line, '{"in":{}}']);
  const out = `${folderOf()}/out`;
  await frame.repartition(2).write.json(out);
  expect((await sc.textFile(out).collect()).sort()).toEqual([line, '{"in":{}}']);
  expect(JSON.stringify(await frame.first())).toBe(line);
  await expect(frame.select("in").write.parquet(`${out}2`)).rejects.toThrow('"" cannot name a column');
});

test("nested keys that differ only in case are named, with a schema that reads them", async () => {
  const lines = ['{"h":{"ETag":"a"}}', '{"h":{"etag":"b"}}'];
  await expect(read(lines).collect()).rejects.toThrow(/`ETag` and `etag` in `h` differ only in case.*MAP<STRING/);
  expect(await valuesOf(read(lines, { schema: "h map<string,string>" }))).toEqual([
    [new Map([["ETag", "a"]])],
    [new Map([["etag", "b"]])],
  ]);
});

test.each([
  ["allowSingleQuotes", true, `{'v':'it\\'s "so"'}`, `it's "so"`],
  ["allowNonNumericNumbers", true, '{"v":[NaN,Infinity,-Infinity,-INF]}', [Number.NaN, Infinity, -Infinity, -Infinity]],
  ["allowComments", false, '{/* a */"v":"//"} // b', "//"],
  ["allowUnquotedFieldNames", false, "{v:1}", 1],
  ["allowNumericLeadingZeros", false, '{"v":007}', 7],
  ["allowBackslashEscapingAnyCharacter", false, '{"v":"\\$1"}', "$1"],
  ["allowUnquotedControlChars", false, '{"v":"a\tb"}', "a\tb"],
])("%s means the same to both readers, and the error names it", async (option, isUsual, line, v) => {
  const file = jsonOf(line);
  for (const open of [options => sc.jsonFile(file, options), options => spark.read.json(file, options)]) {
    expect(await open(isUsual ? {} : { [option]: true }).collect()).toEqual([{ v }]);
    await expect(open(isUsual ? { [option]: false } : {}).collect()).rejects.toThrow(`needs { ${option}: true }`);
  }
});

test.each([
  ['{"a":1,}', "a trailing comma before }"],
  ["```json", "a Markdown fence"],
  ["[", "{ multiLine: true }"],
  ['{"a":1}{"a":2}', "after the end of the value"],
  [`{"a":${"[".repeat(200)}${"]".repeat(200)}}`, "`a` is nested more than 100 deep"],
])("the error for %.20s names its cause", (line, cause) => expect(read([line]).collect()).rejects.toThrow(cause));

test("options steer inference", async () => {
  const lines = ['{"a":1.50,"b":true,"c":[],"t":"2024-01-02T03:04:05","y":"2024"}', '{"a":0.001,"late":1}'];
  expect(await typesOf(read(lines, { primitivesAsString: true }))).toMatchObject({ a: "string", b: "string" });
  expect(await typesOf(read(lines, { prefersDecimal: true }))).toMatchObject({ a: "decimal(4,3)", late: "bigint" });
  expect(await typesOf(read(lines, { inferTimestamp: true }))).toMatchObject({ t: "timestamp", y: "string" });
  expect(await read(lines, { dropFieldIfAllNull: true }).columns()).toEqual(["a", "b", "late", "t", "y"]);
  expect(await read(lines, { samplingRatio: "0.5" }).columns()).toEqual(["a", "b", "c", "t", "y"]);
});

test("a bad row keeps its text and the fields that fit, or is dropped", async () => {
  const lines = ['{"a":[1],"b":1}', '{"a":[1,"x"],"b":2}', '{"a":', "3"];
  const options = { schema: "a array<int>, b int, bad string", columnNameOfCorruptRecord: "bad" };
  const badRecords = sc.longAccumulator();
  expect(await valuesOf(read(lines, { ...options, mode: "PERMISSIVE", badRecords }))).toEqual([
    [[1], 1, null],
    [null, 2, lines[1]],
    [null, null, lines[2]],
    [null, null, lines[3]],
  ]);
  expect(badRecords.value).toBe(3);
  expect(await valuesOf(read(lines, { ...options, mode: "DROPMALFORMED" }))).toEqual([[[1], 1, null]]);
  expect(await read(lines, { mode: "PERMISSIVE" }).columns()).toEqual(["_corrupt_record", "a", "b"]);
  await expect(read(['[\n{"a":1},\n{"a" 2}]'], { multiLine: true }).collect()).rejects.toThrow("on line 3");
});

test("both writers take ignoreNullFields, lineSep and encoding, and both readers read the result", async () => {
  const row = { a: null, b: { c: null, d: ["é", null] } };
  const frame = spark.createDataFrame([row], "a int, b struct<c:int, d:array<string>>").coalesce(1);
  const saves = [
    (path, how) => frame.write.json(path, how),
    (path, how) => sc.parallelize([row]).saveAsJsonFile(path, how),
  ];
  const text = { lineSep: "\x1e", encoding: "windows-1252" };
  for (const save of saves) {
    const folder = folderOf();
    await save(`${folder}/kept`, { ...text, ignoreNullFields: false });
    await save(`${folder}/left`, { ignoreNullFields: true });
    expect(await sc.jsonFile(`${folder}/kept`, text).collect()).toEqual([row]);
    expect(await spark.read.json(`${folder}/kept`, text).collect()).toEqual([row]);
    expect(await sc.textFile(`${folder}/left`).collect()).toEqual(['{"b":{"d":["é",null]}}']);
  }
});

test("the short cut through JSON.parse gives what the full parser does", async () => {
  const number = fc.oneof(
    fc.integer().map(String),
    fc.bigInt(-(2n ** 65n), 2n ** 65n).map(String),
    fc.double({ noNaN: true, noDefaultInfinity: true }).map(String),
    fc.constantFrom("1.0", "1e2", "-0", "2.675", "1.005000000000000000001"),
  );
  const text = fc.oneof(fc.string({ unit: "binary" }), fc.constantFrom("", "12", "2024-01-02", "NaN", "\ud83d"));
  const leaf = fc.oneof(
    number,
    text.map(value => JSON.stringify(value)),
    fc.constantFrom("null", "true"),
  );
  const value = fc.oneof(
    leaf,
    leaf,
    fc.array(leaf, { maxLength: 2 }).map(items => `[${items}]`),
    fc
      .array(fc.tuple(fc.constantFrom("k", "2", "1"), leaf), { maxLength: 3 })
      .map(pairs => `{${pairs.map(([key, item]) => `"${key}":${item}`)}}`),
  );
  const types = [
    "int",
    "long",
    "double",
    "float",
    "decimal(30,2)",
    "string",
    "boolean",
    "date",
    "timestamp",
    "array<long>",
    "map<string,double>",
    "struct<k:string>",
  ];
  const samples = fc.sample(fc.tuple(fc.nat(types.length - 1), value), { seed: 1, numRuns: 4000 });
  // A plain line after each keeps the short cut in use, and a comment rules it out.
  const lines = samples.flatMap(([index, item]) => [`{"c${index}":${item}}`, "{}"]);
  const options = { allowComments: true, mode: "PERMISSIVE" } as const;
  const [quick, full] = [jsonOf(...lines), jsonOf(...lines.map(line => `${line}//`))];
  const schema = types.map((type, index) => `c${index} ${type}`).join();
  const rowsOf = file =>
    spark.read
      .json(file, { ...options, schema })
      .selectExpr("to_json(struct(*))")
      .collect();
  expect(await rowsOf(quick)).toEqual(await rowsOf(full));
  expect(await sc.jsonFile(quick, options).collect()).toEqual(await sc.jsonFile(full, options).collect());
});
