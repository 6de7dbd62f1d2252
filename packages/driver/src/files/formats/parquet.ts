import { loadParquetFiles, withoutFolders } from "#formats";
import type { ParquetOutput, ParquetSource } from "#plan";
import { type Field, parseSchema } from "#schema";
import type { Application } from "../../application/application.ts";
import { OptionReader, READ_OPTIONS } from "../check-options.ts";
import { DriverFiles } from "../driver-files.ts";
import { FileInput, type TableInput } from "../file-input.ts";
import type { FileFormat, Folder, FoundTable, Saving, TableRequest } from "../format.ts";
import type { InputPath, ParquetOptions, ParquetSaveOptions, ReadOptions } from "../options.ts";

export function parquetInput<O extends ParquetOptions>(
  application: Application,
  path: InputPath,
  options: OptionReader<O>,
): (schema?: Field[]) => Promise<TableInput<ParquetSource>> {
  const input = new FileInput(application, path, options);
  const select = options.names("columns");
  return async schema => {
    const { files, folderColumns } = await input.find("parquet", schema ?? []);
    return { input, files, source: { format: "parquet", select, folderColumns } };
  };
}

async function findTable({ application, method, path, options: given, schema }: TableRequest): Promise<FoundTable> {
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

async function fitToFolder(
  output: ParquetOutput,
  { application, path, files, columns }: Folder,
): Promise<ParquetOutput> {
  const { ParquetFiles, appendedColumns } = await loadParquetFiles();
  const footers = new ParquetFiles(files, file => DriverFiles.of(application).fileSystemOf(file));
  const fitted = { ...output, appendsTo: { folder: path, columns: await footers.established() } };
  appendedColumns(columns ?? output.columns ?? [], fitted);
  return fitted;
}

const save: Saving<ParquetSaveOptions, ParquetOutput> = {
  options: ["schema"],
  settings: { compression: "spark.sql.parquet.compression.codec" },
  output(options) {
    const compression = options.choice("compression", ["snappy", "zstd", "gzip", "none", "uncompressed"]) ?? "snappy";
    const schema = options.text("schema");
    const columns = schema === undefined ? undefined : parseSchema(schema);
    return { format: "parquet", compression: compression === "uncompressed" ? "none" : compression, columns };
  },
  fitToFolder,
};

export const PARQUET: FileFormat = {
  namesFiles: true,
  findTable,
  readSettings: { mergeSchema: "spark.sql.parquet.mergeSchema" },
  save,
};
