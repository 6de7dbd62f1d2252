import { HibanaError } from "#base";
import type { CsvOutput, OutputFormat, TextEncoding, WritableName } from "#plan";
import { parseSchema, patternPieces } from "#schema";
import type { SaveMode } from "#storage";
import type { Optional } from "../arguments.ts";
import { lineSepOf, marksOf, OptionReader } from "./check-options.ts";
import type {
  CsvSaveOptions,
  JsonSaveOptions,
  ParquetSaveOptions,
  SaveOptions,
  SequenceSaveOptions,
} from "./options.ts";

type AnySaveOptions = Omit<CsvSaveOptions & JsonSaveOptions & SequenceSaveOptions, "compression"> & ParquetSaveOptions;

const TEXT_SAVE_OPTIONS = ["encoding", "charset", "lineSep"] as const;

const OWN_OPTIONS: Partial<Record<OutputFormat["format"], (keyof AnySaveOptions)[]>> = {
  text: [...TEXT_SAVE_OPTIONS],
  json: [...TEXT_SAVE_OPTIONS, "ignoreNullFields"],
  csv: [
    ...TEXT_SAVE_OPTIONS,
    ...(["header", "columns", "sep", "delimiter", "quote", "escape", "quoteAll", "nullValue", "emptyValue"] as const),
    ...(["ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace", "dateFormat", "timestampFormat"] as const),
  ],
  sequence: ["keyType", "valueType"],
  parquet: ["schema"],
};

const WRITABLE_NAMES: WritableName[] = ["text", "int", "long", "float", "double", "boolean", "bytes", "null"];

function textEncodingOf(options: OptionReader<AnySaveOptions>): TextEncoding {
  const name = options.text("encoding") ?? options.text("charset") ?? "utf-8";
  return { encoding: /^utf-?8$/i.test(name) ? undefined : name, lineSep: lineSepOf(options) };
}

function timeFormatOf(options: OptionReader<AnySaveOptions>, timeZone?: string): CsvOutput["times"] {
  const [date, pattern = date] = [options.text("dateFormat"), options.text("timestampFormat")];
  if (pattern === undefined) return undefined;
  // A DataFrame has taken the options that it knows, and formats its own columns.
  if (!timeZone) throw new HibanaError(`${options.method} takes dateFormat and timestampFormat only in that spelling.`);
  if (date !== undefined && date !== pattern) {
    throw new HibanaError(
      `${options.method} cannot tell a Date's kind, so it takes dateFormat or timestampFormat, not both.`,
    );
  }
  patternPieces(pattern, "formatting");
  return { pattern, timeZone: date === undefined ? timeZone : "UTC" };
}

function readFormat(
  format: OutputFormat["format"],
  options: OptionReader<AnySaveOptions>,
  timeZone?: string,
): OutputFormat {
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
  if (format === "object") return { format, compression };
  if (format === "json")
    return { format, compression, ...textEncodingOf(options), omitsNulls: options.flag("ignoreNullFields") };
  if (format !== "csv") return { format, compression, ...textEncodingOf(options) };
  const marks = marksOf(options);
  if (marks.quote === "")
    throw new HibanaError(`${options.method} needs a quote character. For bare lines, save as text.`);
  return {
    format,
    compression,
    ...textEncodingOf(options),
    dialect: { separator: marks.separator ?? ",", quote: marks.quote, escape: marks.escape ?? marks.quote },
    header: options.flag("header"),
    quoteAll: options.flag("quoteAll"),
    nullValue: options.text("nullValue") ?? "",
    emptyValue: options.text("emptyValue"),
    trimsStart: options.flag("ignoreLeadingWhiteSpace"),
    trimsEnd: options.flag("ignoreTrailingWhiteSpace"),
    times: timeFormatOf(options, timeZone),
    columns: options.names("columns"),
  };
}

/** Checks the options of a save. `method` names it in errors, and `timeZone` is that in which `Date`s are formatted. */
export function outputFormatOf(
  method: string,
  format: OutputFormat["format"],
  given: Optional<SaveOptions<string>>,
  timeZone?: string,
): { format: OutputFormat; mode: SaveMode | "ignore" } {
  const names: (keyof AnySaveOptions)[] = ["compression", "mode", ...(OWN_OPTIONS[format] ?? [])];
  const options = new OptionReader(method, given as AnySaveOptions, names);
  const mode = options.choice("mode", ["error", "overwrite", "append", "ignore", "errorifexists"]) ?? "error";
  return { format: readFormat(format, options, timeZone), mode: mode === "errorifexists" ? "error" : mode };
}
