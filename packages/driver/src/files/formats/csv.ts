import { HibanaError } from "#base";
import { checkAppendedNames, withoutFolders } from "#formats";
import type { CsvOutput, ListedFile } from "#plan";
import { patternPieces } from "#schema";
import type { Application } from "../../application/application.ts";
import { canDecode, marksOf, type OptionReader } from "../check-options.ts";
import { csvInput } from "../csv-input.ts";
import type { FileFormat, Folder, FoundTable, Saving, TableRequest } from "../format.ts";
import type { CsvSaveOptions } from "../options.ts";
import { sniffFirst } from "../sniff-first.ts";
import { TEXT_SAVE_OPTIONS, textOutputOf } from "./text.ts";

async function findTable({ application, method, path, options, schema }: TableRequest): Promise<FoundTable> {
  const { source, files } = await csvInput(application, method, path, options, schema)();
  return {
    source: { ...source, syntax: { ...source.syntax, isExact: true } },
    files,
    columns: withoutFolders(source.columns, source.folderColumns),
  };
}

function timeFormatOf(options: OptionReader<CsvSaveOptions>, timeZone?: string): CsvOutput["times"] {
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

function output(options: OptionReader<CsvSaveOptions>, timeZone?: string): CsvOutput {
  const marks = marksOf(options);
  if (marks.quote === "")
    throw new HibanaError(`${options.method} needs a quote character. For bare lines, save as text.`);
  return {
    format: "csv",
    ...textOutputOf(options),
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

async function firstRowOf(
  application: Application,
  files: ListedFile[],
  format: CsvOutput,
): Promise<string[] | undefined> {
  const { dialect, encoding = "utf-8" } = format;
  if (!canDecode(encoding)) return undefined;
  // A reader takes any of the usual line ends.
  const lineSep = format.lineSep?.replace(/^(\r\n?|\n)$/, "") || undefined;
  const given = { ...dialect, lineSep, comment: "", nullValue: "", skipRows: 0 };
  const checks = { findsSpacing: false, hasHeader: false, isStrict: false };
  const decoding = { encoding, onInvalid: "replace", lineSep } as const;
  return (await sniffFirst(application, files, decoding, { ...given, ...checks })).firstRow;
}

async function fitToFolder(format: CsvOutput, { application, path, files, columns }: Folder): Promise<CsvOutput> {
  const firstRow = await firstRowOf(application, files, format);
  const fitted = { ...format, appendsTo: firstRow && { folder: path, firstRow } };
  const names = columns?.map(({ name }) => name) ?? format.columns;
  if (names) checkAppendedNames(fitted, names);
  return fitted;
}

const save: Saving<CsvSaveOptions, CsvOutput> = {
  options: [
    ...TEXT_SAVE_OPTIONS,
    ...["header", "columns", "sep", "delimiter", "quote", "escape", "quoteAll", "nullValue", "emptyValue"],
    ...["ignoreLeadingWhiteSpace", "ignoreTrailingWhiteSpace", "dateFormat", "timestampFormat"],
  ],
  rowsAs: "fields",
  output,
  fitToFolder,
};

export const CSV: FileFormat = { namesFiles: true, isText: true, findTable, save };
