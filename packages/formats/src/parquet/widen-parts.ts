import fs from "node:fs";
import os from "node:os";
import { connectForFiles, Scratch } from "#duckdb";
import type { ParquetOutput, PartReport, StagedPart } from "#plan";
import { type Field, sameType, settledType, structOf, widerColumns } from "#schema";
import { changedError, childOf, type FileSystem } from "#storage";
import { copyTo, parquetOptions, sendFile } from "../query/copy-out.ts";
import { scanParquet, scanSql } from "./scan.ts";
import { storedList } from "./stored-query.ts";

type Sink = ParquetOutput & { staging: string };

async function widenPart(sink: Sink, files: FileSystem, part: StagedPart, to: Field[]): Promise<StagedPart> {
  const path = childOf(sink.staging, part.staged);
  const file = await files.stat(path);
  if (file?.kind !== "file") throw changedError(path);
  const connection = await connectForFiles(os.tmpdir());
  const scratch = new Scratch(os.tmpdir());
  const input = files.open(file);
  try {
    const scan = await scanParquet(input, { ...file, start: 0, end: file.size }, scratch);
    const widened = scratch.newPath();
    const query = `SELECT ${storedList(scan.footer.columns, to, sink)} FROM ${scanSql(scan)}`;
    await copyTo(connection, query, widened, parquetOptions(sink));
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
  const rowType = (fields: Field[]) => settledType(structOf(fields));
  const parts: StagedPart[] = [];
  for (const report of reports) {
    const fits = (): boolean => sameType(rowType(report.columns!), rowType(columns));
    for (const part of report.parts) parts.push(fits() ? part : await widenPart(sink, files, part, columns));
  }
  return parts;
}
