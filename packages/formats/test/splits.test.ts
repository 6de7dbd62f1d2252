// However a file is cut, its ranges together give the records that were written, each once and in order.
import fs from "node:fs";
import { DuckDBInstance } from "@duckdb/node-api";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import { CHUNK_BYTES } from "../src/text/line-chunks.ts";
import { evenCuts, fileOf, readCut, written } from "./harness.ts";

fc.configureGlobal({ seed: 5, numRuns: 150 });

const decoding = { encoding: "utf-8", onInvalid: "error" } as const;
const badRows = { mode: "FAILFAST" } as const;
const textOf = (...units: string[]) => fc.string({ unit: fc.constantFrom(...units), maxLength: 12 });
const splitCount = fc.oneof(fc.integer({ min: 1, max: 8 }), fc.constant(Infinity));

/** With no bound on the count, the file is cut at every byte. */
const readIn = (count: number, source, file: string, throughDriver = false) =>
  readCut(source, file, evenCuts(file, Math.min(count, fs.statSync(file).size)), throughDriver ? () => {} : undefined);

describe("text", () => {
  const source = { format: "text", decoding } as const;
  const linesOf = (text: string) => (text === "" ? [] : text.replace(/(\r\n|\r|\n)$/, "").split(/\r\n|\r|\n/));

  test("at any split count", () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(textOf("a", " ", "é", "火", "🔥", "\n", "\r", "\r\n"), { maxLength: 4 }),
        splitCount,
        fc.boolean(),
        async (pieces, count, throughDriver) => {
          const text = pieces.join("");
          expect(await readIn(count, source, fileOf(text), throughDriver)).toEqual(linesOf(text));
        },
      ),
    ));

  test.each(["\r\n", "\r", "\n", "🔥"])("where %j meets both the end of a buffer and a split", async mark => {
    for (let shift = -4; shift <= 1; shift++) {
      const text = `a\n${"x".repeat(CHUNK_BYTES - 2 + shift)}${mark}b${mark}${"y".repeat(3 * CHUNK_BYTES)}`;
      const file = fileOf(text);
      for (const cuts of [[], [CHUNK_BYTES - 1], [CHUNK_BYTES], [CHUNK_BYTES + 1], evenCuts(file, 9)]) {
        expect(await readCut(source, file, cuts)).toEqual(linesOf(text));
      }
    }
  });

  test("a bad byte is reported by its line in the file, whichever range meets it", async () => {
    const file = fileOf(Buffer.from(`${"fine\r\n".repeat(20_000)}caf\xe9\n`, "latin1"));
    for (const count of [1, 2, 7]) await expect(readIn(count, source, file)).rejects.toThrow(`Line 20001 of ${file}`);
  });
});

describe("CSV", () => {
  const names = ["a", "b", "c"];
  const sourceOf = (separator: string, mark: string, hasHeader = true) => ({
    format: "csv",
    decoding,
    badRows,
    dialect: { separator, quote: '"', escape: mark, comment: "", trimsStart: false, trimsEnd: false },
    syntax: { nullValue: "", timeZone: "UTC" },
    skipRows: 0,
    hasHeader,
    columns: names.map(name => ({ name, type: { kind: "string" } })),
    folderColumns: [],
  });
  const field = textOf("x", " ", "火", ",", ";", '"', "\\", "\n", "\r\n").map(text => text || null);
  const rows = fc.array(fc.record({ a: field, b: field, c: field }, { noNullPrototype: true }), { maxLength: 6 });
  const marks = [fc.constantFrom(",", ";", "\t", "||"), fc.constantFrom('"', "\\")] as const;

  test("at any split count, with line ends and quotes within fields", () =>
    fc.assert(
      fc.asyncProperty(
        rows,
        ...marks,
        fc.constantFrom("\n", "\r\n", "\r", "\n\n"),
        fc.constantFrom("", "\ufeff"),
        fc.boolean(),
        splitCount,
        async (rows, separator, mark, lineEnd, start, hasHeader, count) => {
          const quoted = text => `"${text.replace(mark === "\\" ? /["\\]/g : /"/g, found => mark + found)}"`;
          const lineOf = fields =>
            fields.map(text => (/^[x火]*$/.test(text ?? "") ? text : quoted(text))).join(separator);
          const lines = [...(hasHeader ? [names] : []), ...rows.map(Object.values)].map(lineOf);
          const file = fileOf(start + lines.join(lineEnd));
          expect(await readIn(count, sourceOf(separator, mark, hasHeader), file)).toEqual(rows);
        },
      ),
    ));

  test("what is written is read back", () =>
    fc.assert(
      fc.asyncProperty(rows, ...marks, fc.boolean(), async (rows, separator, mark, quoteAll) => {
        const source = sourceOf(separator, mark);
        const format = { format: "csv", compression: "none", dialect: source.dialect, header: true, nullValue: "" };
        expect(await readIn(3, source, await written({ ...format, quoteAll }, rows))).toEqual(rows);
      }),
    ));

  test.each(["none", "gzip"])(
    "a field that looks like many rows spans buffers (compression: %s)",
    async compression => {
      const source = sourceOf(",", '"');
      const rows = Array.from({ length: 3000 }, (_, i) => ({
        a: `${i}`,
        b: i % 1000 === 500 ? "1,2,3\n".repeat(20_000) : i % 7 ? "plain" : 'say\n"hi"',
        c: "é",
      }));
      const format = { format: "csv", compression, dialect: source.dialect, header: true, nullValue: "" };
      const file = await written(format, rows);
      for (const count of compression === "gzip" ? [1] : [1, 2, 13]) {
        expect(await readIn(count, source, file)).toEqual(rows);
      }
    },
  );

  test("a broken row is reported by its line in the file, whichever range meets it", async () => {
    const file = fileOf(`a,b,c\n${'1,"x\ny",3\n'.repeat(10_000)}1,2,3,4\n1,2,3\n`);
    for (const count of [1, 2, 7]) {
      await expect(readIn(count, sourceOf(",", '"'), file)).rejects.toThrow(`Line 20002 of ${file} has 4 fields`);
    }
  });
});

