// Files as people save them give the clean file's records, or an error that names the cause.
import { deflateSync, gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { localContext } from "../api/session.ts";
import { fileOf, folderOf } from "./folder.ts";

const sc = await localContext();

const utf16 = (text: string) => Buffer.from(text, "utf16le");

describe.each([
  {
    name: "people.csv",
    clean: "id,name\n1,Zoë\n2,René\n",
    read: (path, options?) => sc.csvFile(path, { header: true, inferSchema: true, ...options }),
    records: [
      { id: 1, name: "Zoë" },
      { id: 2, name: "René" },
    ],
  },
  {
    name: "people.jsonl",
    clean: '{"name":"Zoë"}\n{"name":"René"}\n',
    read: (path, options?) => sc.jsonFile(path, options),
    records: [{ name: "Zoë" }, { name: "René" }],
  },
  {
    name: "people.txt",
    clean: "Ms Zoë\nRené\n",
    read: (path, options?) => sc.textFile(path, options),
    records: ["Ms Zoë", "René"],
  },
])("$name", ({ name, clean, read, records }) => {
  test.each([
    ["a byte order mark", name, `\ufeff${clean}`],
    ["UTF-16", name, utf16(`\ufeff${clean}`)],
    ["big-endian UTF-16", name, utf16(`\ufeff${clean}`).swap16()],
    ["compressed UTF-16", `${name}.gz`, gzipSync(utf16(`\ufeff${clean}`))],
    ["CRLF", name, clean.replaceAll("\n", "\r\n")],
    ["CR", name, clean.replaceAll("\n", "\r")],
    ["no last line end", name, clean.trimEnd()],
    ["an upper-case extension", name.toUpperCase(), clean],
    ["an upper-case .GZ", `${name}.GZ`, gzipSync(clean)],
  ])("with %s", async (_, name, contents) => {
    expect(await read(fileOf(name, contents), { minPartitions: 3 }).collect()).toEqual(records);
  });

  test.each([
    ["Latin-1", Buffer.from(clean, "latin1"), "windows-1252"],
    ["UTF-16 with no mark", utf16(clean), "utf-16le"],
    ["big-endian UTF-16 with no mark", utf16(clean).swap16(), "utf-16be"],
  ])("in %s is an error whose cure works", async (_, contents, encoding) => {
    const file = fileOf(name, contents);
    await expect(read(file).collect()).rejects.toThrow(new RegExp(`${file} .*UTF-8.*encoding: "${encoding}"`));
    expect(await read(file, { encoding, minPartitions: 3 }).collect()).toEqual(records);
  });

  test.each([
    ["utf-16", utf16(`\ufeff${clean}`).swap16()],
    ["latin1", utf16(`\ufeff${clean}`)],
    ["latin1", `\ufeff${clean}`],
  ])("read as %s follows its byte order mark (%#)", async (encoding, contents) => {
    expect(await read(fileOf(name, contents), { encoding, minPartitions: 3 }).collect()).toEqual(records);
  });

  test.each([
    ["gzip", gzipSync(clean), /is compressed.*\.gz/],
    ["a zip archive or a workbook", Buffer.from("PK\x03\x04\x14\0\0\0"), /is a zip archive or an Excel workbook/],
    ["a tar archive", `${"in".padEnd(257, "\0")}ustar`.padEnd(1024, "\0"), /is a tar archive.*Unpack/],
    ["UTF-32", Buffer.from("fffe000061000000", "hex"), /is UTF-32/],
    ["Parquet", Buffer.from("PAR1\x15\x04\x15\x10"), /is Parquet.*parquetFile/],
  ])("that is really %s says so", async (_, contents, message) => {
    await expect(read(fileOf(name, contents)).collect()).rejects.toThrow(message);
  });
});

test("a partition from the middle of a UTF-16 file names the encoding too", () => {
  const lines = sc.textFile(fileOf("in.txt", utf16(`Name\n${"René\n".repeat(9)}`).swap16()), 2);
  return expect(sc.runJob(lines, rows => [...rows], [1])).rejects.toThrow(/is UTF-16, not UTF-8.*utf-16be/);
});

describe("CSV", () => {
  const read = (text: string, options = {}) =>
    sc.csvFile(fileOf("in.csv", text), { header: true, ...options }).collect();
  const rows = [
    { id: "1", note: 'say "hi", twice' },
    { id: "2", note: "up\ndown" },
  ];
  const clean = 'id,note\n1,"say ""hi"", twice"\n2,"up\ndown"\n';
  const separatedBy = (separator: string) => clean.replace(/^(\w+),/gm, `$1${separator}`);

  test.each([
    ["quoted line ends", clean],
    ["semicolons", separatedBy(";")],
    ["tabs", separatedBy("\t")],
    ["bars", separatedBy("|")],
    ["Excel's sep= line", `sep=;\n${separatedBy(";")}`],
    ["Spark's backslashes", clean.replaceAll('""hi""', '\\"hi\\"')],
    ["blank rows", `\n${clean.replace(/^\d/gm, " \n\r\n$&")}\n\n`],
    ["every field quoted", clean.replace(/^(\w+),(note)?/gm, (_, id, note) => `"${id}",${note ? '"note"' : ""}`)],
    ["a separator after each row", clean.replace(/"$/gm, '",')],
  ])("with %s", async (_, text) => {
    expect(await read(text, { minPartitions: 4 })).toEqual(rows);
  });

  test.each(["Orders in May\n\n", "Orders in May,\n,\n", "Orders\nMay, 2027\n"])("under the title %j", async title => {
    await expect(read(title + clean)).rejects.toThrow(/title.*skipRows/s);
    expect(await read(title + clean, { skipRows: 2 })).toEqual(rows);
  });

  const [names, sales] = ["id,item,price,day\n", "1,tea,2.5,2027-01-03\n2,jam,4,2027-02-11\n3,fig,,2027-03-21\n"];

  test.each([
    ["names of groups", "Goods,,Sale,\n"],
    ["repeated names of groups", "Goods,Goods,Sale,Sale\n"],
    ["a title in the middle", ",Sales in May,,\n"],
    ["a title and a date", "Sales,,,2027-05-31\n"],
    ["a title of four words", "Sales,May,North,draft\n"],
  ])("with %s above the header", async (_, top) => {
    await expect(read(top + names + sales)).rejects.toThrow(/"id" in a column of figures.*skipRows/s);
    expect(await read(top + names + sales, { skipRows: 1 })).toEqual(await read(names + sales));
    expect(await read(top + names + sales, { skipRows: 0 })).toHaveLength(4);
  });

  test.each([",,EUR,\n", ",name,(EUR),\n", "no.,name,EUR,date\n", "-,-,$,\n", "--,----,-----,---\n"])(
    "with the units %j below the header",
    async units => {
      await expect(read(names + units + sales)).rejects.toThrow(/second row, of names or units.*headerRows: 2/s);
      expect(await read(names + units + sales, { headerRows: 2, minPartitions: 9 })).toEqual(await read(names + sales));
    },
  );

  test("with a title and no header", () =>
    expect(read(`Sales,,,\n${sales}`, { header: false })).rejects.toThrow(/looks like a title, not data.*skipRows/s));

  test.each([
    ["an index with no name", ",item,size\na,tea,big\nb,jam,2\nc,fig,3\n", {}],
    ["missing values first", "item,price,n\ntea,NA,n/a\njam,2,1\nfig,3,1\n", {}],
    ["a null in brackets first", "item,price\ntea,(null)\njam,2\nfig,3\n", {}],
    ...["<NA>", "NaT", "undefined", "n.a.", "not available", "<0.5"].map((mark): [string, string, object] => [
      `${mark} twice in its first row`,
      `item,price,n\ntea,${mark},${mark}\njam,2,1\nfig,3,1\n`,
      {},
    ]),
    ["its own null first", "item,price,n\ntea,gone,gone\njam,2,1\nfig,3,1\n", { nullValue: "gone" }],
    ["one word among figures", "item,version\ntea,latest\njam,2\nfig,3\n", {}],
    ["a sparse first row", "tea,,\njam,2,1\nfig,3,1\n", { header: false }],
  ])("with %s is an ordinary file", async (_, text, options) => {
    expect(await read(text, options)).toHaveLength(3);
  });

  test("a title of several lines does not hide the separator of a short table", () =>
    expect(read("Orders\nin May\na;b\n1;2\n")).rejects.toThrow(/Line 3 .*skipRows/));

  test("a separator that cannot be told is asked for", () =>
    expect(read("a,b;c\n1,2;3\n")).rejects.toThrow(/could be separated by "," or by ";"/));

  test.each([
    ["a long row", "a,b\n1,2\n1,2,3\n", {}, /Line 3 of .*in\.csv has 3 fields, but the header has 2/],
    ["a space before a quote", 'a, b\n1, "x, y"\n', {}, /Line 2 .*ignoreLeadingWhiteSpace/],
    ["a header taken for a row", "a\n1\n", { header: false, schema: "a INT" }, /Line 1 .*header: true/],
    ["an open quote", 'a,b\n1,"x\n2,y\n', {}, /Line 2 of .*in\.csv opens a quote that is never closed/],
    [
      "a value of another type",
      "a,b\n1,x\n",
      { schema: "a INT, b DATE" },
      /Line 2 of .*in\.csv has "x" in the column b/,
    ],
  ])("%s is an error with its line", (_, text, options, message) =>
    expect(read(text, options)).rejects.toThrow(message),
  );

  test("a schema in another order than the header is an error, and swaps no values", () =>
    expect(read("a,b\n1,2\n", { schema: "b INT, a INT" })).rejects.toThrow(/has b in another place than the header/));

  test("each file's header is dropped once, and one that differs is an error", async () => {
    const files = { "a.csv": "k,v\na,1\n", "b.csv": "k,v\n", "c.csv": "\ufeffK,V\r\nc,3" };
    const keys = (folder: string) =>
      sc
        .csvFile(folder, { header: true, minPartitions: 9 })
        .map(row => row.k)
        .collect();
    expect(await keys(folderOf(files))).toEqual(["a", "c"]);
    await expect(keys(folderOf({ ...files, "d.csv": "v,k\n4,d\n" }))).rejects.toThrow(/d\.csv has the header \(v, k\)/);
  });

  test("rows that are dropped on request are counted once, though inference reads them too", async () => {
    const badRecords = sc.longAccumulator();
    const kept = await read("a,b\n1,2\n1,2,3\n4,5\n", { mode: "DROPMALFORMED", inferSchema: true, badRecords });
    expect([kept, badRecords.value]).toEqual([
      [
        { a: 1, b: 2 },
        { a: 4, b: 5 },
      ],
      1,
    ]);
  });
});

describe("JSON", () => {
  const read = (text: string, options = {}) => sc.jsonFile(fileOf("in.json", text), options).collect();

  test("blank lines are passed over", async () => expect(await read('\n{"a":1}\n \t\n2\n\n')).toEqual([{ a: 1 }, 2]));

  test("an array over many lines is an error whose cure works", async () => {
    const text = JSON.stringify([{ a: 1 }, { a: 2 }], null, 2);
    await expect(read(text)).rejects.toThrow(/Line 1 of .*in\.json is not JSON.*multiLine: true/);
    expect(await read(text, { multiLine: true })).toEqual([{ a: 1 }, { a: 2 }]);
  });

  test("a broken line is an error, or on request is kept as text or dropped", async () => {
    const text = '{"a":1}\n{"a":';
    await expect(read(text)).rejects.toThrow(/Line 2 of .*in\.json is not JSON.*DROPMALFORMED/);
    expect(await read(text, { mode: "PERMISSIVE" })).toEqual([{ a: 1 }, { _corrupt_record: '{"a":' }]);
    expect(await read(text, { mode: "DROPMALFORMED" })).toEqual([{ a: 1 }]);
  });
});

test.each([
  ["textFile", "gz"],
  ["textFile", "deflate"],
  ["wholeTextFiles", "gz"],
  ["csvFile", "csv.gz"],
  ["jsonFile", "json.gz"],
  ["parquetFile", "parquet"],
  ["sequenceFile", "seq"],
  ["objectFile", "bin"],
])("%s refuses a .%s file of no bytes", (source, extension) =>
  expect(sc[source](fileOf(`in.${extension}`, "")).count()).rejects.toThrow(
    new RegExp(`in.${extension} is cut short: it has 0 bytes.*remove it`),
  ),
);

describe.each([
  ["gz", gzipSync],
  ["deflate", deflateSync],
])("after the end of a .%s file", (extension, compress) => {
  const read = (...rest: Buffer[]) =>
    sc.textFile(fileOf(`in.${extension}`, Buffer.concat([compress("one\n"), ...rest]))).collect();

  test.each([8, 8e6])("%d zeros are padding, but data beyond them is an error", async zeros => {
    expect(await read(Buffer.alloc(zeros))).toEqual(["one"]);
    await expect(read(Buffer.alloc(zeros), compress("two\n"))).rejects.toThrow(`in.${extension} is cut short, damaged`);
  });
});

test("an empty text file, and an archive of one, have no lines", async () =>
  expect(await sc.textFile(folderOf({ a: "", "b.gz": gzipSync("") })).collect()).toEqual([]));

describe.each([
  { extension: "gz", archive: gzipSync("one\ntwo\n") },
  { extension: "zst", archive: Buffer.from("28b52ffd04584100006f6e650a74776f0ae6a60e40", "hex") },
  {
    extension: "bz2",
    archive: Buffer.from(
      "425a6839314159265359a7142b77000002c180001002018480200021800c0238f51b8bb9229c2848538a15bb80",
      "hex",
    ),
  },
])("a .$extension file", ({ extension, archive }) => {
  const read = (bytes: Buffer) => sc.textFile(fileOf(`in.${extension}`, bytes), 4);

  test("is one partition, with all its members", async () => {
    expect(
      await read(Buffer.concat([archive, archive]))
        .glom()
        .collect(),
    ).toEqual([["one", "two", "one", "two"]]);
  });

  test("that is cut short anywhere is an error that names it", async () => {
    const twice = Buffer.concat([archive, archive]);
    const lengths = Array.from(twice.keys()).filter(length => length !== archive.length);
    const ends = await Promise.allSettled(lengths.map(length => read(twice.subarray(0, length)).count()));
    expect(lengths.filter((_, i) => !ends[i].reason?.message.includes(`in.${extension} is cut short`))).toEqual([]);
  });

  test("with a changed byte is an error", async () => {
    const changed = Buffer.from(archive);
    changed[extension === "bz2" ? 30 : 11] ^= 1;
    await expect(read(changed).collect()).rejects.toThrow(`in.${extension} is cut short`);
  });
});
