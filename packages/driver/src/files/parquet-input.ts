import os from "node:os";
import { loadQueryFiles } from "#formats";
import type { FileRange, ParquetSource } from "#plan";
import { type Field, widerColumns } from "#schema";
import type { Application } from "../application/application.ts";
import type { Optional } from "../arguments.ts";
import { OptionReader, READ_OPTIONS } from "./check-options.ts";
import { DriverFiles } from "./driver-files.ts";
import { FileInput, type TableInput, withoutFolders } from "./file-input.ts";
import type { InputPath, ParquetOptions, ReadOptions } from "./options.ts";

export function parquetInput<O extends ParquetOptions>(
  application: Application,
  path: InputPath,
  options: OptionReader<O>,
): () => Promise<TableInput<ParquetSource>> {
  const input = new FileInput(application, path, options);
  const select = options.names("columns");
  return async () => {
    const { files, folderColumns } = await input.find("parquet");
    return { input, files, source: { format: "parquet", select, folderColumns } };
  };
}

async function describeParquetFiles(
  application: Application,
  files: FileRange[],
): Promise<{ columns: Field[]; rowsPerByte: number }> {
  const [duck, { describeParquet }] = await Promise.all([import("#duckdb"), loadQueryFiles()]);
  const connection = await duck.connectForFiles(os.tmpdir());
  const scratch = new duck.Scratch(os.tmpdir());
  let [columns, rows, bytes] = [[] as Field[], 0, 0];
  try {
    for (const file of files) {
      const input = (await DriverFiles.of(application).fileSystemOf(file.path)).open(file);
      const described = await describeParquet(connection, input, file, scratch).finally(input.close);
      [columns, rows, bytes] = [widerColumns(columns, described.columns), rows + described.rows, bytes + file.size];
    }
    return { columns, rowsPerByte: rows / (bytes || 1) };
  } finally {
    connection.closeSync();
    scratch.remove();
  }
}

export async function parquetTable(
  application: Application,
  method: string,
  path: InputPath,
  given: Optional<object>,
  schema?: Field[],
): Promise<{ source: ParquetSource; files: FileRange[]; columns: Field[]; rows: number }> {
  const options = new OptionReader<ReadOptions & { mergeSchema?: boolean }>(method, given, [
    ...READ_OPTIONS,
    "mergeSchema",
  ]);
  const { source, files } = await parquetInput(application, path, options)();
  const largest = files.toSorted((a, b) => b.size - a.size).slice(0, 1);
  const found = await describeParquetFiles(application, options.flag("mergeSchema") ? files : largest);
  const columns = withoutFolders(schema ?? found.columns, source.folderColumns);
  const rows = Math.round(files.reduce((sum, file) => sum + file.size, 0) * found.rowsPerByte);
  return { source: { ...source, columns }, files, columns, rows };
}
