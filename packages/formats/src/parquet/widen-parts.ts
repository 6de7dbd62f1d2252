import fs from "node:fs";
import os from "node:os";
import type { Column, ParquetOutput, PartReport, StagedPart } from "#plan";
import { changedError, childOf, type FileSystem } from "#storage";
import { copyTo, parquetOptions, sendFile } from "../duckdb/copy-out.ts";
import { connectForFiles } from "../duckdb/engine.ts";
import { Scratch } from "../duckdb/scratch.ts";
import { sqlColumns, widenedQuery } from "../duckdb/sql-text.ts";
import { widerColumns } from "../table/column-types.ts";
import { scanParquet } from "./scan.ts";

type Sink = ParquetOutput & { staging: string };

async function widenPart(
  sink: Sink,
  files: FileSystem,
  part: StagedPart,
  from: Column[],
  to: Column[],
): Promise<StagedPart> {
  const path = childOf(sink.staging, part.staged);
  const file = await files.stat(path);
  if (file?.kind !== "file") throw changedError(path);
  const connection = await connectForFiles(os.tmpdir());
  const scratch = new Scratch(os.tmpdir());
  const input = files.open(file);
  try {
    const { sql } = await scanParquet(connection, input, { ...file, start: 0, end: file.size }, scratch);
    const widened = scratch.newPath();
    await copyTo(connection, widenedQuery(sql, from, to), widened, parquetOptions(sink));
    await sendFile(widened, files.create(`${path}-widened`));
    return { ...part, staged: `${part.staged}-widened`, bytes: fs.statSync(widened).size };
  } finally {
    input.close();
    connection.closeSync();
    scratch.remove();
  }
}

/** Writes again, on the driver, each part whose columns are fewer or narrower than those of the whole output. */
export async function widenParts(sink: Sink, reports: PartReport[], files: FileSystem): Promise<StagedPart[]> {
  const columns = reports.reduce((all, report) => widerColumns(all, report.columns ?? []), [] as Column[]);
  const parts: StagedPart[] = [];
  for (const report of reports) {
    const fits = (): boolean => sqlColumns(report.columns!) === sqlColumns(columns);
    for (const part of report.parts)
      parts.push(fits() ? part : await widenPart(sink, files, part, report.columns!, columns));
  }
  return parts;
}
