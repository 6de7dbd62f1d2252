// Checks that what is appended to a folder can be read together with what it holds.

import { HibanaError } from "#base";
import { checkAppendedNames, loadParquetFiles } from "#formats";
import type { CsvOutput, ListedFile, OutputFormat } from "#plan";
import { type Field, sameName } from "#schema";
import { addsToOutput, listInput, outputExists, parseFolderName, type SaveMode } from "#storage";
import type { Application } from "../application/application.ts";
import { canDecode } from "./check-options.ts";
import { DriverFiles } from "./driver-files.ts";
import { sniffFirst } from "./sniff-first.ts";

export interface Addition {
  path: string;
  mode: SaveMode | "ignore";
  /** Unknown where tasks infer them. */
  columns?: Field[];
  partitionBy?: string[];
}

const foldersAbove = ({ path }: ListedFile, root: string): string[] =>
  path.slice(root.length).split(/[/\\]/).filter(Boolean).slice(0, -1);

function checkFolders(folders: string[], { path, partitionBy = [] }: Addition): void {
  const names = folders.map(folder => parseFolderName(folder).column);
  if (names.length === partitionBy.length && names.every((name, i) => sameName(name, partitionBy[i]))) return;
  const layout = (keys: string[]): string =>
    keys.length > 0 ? `partitioned by ${keys.join(", ")}` : "not partitioned";
  const cure = names.length > 0 ? `a DataFrame with partitionBy("${names.join('", "')}")` : "without partitionBy";
  throw new HibanaError(
    `${path} is ${layout(names)}, so adding rows that are ${layout(partitionBy)} would make it unreadable. ` +
      `Nothing was added. Write ${cure}, or save to another folder.`,
  );
}

const formatNamedBy = ({ path }: ListedFile): string | undefined => /\.(parquet|csv|json)(\.\w+)?$/.exec(path)?.[1];

function checkFormat(files: ListedFile[], { format }: OutputFormat, path: string): void {
  const named = new Set(files.map(formatNamedBy));
  const [other] = [...named].filter(Boolean);
  // Lines of text may be rows of CSV or JSON.
  if (!other || named.has(format) || (format === "text" && other !== "parquet")) return;
  throw new HibanaError(
    `${path} holds ${other} files, so adding ${format} files would make it unreadable. Nothing was added. ` +
      `Save as ${other}, or to another folder.`,
  );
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

/** Refuses an append that is known not to fit. Gives the format with what its tasks need to check the rest. */
export async function fitToFolder(
  application: Application,
  format: OutputFormat,
  addition: Addition,
): Promise<OutputFormat> {
  const { path, mode, columns, partitionBy = [] } = addition;
  if (!addsToOutput(mode)) return format;
  const fileSystemOf = (path: string) => DriverFiles.of(application).fileSystemOf(path);
  if (!(await outputExists(await fileSystemOf(path), path))) return format;
  const found = await listInput([path], { subfolders: "all", workingFolder: process.cwd(), fileSystemOf });
  // Files in other folders are no part of the table.
  const files = found
    .map(({ file }) => file)
    .filter(file => file.path !== path && foldersAbove(file, path).every(folder => folder.includes("=")));
  if (files.length === 0) return format;
  checkFormat(files, format, path);
  if (format.format === "object" || format.format === "sequence") return format;
  checkFolders(foldersAbove(files[0], path), addition);
  const stored = columns?.filter(({ name }) => !partitionBy.includes(name));
  if (format.format === "csv") {
    const firstRow = await firstRowOf(application, files, format);
    const fitted = { ...format, appendsTo: firstRow && { folder: path, firstRow } };
    const names = stored?.map(({ name }) => name) ?? format.columns;
    if (names) checkAppendedNames(fitted, names);
    return fitted;
  }
  if (format.format !== "parquet") return format;

  const { ParquetFiles, appendedColumns } = await loadParquetFiles();
  const established = await new ParquetFiles(files, fileSystemOf).established();
  const fitted = { ...format, appendsTo: { folder: path, columns: established } };
  appendedColumns(stored ?? format.columns ?? [], fitted);
  return fitted;
}
