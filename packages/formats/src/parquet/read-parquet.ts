import { HibanaError } from "#base";
import { connectForFiles, readRows, Scratch } from "#duckdb";
import type { ParquetSource } from "#plan";
import { quoteName } from "#schema";
import { type OpenRange, type Reading, wait } from "../reading.ts";
import { folderFieldAdder } from "../table/folder-columns.ts";
import { columnsAt, scanParquet, unreadableError } from "./scan.ts";

export function* readParquet({ input, range, task }: OpenRange, { select, folderColumns }: ParquetSource): Reading {
  const isWanted = folderColumns.map(({ name }) => select?.includes(name) ?? true);
  const addFolderFields = folderFieldAdder(
    folderColumns.filter((_, i) => isWanted[i]),
    { ...range, folderValues: range.folderValues?.filter((_, i) => isWanted[i]) },
  );
  const stored = select?.filter(name => !folderColumns.some(column => column.name === name));
  const scratch = new Scratch(task.scratchDir);
  const connection = yield* wait(connectForFiles(task.scratchDir));
  let readPath = range.path;
  try {
    const scan = yield* wait(scanParquet(connection, input, range, scratch));
    if (scan.rows === 0) return;
    readPath = scan.path;
    const present = yield* wait(columnsAt(connection, scan.path));
    const columns = (stored ?? present.map(column => column.name)).map(name => {
      const column = present.find(column => column.name === name);
      if (column) return column;
      throw new HibanaError(
        `${range.path} has no column ${name}. Its columns are: ${present.map(({ name }) => name).join(", ")}.`,
      );
    });
    const list = columns.map(({ name }) => quoteName(name)).join(", ") || "NULL";
    const batches = readRows(connection, `SELECT ${list} FROM ${scan.sql}`, columns, "object");
    let count = 0;
    for (let step = yield* wait(batches.next()); !step.done; step = yield* wait(batches.next())) {
      input.verify();
      count += step.value.length;
      yield addFolderFields(step.value);
    }
    // A stream that fails just ends.
    if (count !== scan.rows) throw new Error(`only ${count} of ${scan.rows} rows could be read`);
    task.countBytes(range.end - range.start);
  } catch (error) {
    input.verify();
    throw unreadableError(range, error, readPath);
  } finally {
    connection.closeSync();
    scratch.remove();
  }
}
