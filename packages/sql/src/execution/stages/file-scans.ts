import { planSplits } from "#driver";
import { allOf, columnsIn, print } from "#duckdb";
import { canSplit } from "#formats";
import type { FileRange, Split } from "#plan";
import { engineType, quoteText } from "#schema";
import { isS3 } from "#storage";
import { type Origin, rowBytes, type SourceTable } from "../sources.ts";
import { emptyTable, isVolatile } from "./flow.ts";
import type { Opened, ScanRequest } from "./scans.ts";
import type { Staging } from "./staging.ts";

type FileOrigin = Origin & { kind: "files" };

/** The files whose folders satisfy the conditions that ask about nothing else. */
async function prunedFiles(
  staging: Staging,
  { fields }: SourceTable,
  { table: { files, columns: own } }: FileOrigin,
  request: ScanRequest,
): Promise<FileRange[]> {
  const columns = request.columns.slice(own.length);
  const conditions = request.conditions.filter(
    condition => columnsIn(condition).every(column => columns.includes(column)) && !isVolatile(print(condition)),
  );
  if (columns.length === 0 || conditions.length === 0 || files.length === 0) return files;
  const folderOf = ({ folderValues }: FileRange): string =>
    folderValues!.map(value => (value === null ? "NULL" : quoteText(value))).join();
  const folders = [...new Set(files.map(folderOf))];
  const rows = folders.map((values, index) => `(${values}, ${index})`);
  const values = columns.map(
    (column, index) => `CAST(#${index + 1} AS ${engineType(fields[own.length + index].type)}) AS ${column}`,
  );
  const sql = `SELECT folder FROM (SELECT ${values}, #${columns.length + 1} AS folder FROM (VALUES ${rows})) WHERE ${allOf(conditions)}`;
  // A condition may fail for a folder whose rows another condition keeps from it. Tasks then have the last word.
  const matches = await staging.optimiser.evaluate(sql, staging.timeZone).catch(() => undefined);
  if (!matches) return files;
  const kept = new Set(matches.map(([index]) => folders[index as number]));
  return files.filter(file => kept.has(folderOf(file)));
}

const sizeOf = (files: FileRange[]): number => files.reduce((sum, { size }) => sum + size, 0);

export async function openFiles(
  staging: Staging,
  table: SourceTable,
  origin: FileOrigin,
  request: ScanRequest,
): Promise<Opened> {
  const { source, files: all } = origin.table;
  const { defaultParallelism: cores, settings } = staging.application;
  const files = await prunedFiles(staging, table, origin, request);
  const { positions } = request;
  const fields = positions.map(position => table.fields[position]);
  const splits = planSplits(files, {
    minPartitions: 1,
    isGiven: false,
    cores,
    maxBytes: settings["spark.files.maxPartitionBytes"],
    canSplit: file => canSplit(source, file),
    packsFew: true,
  }).map((split): Split => ({ kind: "files", split }));
  const whole: Split = { kind: "files", split: { ranges: files } };
  const isColumnar = source.format === "parquet";
  const which = files.length < all.length ? `${files.length} of ${all.length} files` : `${all.length} files`;
  const read = `columns ${fields.map(({ name }) => name).join(", ")}`;
  const isCheap = (isColumnar && !files.some(({ path }) => isS3(path))) || sizeOf(files) <= staging.smallBytes;
  return {
    spec: {
      kind: "files",
      source,
      positions,
      empty: emptyTable(positions.map(index => engineType(table.fields[index].type))),
    },
    from: { kind: "splits", operator: { kind: "given" }, splits: splits.length > 0 ? splits : [whole], whole },
    bytes: isColumnar ? ((table.rows * sizeOf(files)) / (sizeOf(all) || 1)) * rowBytes(fields) : sizeOf(files),
    partitions: Math.max(1, splits.length),
    step: `scan ${origin.name} (${which.replace(/^1 files/, "1 file")}; ${read})`,
    // A bad row would be counted by every task that read it.
    isRepeatable: isCheap && !("badRows" in source && source.badRows.accumulator !== undefined),
  };
}
