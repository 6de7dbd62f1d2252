import { HibanaError } from "#base";
import { withoutFolders } from "#formats";
import type { TextEncoding, TextOutput } from "#plan";
import { column, STRING, sameName } from "#schema";
import { decodingOf, gzipOrNone, lineSepOf, OptionReader, TEXT_OPTIONS } from "../check-options.ts";
import { FileInput } from "../file-input.ts";
import type { FileFormat, FoundTable, Saving, TableRequest } from "../format.ts";
import type { TextOptions, TextSaveOptions } from "../options.ts";

export const TEXT_SAVE_OPTIONS = ["encoding", "charset", "lineSep"] as const;

export function textOutputOf<O extends TextSaveOptions>(
  options: OptionReader<O>,
): TextEncoding & Pick<TextOutput, "compression"> {
  const name = options.text("encoding") ?? options.text("charset") ?? "utf-8";
  return {
    compression: gzipOrNone(options),
    encoding: /^utf-?8$/i.test(name) ? undefined : name,
    lineSep: lineSepOf(options),
  };
}

async function findTable({
  application,
  method,
  path,
  options: given,
  schema = [],
}: TableRequest): Promise<FoundTable> {
  const options = new OptionReader<TextOptions & { wholetext?: boolean }>(method, given, [
    ...TEXT_OPTIONS,
    "wholetext",
  ]);
  const source = { format: options.flag("wholetext") ? "wholeText" : "text", decoding: decodingOf(options) } as const;
  const { files, folderColumns } = await new FileInput(application, path, options).find(source.format, schema);
  if (folderColumns.some(({ name }) => sameName(name, "value"))) {
    throw new HibanaError(
      `${method} names its column value, and so do the folders above ${files[0]?.path ?? "its files"}. Rename the folders, or ` +
        "ignore their names with { recursiveFileLookup: true }.",
    );
  }
  const [{ name, type } = column("value", STRING), ...more] = withoutFolders(schema, folderColumns);
  if (type.kind !== "string" || more.length > 0) {
    throw new HibanaError(
      `${method} gives one STRING column, so its schema can have no other. Cast or split the column, or use read.csv.`,
    );
  }
  return { source: { ...source, folderColumns }, files, columns: [column(name, STRING)] };
}

const save: Saving<TextSaveOptions> = {
  options: TEXT_SAVE_OPTIONS,
  output: options => ({ format: "text", ...textOutputOf(options) }),
};

export const TEXT: FileFormat = { isText: true, findTable, save };
