import fs from "node:fs";
import os from "node:os";
import { connectForFiles, Scratch } from "#duckdb";
import type { ParquetOutput, PartReport, StagedPart } from "#plan";
import type { Field } from "#schema";
import { widerColumns } from "#schema";
import { changedError, childOf, type FileSystem } from "#storage";
import { copyTo, parquetOptions, sendFile } from "../query/copy-out.ts";
import { sqlColumns, widenedQuery } from "../query/sql-text.ts";
import { scanParquet } from "./scan.ts";

type Sink = ParquetOutput & { staging: string };

async function widenPart(
  sink: Sink,
  files: FileSystem,
  part: StagedPart,
  from: Field[],
  to: Field[],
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
  const columns = reports.reduce((all, report) => widerColumns(all, report.columns ?? []), [] as Field[]);
  const parts: StagedPart[] = [];
  for (const report of reports) {
    const fits = (): boolean => sqlColumns(report.columns!) === sqlColumns(columns);
    for (const part of report.parts)
      parts.push(fits() ? part : await widenPart(sink, files, part, report.columns!, columns));
  }
  return parts;
}
