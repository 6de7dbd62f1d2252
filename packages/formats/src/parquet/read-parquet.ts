import { HibanaError } from "#base";
import { asQueryError, connectForFiles, faultOfFile, readRows, Scratch } from "#duckdb";
import type { FileRange, ParquetSource } from "#plan";
import { type Field, quoteText } from "#schema";
import { type OpenRange, type Reading, wait } from "../reading.ts";
import { folderFieldAdder } from "../table/folder-columns.ts";
import { fittedColumn, REFUSAL_START } from "./fit.ts";
import { scanParquet, scanSql } from "./scan.ts";
import { plainColumns, twinNames } from "./stored-type.ts";

/** Nothing tells damage from a feature that DuckDB lacks, so the message allows for both. */
function unreadableError(file: FileRange, error: unknown, readPath: string): unknown {
  if (error instanceof HibanaError) return error;
  const reason = faultOfFile(error)?.replaceAll(readPath, file.path);
  if (reason === undefined || reason.startsWith(REFUSAL_START)) return asQueryError(error);
  return new HibanaError(
    `${file.path} cannot be read as Parquet: ${reason}. If other programs read it, have one write it again with ` +
      "default encodings. If not, restore it from a copy.",
  );
}

function chosenColumns(present: Field[], names: string[] | undefined, path: string): Field[] {
  const chosen =
    names?.map(name => {
      const column = present.find(column => column.name === name);
      if (column) return column;
      throw new HibanaError(
        `${path} has no column ${name}. Its columns are: ${present.map(({ name }) => name).join(", ")}.`,
      );
    }) ?? present;
  for (const column of chosen) {
    const twins = twinNames([column]);
    if (!twins) continue;
    throw new HibanaError(
      `The column ${column.name} of ${path} has the fields ${twins.join(" and ")}, which have one name but for case. ` +
        "Leave it out with { columns }, or use spark.read with a schema that spells one of them.",
    );
  }
  return plainColumns(chosen);
}

/** Each file gives its values in its own types, since records need not agree. */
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
    const scan = yield* wait(scanParquet(input, range, scratch));
    if (scan.rows === 0) return;
    readPath = scan.path;
    const columns = chosenColumns(scan.footer.columns, stored, range.path);
    const fitting = { origin: quoteText(range.path), advice: "its own type" };
    const list = columns.map(column => fittedColumn(scan.footer.columns, column, fitting)).join(", ") || "NULL";
    const batches = readRows(connection, `SELECT ${list} FROM ${scanSql(scan)}`, columns, "object");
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
