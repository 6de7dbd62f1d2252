// Checks that what is appended to a folder can be read together with what it holds.

import { HibanaError } from "#base";
import type { ListedFile, OutputFormat } from "#plan";
import { type Field, sameName } from "#schema";
import { addsToOutput, listInput, outputExists, parseFolderName, type SaveMode } from "#storage";
import type { Application } from "../application/application.ts";
import { DriverFiles } from "./driver-files.ts";
import { FILE_FORMATS } from "./format-table.ts";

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

/** A name may have one more extension, for its compression. */
const formatNamedBy = ({ path }: ListedFile): string | undefined =>
  path
    .split(".")
    .slice(-2)
    .find(name => Object.hasOwn(FILE_FORMATS, name) && FILE_FORMATS[name].namesFiles);

function checkFormat(files: ListedFile[], { format }: OutputFormat, path: string): void {
  const named = new Set(files.map(formatNamedBy));
  const [other] = [...named].filter(Boolean);
  // Lines of text may be rows of CSV or JSON.
  if (!other || named.has(format) || (format === "text" && FILE_FORMATS[other].isText)) return;
  throw new HibanaError(
    `${path} holds ${other} files, so adding ${format} files would make it unreadable. Nothing was added. ` +
      `Save as ${other}, or to another folder.`,
  );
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
  const { findTable, save } = FILE_FORMATS[format.format];
  // Only tables have folders for columns.
  if (findTable) checkFolders(foldersAbove(files[0], path), addition);
  const stored = columns?.filter(({ name }) => !partitionBy.includes(name));
  return save?.fitToFolder?.(format, { application, path, files, columns: stored }) ?? format;
}
