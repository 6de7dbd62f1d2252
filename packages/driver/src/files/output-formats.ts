import { HibanaError } from "#base";
import type { OutputFormat, WritableName } from "#plan";
import { parseSchema } from "#schema";
import type { SaveMode } from "#storage";
import type { Optional } from "../arguments.ts";
import { marksOf, OptionReader } from "./check-options.ts";
import type { CsvSaveOptions, ParquetSaveOptions, SaveOptions, SequenceSaveOptions } from "./options.ts";

type AnySaveOptions = Omit<CsvSaveOptions & SequenceSaveOptions, "compression"> & ParquetSaveOptions;

const OWN_OPTIONS: Partial<Record<OutputFormat["format"], (keyof AnySaveOptions)[]>> = {
  csv: ["header", "columns", "sep", "delimiter", "quote", "escape", "quoteAll", "nullValue"],
  sequence: ["keyType", "valueType"],
  parquet: ["schema"],
};

const WRITABLE_NAMES: WritableName[] = ["text", "int", "long", "float", "double", "boolean", "bytes", "null"];

function readFormat(format: OutputFormat["format"], options: OptionReader<AnySaveOptions>): OutputFormat {
  if (format === "parquet") {
    const compression = options.choice("compression", ["snappy", "zstd", "gzip", "none", "uncompressed"]) ?? "snappy";
    const schema = options.text("schema");
    const columns = schema === undefined ? undefined : parseSchema(schema);
    return { format, compression: compression === "uncompressed" ? "none" : compression, columns };
  }
  const compression = options.choice("compression", ["none", "gzip"]) ?? "none";
  if (format === "sequence") {
    const [keyType, valueType] = [
      options.choice("keyType", WRITABLE_NAMES),
      options.choice("valueType", WRITABLE_NAMES),
    ];
    return { format, compression, keyType, valueType };
  }
  if (format !== "csv") return { format, compression };
  const marks = marksOf(options);
  if (marks.quote === "")
    throw new HibanaError(`${options.method} needs a quote character. For bare lines, save as text.`);
  return {
    format,
    compression,
    dialect: { separator: marks.separator ?? ",", quote: marks.quote, escape: marks.escape ?? marks.quote },
    header: options.flag("header"),
    quoteAll: options.flag("quoteAll"),
    nullValue: options.text("nullValue") ?? "",
    columns: options.names("columns"),
  };
}

/** Checks the options of a save. `method` names it in errors. */
export function outputFormatOf(
  method: string,
  format: OutputFormat["format"],
  given: Optional<SaveOptions<string>>,
): { format: OutputFormat; mode: SaveMode | "ignore" } {
  const names: (keyof AnySaveOptions)[] = ["compression", "mode", ...(OWN_OPTIONS[format] ?? [])];
  const options = new OptionReader(method, given as AnySaveOptions, names);
  const mode = options.choice("mode", ["error", "overwrite", "append", "ignore", "errorifexists"]) ?? "error";
  return { format: readFormat(format, options), mode: mode === "errorifexists" ? "error" : mode };
}
