import { loadParquetFiles } from "#formats";
import type { FileRange, MappedField } from "#plan";
import type { Field } from "#schema";
import { isRemote } from "#storage";
import type { Application } from "../application/application.ts";
import { DriverFiles } from "./driver-files.ts";
import type { DescribedTable } from "./tables.ts";

/** For Parquet files that a table format has listed itself. It lets tasks read them. */
export async function describeParts(
  application: Application,
  files: FileRange[],
  columns: MappedField[],
  folderColumns: Field[],
): Promise<DescribedTable> {
  const driverFiles = DriverFiles.of(application);
  for (const file of files) if (!isRemote(file.path)) driverFiles.service.allowReading(file);
  const footers = new (await loadParquetFiles()).ParquetFiles(files, path => driverFiles.fileSystemOf(path));
  const stored = await footers.valueBytes();
  const bytesOf = ({ name, storedAs }: MappedField): number =>
    stored.get(storedAs && "name" in storedAs ? storedAs.name : name) ?? 0;
  return {
    source: { format: "parquet", folderColumns, table: { columns, typesFrom: "schema" } },
    files,
    columns,
    folderColumns,
    rows: await footers.rows(),
    valueBytes: new Map(columns.map(field => [field.name, bytesOf(field)])),
  };
}
