import { describe, expect, test, vi } from "vitest";
import { localContext } from "../api/session.ts";
import { fileOf, folderOf } from "./folder.ts";

const sc = await localContext({ "spark.log.level": "ERROR" });

const read = (text: string, options = {}) =>
  sc.csvFile(fileOf("in.csv", text), { header: true, timeZone: "UTC", ...options }).collect();
const infer = (text: string, options = {}) => read(text, { inferSchema: true, minPartitions: 3, ...options });

/** The values of a column `v` in a file of semicolons, and what was said of it. */
async function column(values: string[], options = {}) {
  const log = vi.spyOn(sc.application.log, "write");
  const rows = await infer(`k;v\n${values.map(value => `a;${value}\n`).join("")}`, options);
  const warnings = log.mock.calls.filter(([level]) => level === "WARN").map(([, message]) => message);
  log.mockRestore();
  return { values: rows.map(row => row.v), warnings };
}

describe("inference", () => {
  const days = [new Date("2027-05-03"), new Date("2026-12-25")];
  const times = [new Date("2027-05-03T00:20Z"), new Date("2026-12-25T23:00:01Z")];

  test.each([
    [["03/05/2027", "25/12/2026"], days],
    [["5/3/2027", "12/25/2026"], days],
    [["3.5.2027", "25.12.2026"], days],
    [["2027/05/03", "2026/12/25"], days],
    [["2027-5-3", "2026-12-25"], days],
    [["03-MAY-2027", "25-DEC-2026"], days],
    [["May 3, 2027", "December 25, 2026"], days],
    [["03/05/2027 00:20", "25/12/2026 23:00:01"], times],
    [["5/3/2027 12:20 AM", "12/25/2026 11:00:01 PM"], times],
    [["2027-05-03 00:20:00 UTC", "2026-12-26 08:00:01 Asia/Tokyo"], times],
    [
      ["7", "1.234", "-9,5"],
      [7, 1234, -9.5],
    ],
    [
      ["1 234,5", "0,125"],
      [1234.5, 0.125],
    ],
    [
      ["1.5", "1,234", "−2"],
      [1.5, 1234, -2],
    ],
    [
      ["1,234", "1,234,567"],
      [1234, 1234567],
    ],
    [
      ["1.234", "2.500"],
      [1.234, 2.5],
    ],
  ])("reads %j in its one way", async (texts, values) => {
    expect(await column(texts)).toEqual({ values, warnings: [] });
  });

  test.each([
    [["03/05/2027", "04/05/2027"], /dateFormat: "d\/M\/yyyy"/, { dateFormat: "d/M/yyyy" }, days[0]],
    [["1,234", "12"], /locale/, { locale: "de-DE" }, 1.234],
    [["1.234.567", "12"], /locale/, { locale: "de-DE" }, 1234567],
    [["1.5", "n/a", "2"], /"n\/a".*nullValue/, { nullValue: "n/a" }, 1.5],
    [["03/05/27", "25/12/26"], /dateFormat/, { dateFormat: "dd/MM/yy" }, days[0]],
  ])("leaves %j as text, with a warning whose cure works", async (texts, warning, cure, first) => {
    const { values, warnings } = await column(texts);
    expect([values, warnings]).toEqual([texts, [expect.stringMatching(warning)]]);
    expect(warnings[0]).toContain("The column v of");
    expect((await column(texts, cure)).values[0]).toEqual(first);
  });

  test.each([[["10.0.0.1", "10.0.0.2"]], [["tea", "1", "jam"]], [["2027-05", "2027-06"]], [["1.2.10", "1.3.11"]]])(
    "says nothing of the text %j",
    async texts => expect(await column(texts)).toEqual({ values: texts, warnings: [] }),
  );

  test("does not take 1.234 for a fraction beside decimal commas", async () =>
    expect(await infer("a;b\n1.234;9,5\n")).toEqual([{ a: "1.234", b: 9.5 }]));

  test.each(['id, name\n1, "Bo, Jr"\n2, Al\n', 'id ,name \n1 ,"Bo, Jr"\n2 ,Al  \n'])("trims %j", async text => {
    expect(await infer(text)).toEqual(await infer('id,name\n1,"Bo, Jr"\n2,Al\n'));
  });

  test("makes no column of a separator that ends every line", async () =>
    expect(await infer("id,n,\n1,2,\n")).toEqual([{ id: 1, n: 2 }]));

  test("warns of lines of bare separators", async () => {
    const log = vi.spyOn(sc.application.log, "write");
    expect(await infer("a,b\n1,2\n,\n")).toHaveLength(2);
    expect(log).toHaveBeenCalledWith("WARN", expect.stringMatching(/bare separators.*has 1\./));
    log.mockRestore();
  });

  test("keeps a space that only some fields have", async () =>
    expect(await infer("id,name\n1, Al\n")).toEqual([{ id: 1, name: " Al" }]));
});

