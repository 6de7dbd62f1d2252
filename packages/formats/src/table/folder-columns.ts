// Hive's partition folders, such as `year=2027/city=Oslo`, which give columns to the files below them.

import { unescape as unescapePercents } from "node:querystring";
import { HibanaError } from "#base";
import type { FileRange } from "#plan";
import { setField } from "#records";
import { column, type Field, fieldParser, PLAIN_SYNTAX, STRING, settledType, TypeGuess } from "#schema";
import type { FoundFile } from "#storage";

const NULL_FOLDER = "__HIVE_DEFAULT_PARTITION__";

/** The characters that Spark escapes in the name of a folder. */
const ESCAPED = /[\p{Cc}"#%'*/:=?\\{[\]^]/gu;

const escapeName = (text: string): string =>
  text.replace(ESCAPED, character => Buffer.from(character).toString("hex").toUpperCase().replace(/../g, "%$&"));

export const folderName = (column: string, value: string | null): string =>
  `${escapeName(column)}=${value ? escapeName(value) : NULL_FOLDER}`;

function parseFolderName(folder: string): { column: string; value: string | null } {
  const equals = folder.indexOf("=");
  const value = folder.slice(equals + 1);
  return {
    column: unescapePercents(folder.slice(0, equals)),
    value: value === NULL_FOLDER || value === "" ? null : unescapePercents(value),
  };
}

/** The columns that the folders name, with inferred types, and the values of each file. */
export function folderColumnsOf(found: FoundFile[]): { columns: Field[]; values: (string | null)[][] } {
  const parsed = found.map(({ partitionFolders }) => partitionFolders.map(parseFolderName));
  const namesOf = (index: number): string[] => parsed[index]?.map(({ column }) => column) ?? [];
  const odd = parsed.findIndex((_, index) => namesOf(index).join("/") !== namesOf(0).join("/"));
  if (odd >= 0) {
    throw new HibanaError(
      `${found[0].file.path} and ${found[odd].file.path} are not under the same column=value folders. ` +
        "Read them separately, or ignore the folders' names with { recursiveFileLookup: true }.",
    );
  }
  const values = parsed.map(folders => folders.map(({ value }) => value));
  const columns = namesOf(0).map((name, index): Field => {
    const guess = new TypeGuess(PLAIN_SYNTAX);
    for (const row of values) if (row[index] !== null) guess.see(row[index]);
    // Spark takes no folder for a boolean, and a timestamp there would need a zone.
    const isKept = guess.type.kind !== "boolean" && guess.type.kind !== "timestamp";
    return column(name, isKept ? settledType(guess.type) : STRING);
  });
  return { columns, values };
}

/** Gives a function that adds a file's folder values to its rows, each row with a copy of its own. */
export function folderFieldAdder(columns: Field[], range: FileRange): (rows: unknown[]) => unknown[] {
  if (columns.length === 0) return rows => rows;
  const values = columns.map(
    ({ type }, i) => range.folderValues![i] && fieldParser(type, PLAIN_SYNTAX)(range.folderValues![i]),
  );
  return rows => {
    for (const row of rows) {
      if (typeof row !== "object" || row === null || Array.isArray(row)) continue;
      for (let i = 0; i < columns.length; i++) {
        const value = values[i];
        setField(row, columns[i].name, value instanceof Date ? new Date(value) : value);
      }
    }
    return rows;
  };
}
