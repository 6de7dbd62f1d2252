import { HibanaError } from "#base";
import { loadAvroFiles, withoutFolders } from "#formats";
import type { AvroOutput, ListedFile } from "#plan";
import { type DataType, type Field, losslessType, sameName, sameType, typeName, widenFields } from "#schema";
import { mapConcurrently } from "#storage";
import type { Application } from "../../application/application.ts";
import { badArgument } from "../../arguments.ts";
import { OptionReader, READ_OPTIONS } from "../check-options.ts";
import { DriverFiles } from "../driver-files.ts";
import { FileInput } from "../file-input.ts";
import type { FileFormat, Folder, FoundTable, Saving, TableRequest } from "../format.ts";
import type { AvroSaveOptions, ReadOptions } from "../options.ts";

async function columnsOf(application: Application, file: ListedFile): Promise<Field[]> {
  const input = (await DriverFiles.of(application).fileSystemOf(file.path)).open(file);
  return (await loadAvroFiles()).avroColumnsOf(input, file).finally(input.close);
}

/** The columns of every file, each in a type that holds all its values. */
async function mergedColumns(application: Application, files: ListedFile[]): Promise<Field[]> {
  const each = await mapConcurrently(files, file => columnsOf(application, file));
  return each.reduce((all, columns, index) => {
    const onClash = (a: DataType, b: DataType, name: string): never => {
      throw new HibanaError(
        `The column ${name} is ${typeName(b)} in ${files[index].path} but ${typeName(a)} in the files before it. ` +
          "Read those files separately, cast the column, and join them with unionByName.",
      );
    };
    return widenFields(all, columns, { matches: sameName, onClash });
  }, []);
}

async function findTable({ application, method, path, options: given, schema }: TableRequest): Promise<FoundTable> {
  const options = new OptionReader<ReadOptions & { mergeSchema?: boolean }>(method, given, [
    ...READ_OPTIONS,
    "mergeSchema",
  ]);
  const { files, folderColumns } = await new FileInput(application, path, options).find("avro", schema ?? []);
  const all = schema ?? (await mergedColumns(application, options.flag("mergeSchema") ? files : files.slice(0, 1)));
  const columns = withoutFolders(all, folderColumns);
  return { source: { format: "avro", columns, folderColumns }, files, columns };
}

async function fitToFolder(
  output: AvroOutput,
  { application, path, files, columns = [] }: Folder,
): Promise<AvroOutput> {
  const held = await columnsOf(application, files[0]);
  for (const { name, type } of columns) {
    const stored = held.find(other => sameName(other.name, name))?.type;
    const wider = stored && losslessType(stored, type);
    if (!stored || (wider && sameType(wider, stored))) continue;
    throw new HibanaError(
      `The column ${name} of ${path} is ${typeName(stored)}, which cannot hold every ${typeName(type)}. ` +
        "Nothing was added. Cast the column, or save to another folder.",
    );
  }
  return output;
}

const save: Saving<AvroSaveOptions, AvroOutput> = {
  options: ["recordName", "recordNamespace"],
  settings: { compression: "spark.sql.avro.compression.codec" },
  output(options) {
    const recordName = [options.text("recordNamespace"), options.text("recordName") ?? "topLevelRecord"]
      .filter(Boolean)
      .join(".");
    if (!recordName.split(".").every(part => /^[A-Za-z_]\w*$/.test(part))) {
      throw badArgument(`${options.method}'s record name`, 'such as "com.example.Order"', recordName);
    }
    const compression = options.choice("compression", ["snappy", "deflate", "uncompressed", "none"]) ?? "snappy";
    return { format: "avro", compression: compression === "none" ? "uncompressed" : compression, recordName };
  },
  fitToFolder,
};

export const AVRO: FileFormat = { namesFiles: true, findTable, save };
