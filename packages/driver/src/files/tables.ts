import { HibanaError } from "#base";
import type { Field } from "#schema";
import type { Application } from "../application/application.ts";
import type { Optional } from "../arguments.ts";
import type { FoundTable } from "./format.ts";
import { FILE_FORMATS } from "./format-table.ts";
import type { InputPath } from "./options.ts";

export interface DescribedTable extends FoundTable {
  folderColumns: Field[];
}

/** Lists a DataFrame's files and finds its columns, unless `schema` gives them. It may run a job to infer them. */
export async function describeTable(
  application: Application,
  format: string,
  path: InputPath,
  options?: Optional<object>,
  schema?: Field[],
): Promise<DescribedTable> {
  const table = await FILE_FORMATS[format].findTable!({ application, method: `read.${format}`, path, options, schema });
  if (table.columns.length === 0) {
    throw new HibanaError(
      `${[path].flat().join(", ")} holds no ${format} rows from which to infer columns. Give a schema.`,
    );
  }
  return { ...table, folderColumns: ("folderColumns" in table.source && table.source.folderColumns) || [] };
}
