// The options of JSON sources, and the columns of a DataFrame over one.

import { HibanaError } from "#base";
import { mergeJsonColumns, withoutFolders } from "#formats";
import type { JsonDialect, JsonInference, JsonSource } from "#plan";
import type { Field, FieldSyntax } from "#schema";
import type { Application } from "../../application/application.ts";
import { badRowsOf, decodingOf, OptionReader, ROW_OPTIONS } from "../check-options.ts";
import { SYNTAX_OPTIONS, samplingRatioOf, syntaxOf } from "../csv-options.ts";
import { FileInput, type TableInput } from "../file-input.ts";
import type { FileFormat, FoundTable, Saving, TableRequest } from "../format.ts";
import type { InputPath, JsonOptions, JsonSaveOptions, JsonTableOptions } from "../options.ts";
import { TEXT_SAVE_OPTIONS, textOutputOf } from "./text.ts";

/** As in Spark. */
const USUAL_DIALECT: JsonDialect = {
  allowSingleQuotes: true,
  allowNonNumericNumbers: true,
  allowComments: false,
  allowUnquotedFieldNames: false,
  allowNumericLeadingZeros: false,
  allowBackslashEscapingAnyCharacter: false,
  allowUnquotedControlChars: false,
};

const DIALECT_OPTIONS = Object.keys(USUAL_DIALECT) as (keyof JsonDialect)[];
const INFERENCE_FLAGS = ["primitivesAsString", "prefersDecimal", "inferTimestamp", "dropFieldIfAllNull"] as const;

export const JSON_OPTIONS: readonly (keyof JsonOptions)[] = [
  ...ROW_OPTIONS,
  ...DIALECT_OPTIONS,
  "columnNameOfCorruptRecord",
];

function dialectOf<O extends JsonOptions>(options: OptionReader<O>): JsonDialect {
  const dialect = { ...USUAL_DIALECT };
  for (const name of DIALECT_OPTIONS) dialect[name] = options.flagIfGiven(name) ?? dialect[name];
  return dialect;
}

export function jsonInput<O extends JsonOptions>(
  application: Application,
  path: InputPath,
  options: OptionReader<O>,
): (schema?: Field[]) => Promise<TableInput<JsonSource>> {
  const input = new FileInput(application, path, options);
  const given = {
    decoding: decodingOf(options),
    badRows: badRowsOf(options),
    multiLine: options.flag("multiLine"),
    corruptColumn: options.text("columnNameOfCorruptRecord") ?? "_corrupt_record",
    dialect: dialectOf(options),
  };
  return async schema => {
    const { files, folderColumns } = await input.find("json", schema ?? []);
    return { input, files, source: { format: "json", ...given, folderColumns } };
  };
}

function inferenceOf(options: OptionReader<JsonTableOptions>): JsonInference {
  const [primitivesAsString, prefersDecimal, inferTimestamp, dropFieldIfAllNull] = INFERENCE_FLAGS.map(name =>
    options.flag(name),
  );
  return {
    samplingRatio: samplingRatioOf(options),
    primitivesAsString,
    prefersDecimal,
    inferTimestamp,
    dropFieldIfAllNull,
  };
}

/** The options for JSON that is in an RDD of strings. Those about files and bad rows are refused. */
export function jsonTextOptions(
  application: Application,
  method: string,
  given: object,
): { dialect: JsonDialect; syntax: FieldSyntax; inference: JsonInference } {
  const names = [...DIALECT_OPTIONS, ...INFERENCE_FLAGS, "dateFormat", "timestampFormat", "timeZone"] as const;
  const options = new OptionReader<JsonTableOptions>(method, given, names);
  return { dialect: dialectOf(options), syntax: syntaxOf(application, options), inference: inferenceOf(options) };
}

/** Without a schema, it runs a job to infer one. */
async function findTable({ application, method, path, options: given, schema }: TableRequest): Promise<FoundTable> {
  const names = [...JSON_OPTIONS, ...SYNTAX_OPTIONS, ...INFERENCE_FLAGS, "samplingRatio"] as const;
  const options = new OptionReader<JsonTableOptions>(method, given, names);
  const [syntax, inference] = [{ ...syntaxOf(application, options), isExact: true }, inferenceOf(options)];
  const { input, source, files } = await jsonInput(application, path, options)(schema);
  if (schema?.some(({ name, type }) => name === source.corruptColumn && type.kind !== "string")) {
    throw new HibanaError(`The column ${source.corruptColumn} gets the text of bad rows, so it must be a STRING.`);
  }
  const inferring = { ...source, inference, table: { columns: [], syntax } };
  const all = schema ?? mergeJsonColumns(await input.collect(inferring, files), inference);
  const columns = withoutFolders(all, source.folderColumns);
  return { source: { ...source, table: { columns, syntax } }, files, columns };
}

const save: Saving<JsonSaveOptions> = {
  options: [...TEXT_SAVE_OPTIONS, "ignoreNullFields"],
  rowsAs: "json",
  output: options => ({ format: "json", ...textOutputOf(options), omitsNulls: options.flag("ignoreNullFields") }),
};

export const JSON_LINES: FileFormat = { namesFiles: true, isText: true, findTable, save };