test("JSON lines at any split count", () =>
  fc.assert(
    fc.asyncProperty(
      fc.array(fc.json({ maxDepth: 2 }), { maxLength: 5 }),
      fc.integer({ min: 1, max: 30 }),
      async (texts, count) => {
        // Long integers are bigints, which JSON.parse does not give.
        const lines = texts.filter(text => !/\d{16}/.test(text));
        const source = { format: "json", decoding, badRows, folderColumns: [] };
        expect(await readIn(count, source, fileOf(lines.join("\r\n")))).toEqual(lines.map(line => JSON.parse(line)));
      },
    ),
  ));

describe("binary formats", () => {
  const pairs = Array.from({ length: 20_000 }, (_, i) => [`key ${i} ${i % 9 ? "" : "火".repeat(i % 200)}`, i / 4]);
  const same = (found: unknown[], expected: unknown[]) =>
    expect(JSON.stringify(found) === JSON.stringify(expected)).toBe(true);

  test.each([
    { format: "sequence", compression: "none" },
    { format: "sequence", compression: "gzip" },
    { format: "object", compression: "none" },
  ] as const)("$format with compression $compression at any split count, and cut short", async format => {
    const file = await written(format, pairs);
    for (const count of [1, 2, 3, 17, 60]) same(await readIn(count, format, file, count === 3), pairs);
    const bytes = fs.readFileSync(file);
    for (const lost of [1, 5, 1001]) {
      const short = fileOf(bytes.subarray(0, -lost));
      for (const count of [1, 3]) await expect(readIn(count, format, short)).rejects.toThrow(`${short} is damaged`);
    }
  });

  test("records of a fixed length at any split count", async () => {
    const records = Array.from({ length: 20 }, (_, i) => Buffer.alloc(3, i));
    for (const count of [1, 7, Infinity]) {
      expect(await readIn(count, { format: "binaryRecords", recordBytes: 3 }, fileOf(Buffer.concat(records)))).toEqual(
        records,
      );
    }
  });

  test("Parquet of several row groups at any split count", async () => {
    const file = fileOf("");
    const connection = await (await DuckDBInstance.create(":memory:", { threads: "1" })).connect();
    const query = "SELECT range AS id, 'a longer text ' || range AS text FROM range(10000)";
    await connection.run(`COPY (${query}) TO '${file}' (FORMAT parquet, ROW_GROUP_SIZE 2048)`);
    const rows = Array.from({ length: 10_000 }, (_, id) => ({ id, text: `a longer text ${id}` }));
    for (const count of [1, 2, 3, 9]) {
      for (const throughDriver of [false, true]) {
        same(await readIn(count, { format: "parquet", folderColumns: [] }, file, throughDriver), rows);
      }
    }
  });
});
