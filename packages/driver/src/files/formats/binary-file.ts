import { HibanaError } from "#base";
import { withoutFolders } from "#formats";
import { BINARY, column, LONG, STRING, sameType, TIMESTAMP } from "#schema";
import { OptionReader, READ_OPTIONS } from "../check-options.ts";
import { FileInput } from "../file-input.ts";
import type { FileFormat, FoundTable, TableRequest } from "../format.ts";
import type { ReadOptions } from "../options.ts";

const COLUMNS = [
  column("path", STRING),
  column("modificationTime", TIMESTAMP),
  column("length", LONG),
  column("content", BINARY),
];

async function findTable({ application, method, path, options, schema }: TableRequest): Promise<FoundTable> {
  const input = new FileInput(application, path, new OptionReader<ReadOptions>(method, options, READ_OPTIONS));
  const { files, folderColumns } = await input.find("binaryFile", schema ?? []);
  const columns = withoutFolders(schema ?? COLUMNS, folderColumns);
  const other = columns.find(({ name, type }) => !COLUMNS.some(own => own.name === name && sameType(own.type, type)));
  if (other) {
    throw new HibanaError(
      `binaryFile cannot give the column ${other.name} as the schema has it. Its columns are path STRING, ` +
        "modificationTime TIMESTAMP, length BIGINT and content BINARY.",
    );
  }
  return { source: { format: "binaryFile", columns, folderColumns }, files, columns };
}

export const BINARY_FILE: FileFormat = { findTable };
