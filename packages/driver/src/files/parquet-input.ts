import { loadParquetFiles } from "#formats";
import type { FileRange, ParquetSource } from "#plan";
import type { Field } from "#schema";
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
): (schema?: Field[]) => Promise<TableInput<ParquetSource>> {
  const input = new FileInput(application, path, options);
  const select = options.names("columns");
  return async schema => {
    const { files, folderColumns } = await input.find("parquet", schema);
    return { input, files, source: { format: "parquet", select, folderColumns } };
  };
}

export async function parquetTable(
  application: Application,
  method: string,
  path: InputPath,
  given: Optional<object>,
  schema?: Field[],
): Promise<{
  source: ParquetSource;
  files: FileRange[];
  columns: Field[];
  rows: number;
  valueBytes: Map<string, number>;
}> {
  const options = new OptionReader<ReadOptions & { mergeSchema?: boolean }>(method, given, [
    ...READ_OPTIONS,
    "mergeSchema",
  ]);
  const merges = options.flag("mergeSchema");
  const [{ source, files }, { ParquetFiles }] = await Promise.all([
    parquetInput(application, path, options)(schema),
    loadParquetFiles(),
  ]);
  const footers = new ParquetFiles(files, path => DriverFiles.of(application).fileSystemOf(path));
  const all = schema ?? (await (merges ? footers.merged() : footers.sampled()));
  const columns = withoutFolders(all, source.folderColumns);
  const typesFrom = schema ? "schema" : merges ? "merged" : "largest";
  return {
    source: { ...source, table: { columns, typesFrom } },
    files,
    columns,
    rows: await footers.rows(),
    valueBytes: await footers.valueBytes(),
  };
}
