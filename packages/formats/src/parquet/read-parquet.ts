import { HibanaError } from "#base";
import { asQueryError, connectForFiles, readRows, Scratch } from "#duckdb";
import type { ParquetSource } from "#plan";
import { column, type Field, NULL, quoteText } from "#schema";
import { type OpenRange, type Reading, wait } from "../reading.ts";
import { folderFieldAdder } from "../table/folder-columns.ts";
import { damageError, showsDamage } from "./damage.ts";
import { fittedColumn } from "./fit.ts";
import { scanParquet, scanSql } from "./scan.ts";
import { plainColumns, twinNames } from "./stored-type.ts";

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
  try {
    const needs = stored && { columns: stored.map(name => column(name, NULL)), positions: [...stored.keys()] };
    const scan = yield* wait(scanParquet(input, range, scratch, needs));
    if (scan.rows === 0) return;
    const columns = chosenColumns(scan.footer.columns, stored, range.path);
    const fitting = { origin: quoteText(range.path), advice: "its own type", givesDates: true };
    const list = columns.map(column => fittedColumn(scan.footer.columns, column, fitting)).join(", ") || "NULL";
    const batches = readRows(connection, `SELECT ${list} FROM ${scanSql(scan)}`, columns, "object");
    let count = 0;
    for (let step = yield* wait(batches.next()); !step.done; step = yield* wait(batches.next())) {
      input.verify();
      count += step.value.length;
      const { length, at } = step.value;
      if (task.takesByteLines) yield step.value as never;
      else yield addFolderFields(Array.from({ length }, (_, row) => at(row)));
    }
    // A stream that fails just ends.
    if (count !== scan.rows) throw damageError(range.path);
    task.countBytes(range.end - range.start);
  } catch (error) {
    input.verify();
    throw showsDamage(error) ? damageError(range.path) : asQueryError(error);
  } finally {
    connection.closeSync();
    scratch.remove();
  }
}
