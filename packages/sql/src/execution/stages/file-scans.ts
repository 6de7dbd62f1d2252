import { planSplits } from "#driver";
import {
  build,
  columnsIn,
  factsOf,
  isVolatile,
  PlanColumn,
  type PlanExpression,
  passed,
  type Statement,
  statementText,
} from "#duckdb";
import { canSplit, isColumnar } from "#formats";
import type { FileRange, Split } from "#plan";
import { engineType } from "#schema";
import { isRemote } from "#storage";
import { shownName } from "../file-metadata.ts";
import { type Origin, rowBytes, type SourceTable } from "../sources.ts";
import { filtersOf } from "./filters.ts";
import { emptyTable } from "./flow.ts";
import type { Opened, ScanRequest } from "./scan-request.ts";
import { fileWideBytes } from "./sizing.ts";
import type { Staging } from "./staging.ts";

type FileOrigin = Origin & { kind: "files" };

/** A small file of Parquet may hold millions of rows. */
const DECODED_BYTES_WORTH_A_TASK = 16 * 2 ** 20;

/** The files whose folders satisfy the conditions that ask about nothing else. */
async function prunedFiles(
  staging: Staging,
  { table: { files, columns: own, folderColumns } }: FileOrigin,
  request: ScanRequest,
): Promise<FileRange[]> {
  const columns = request.columns.slice(own.length, own.length + folderColumns.length);
  const conditions = request.conditions.filter(
    condition => columnsIn([condition]).every(column => columns.includes(column)) && !isVolatile(condition),
  );
  if (columns.length === 0 || conditions.length === 0 || files.length === 0) return files;
  const asked = columnsIn(conditions).map(column => columns.indexOf(column));
  const textsOf = ({ folderValues }: FileRange): (string | null)[] => asked.map(index => folderValues![index]);
  const folderOf = (file: FileRange): string => JSON.stringify(textsOf(file));
  const folders = [...new Map(files.map(file => [folderOf(file), file])).values()];
  const rows = folders.map((file, index) => [
    build.integer(index),
    ...textsOf(file).map(value => (value === null ? build.null : build.string(value))),
  ]);
  const [number, ...texts] = rows[0].map(() => new PlanColumn("folder"));
  const values = asked.map((index, place) => ({
    column: columns[index],
    expression: build.cast(texts[place], engineType(folderColumns[index].type)),
  }));
  const from: Statement<never> = {
    kind: "select",
    items: [passed(number), ...values],
    from: { kind: "values", rows, columns: [number, ...texts] },
  };
  const matching = (where: PlanExpression[]): Promise<unknown[][] | undefined> => {
    const sql = statementText<never>({ kind: "select", items: [passed(number)], from, where }, String);
    return staging.optimiser.evaluate(sql, staging.timeZone).catch(() => undefined);
  };
  // A condition may fail for a folder whose rows another condition keeps from it. Tasks then have the last word.
  const matches = (await matching(conditions)) ?? (await matching(conditions.filter(each => !factsOf(each).canFail)));
  if (!matches) return files;
  const kept = new Set(matches.map(([index]) => folderOf(folders[index as number])));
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
  const { cores } = staging;
  const { settings } = staging.application;
  const files = await prunedFiles(staging, origin, request);
  const { positions } = request;
  const fields = positions.map(position => table.fields[position]);
  const rows = (table.rows * sizeOf(files)) / (sizeOf(all) || 1);
  const bytes = isColumnar(source) ? rows * rowBytes(fields) : sizeOf(files);
  const splits = planSplits(files, {
    minPartitions: Math.max(1, Math.min(cores, Math.floor(bytes / DECODED_BYTES_WORTH_A_TASK))),
    isGiven: false,
    cores,
    maxBytes: settings["spark.files.maxPartitionBytes"],
    canSplit: file => canSplit(source, file),
    packsFew: true,
  }).map((split): Split => ({ kind: "files", split }));
  const whole: Split = { kind: "files", split: { ranges: files } };
  const which = files.length < all.length ? `${files.length} of ${all.length} files` : `${all.length} files`;
  const read = `columns ${fields.map(({ name }) => shownName(name)).join(", ")}`;
  const isCheap =
    (isColumnar(source) && !files.some(({ path }) => isRemote(path))) || sizeOf(files) <= staging.smallBytes;
  return {
    spec: {
      kind: "files",
      source:
        source.format === "parquet"
          ? { ...source, filters: filtersOf(request.conditions, request.columns, table.fields) }
          : source,
      positions,
      empty: emptyTable(positions.map(index => engineType(table.fields[index].type))),
    },
    from: { kind: "splits", operator: { kind: "given" }, splits: splits.length > 0 ? splits : [whole], whole },
    bytes,
    wideBytes: fileWideBytes({ ...origin.table, files, rows }, fields),
    partitions: Math.max(1, splits.length),
    step: `scan ${origin.name} (${which.replace(/^1 files/, "1 file")}; ${read})`,
    // A bad row would be counted by every task that read it.
    isRepeatable: isCheap && !("badRows" in source && source.badRows.accumulator !== undefined),
  };
}