describe("a footer", () => {
  const table = "id,item,price\n1,tea,2.5\n2,jam,4\n3,fig,1\n";

  test.each(["Total,,7.5\n", ",Total,7.5\n,,\n", "\n(3 rows affected)\n", "Source: the shop,,\n", "Prices in euros\n"])(
    "%j is an error whose cures work",
    async footer => {
      await expect(infer(table + footer)).rejects.toThrow(/last row of .*in\.csv looks like a total.*skipFooter/);
      const lines = footer.trim().split("\n").length;
      expect(await infer(table + footer, { skipFooter: lines })).toEqual(await infer(table));
      expect(await infer(table + footer, { skipFooter: 0 })).toHaveLength(3 + lines);
    },
  );

  test("is skipped in a file of many chunks", async () =>
    expect(await read(`a,b\n${"1,2\n".repeat(30_000)}x,y\nz,z`, { skipFooter: 2 })).toHaveLength(30_000));

  test.each(["~", "||", "¶"])("is skipped where lines end in %s", async lineSep => {
    const text = ["a,b", ...Array(20_000).fill("1,x\ny"), "Total,6", " ", "(3 rows)", "\n"].join(lineSep);
    expect(await read(text, { lineSep, skipFooter: 2 })).toEqual(Array(20_000).fill({ a: "1", b: "x\ny" }));
  });

  test.each(["A4,nut,3\n", "4,Total,3\n5,nut,1\n", "n/a,,\n"])("is not found in %j", async rows =>
    expect((await infer(table + rows)).length).toBeGreaterThan(3),
  );
});

describe("the column for bad rows", () => {
  const text = 'a,b\n1,2\nx,"3"\n4,5,6\n7\n';

  test.each([
    ["_corrupt_record", {}],
    ["bad", { columnNameOfCorruptRecord: "bad", mode: "PERMISSIVE" }],
  ])("named %s holds their text", async (name, options) => {
    expect((await read(text, { schema: `a INT, ${name} STRING, b INT`, ...options })).map(Object.values)).toEqual([
      [1, null, 2],
      [null, 'x,"3"', 3],
      [4, "4,5,6", 5],
      [7, "7", null],
    ]);
  });

  test("is not counted as a field", async () =>
    expect(await read(text, { schema: "a INT, b INT, _corrupt_record STRING", mode: "DROPMALFORMED" })).toEqual([
      { a: 1, b: 2, _corrupt_record: null },
    ]));
});

test.each([
  ['a,b,c\n"",,NA\n', {}, [null, null, "NA"]],
  ['a,b,c\n"",,NA\n', { nullValue: "NA" }, ["", null, null]],
  ['a,b\n"",\n', { emptyValue: "none" }, ["none", null]],
  ["a,b\n?,big\n", { inferSchema: true, nanValue: "?", positiveInf: "big" }, [Number.NaN, Infinity]],
  ["a\n2027-05-03\n", { inferSchema: true, preferDate: false, timeZone: "+09:00" }, [new Date("2027-05-02T15:00Z")]],
  ["a\n1\n", { inferSchema: true, samplingRatio: 0.1, charset: "latin1" }, [1]],
  ['a,b~x\ny,"1~2"~\n', { lineSep: "~" }, ["x\ny", "1~2"]],
  ["a,b\r\nx\ny,z\r\n", { lineSep: "\r\n" }, ["x\ny", "z"]],
  ['a|b|c|\n1|"2"||\n', { sep: "|", lineSep: "|\n" }, ["1", "2", null]],
  ["a|~|b|^|1|~|2|^|", { sep: "|~|", lineSep: "|^|" }, ["1", "2"]],
  ["a,b;1,2;", { lineSep: ";" }, ["1", "2"]],
  ["a,b\t 1,\t", { lineSep: "\t", ignoreLeadingWhiteSpace: true }, ["1", null]],
  ['a\n"1,234.50"\n', { schema: "a DECIMAL(9,2)" }, [1234.5]],
  ["a,b\n,1\n", { schema: "a INT NOT NULL COMMENT 'x', b INT" }, [null, 1]],
  ["1,2,3,4\n", { header: false, schema: "2020 INT, 1st INT, größe INT, order INT" }, [1, 2, 3, 4]],
])("%j with %j", async (text, options, values) => {
  expect((await read(text, options)).map(Object.values)).toEqual([values]);
});

test.each([
  ["a INT, a INT", /two columns named a/],
  ["a, b", /a type for each name/],
  ["a INT, b TEXT", /no type `text`/],
  ["a INT, b ARRAY<INT>", /CSV has no array columns/],
  ["a DECIMAL(9,2), b INT", /"1,5" in the column a.*locale/],
])("the schema %j is an error", (schema, message) =>
  expect(async () => read('a,b\n"1,5",2\n', { schema })).rejects.toThrow(message),
);

test("a schema may follow a header that has its folder's column", async () => {
  const folder = folderOf({ "day=2/a.csv": "id,day,n\n1,2,3\n" });
  const rows = await sc.csvFile(folder, { header: true, schema: "id INT, day INT, n INT" }).collect();
  expect(rows).toEqual([{ id: 1, day: 2, n: 3 }]);
});

test("a sep that holds the lineSep is refused", () =>
  expect(async () => read("a~~b~", { sep: "~~", lineSep: "~" })).rejects.toThrow(/sep must be .*no line end/));

test("text is cut at a lineSep that overlaps itself, across buffers", async () => {
  const lines = Array.from({ length: 20_000 }, (_, i) => `|${i}\n`);
  expect(await sc.textFile(fileOf("in.txt", lines.join("||")), { lineSep: "||" }).collect()).toEqual(lines);
});
