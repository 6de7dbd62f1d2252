// The names of Hive's partition folders, such as `year=2027/city=Oslo`.
import { unescape as unescapePercents } from "node:querystring";
import { baseName, parentOf } from "./paths.ts";

const NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__";

/** The characters that Spark escapes in the name of a folder. */
const ESCAPED = /[\p{Cc}"#%'*/:=?\\{[\]^]/gu;
const ESCAPED_ON_WINDOWS = /[ <>|]/g;

const percents = (text: string): string => Buffer.from(text).toString("hex").toUpperCase().replace(/../g, "%$&");

/** A first dot would hide the folder from readers. */
export const folderName = (column: string, value: string | null): string =>
  `${column.replace(ESCAPED, percents).replace(/^\./, percents)}=${value ? value.replace(ESCAPED, percents) : NULL_FOLDER}`;

/** Tasks name the folders, but it is the driver's disk that must hold them. */
export const nameOnWindows = (folder: string): string => folder.replace(ESCAPED_ON_WINDOWS, percents);

export const isPartitionFolder = (name: string): boolean => /^[^=]+=/.test(name);

export function parseFolderName(folder: string): { column: string; value: string | null } {
  const equals = folder.indexOf("=");
  const value = folder.slice(equals + 1);
  return {
    column: unescapePercents(folder.slice(0, equals)),
    value: value === NULL_FOLDER || value === "" ? null : unescapePercents(value),
  };
}

/** The same for each way to escape one partition, as `Day=a b` and `day=a%20b`, and for texts that `read` makes equal. */
export function partitionOf(folder: string, read = (text: string): unknown => text): string {
  const { column, value } = parseFolderName(folder);
  return JSON.stringify([column.toLowerCase(), value && read(value)]);
}

/** The folders of which `folder` is a partition, outermost first. A save to any of them may change it. */
export const tablesAbove = (folder: string): string[] =>
  isPartitionFolder(baseName(folder)) ? [...tablesAbove(parentOf(folder)), parentOf(folder)] : [];
