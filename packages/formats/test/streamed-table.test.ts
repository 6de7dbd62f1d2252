import { expect, test } from "vitest";
import { connectForFiles } from "#duckdb";
import { LOCAL_FILES } from "#storage";
import { openTable } from "../src/query/open-table.ts";
import { fileOf, newTask } from "./harness.ts";

test("one query may scan a streamed split twice", async () => {
  const file = await LOCAL_FILES.stat(fileOf(Array.from({ length: 5000 }, (_, index) => `${index}\n`).join("")));
  const task = newTask();
  const connection = await connectForFiles(task.scratchDir);
  const source = { format: "text", decoding: { encoding: "utf-8", onInvalid: "error" } } as const;
  const split = { ranges: [{ ...file, start: 0, end: file.size }] };
  const { sql, close } = await openTable(source, split, [0], task, connection, () => {});
  const pairs = await connection.runAndReadAll(`SELECT count(*) FROM ${sql} a, ${sql} b WHERE a.c0 = b.c0 || '0'`);
  expect(pairs.getRows()).toEqual([[499n]]);
  await close();
  connection.closeSync();
});
