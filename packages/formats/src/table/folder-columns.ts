// The columns that partition folders, such as `year=2027/city=Oslo`, give to the files below them.

import { HibanaError } from "#base";
import type { FileRange } from "#plan";
import { setField } from "#records";
import {
  column,
  type DataType,
  type Field,
  fieldParser,
  PLAIN_SYNTAX,
  STRING,
  sameName,
  settledType,
  TypeGuess,
  typeName,
} from "#schema";
import { type FoundFile, parseFolderName } from "#storage";

/** The part of a time that is finer than a `Date`. */
const MICROSECONDS = /(?<=:\d\d\.\d{3})\d{1,3}/;

/** A schema or a file may name the columns that folders give, but their values come from the folders. */
export const withoutFolders = (columns: Field[], folderColumns: Field[]): Field[] =>
  columns.filter(({ name }) => !folderColumns.some(column => sameName(column.name, name)));

function inferredType(texts: Set<string>): DataType {
  const guess = new TypeGuess(PLAIN_SYNTAX);
  for (const text of texts) guess.see(text);
  const isRounded = (text: string): boolean => /^-?\d+$/.test(text) && !Number.isSafeInteger(Number(text));
  // Spark takes no folder for a boolean, and rounds no whole number.
  const isText = guess.type.kind === "boolean" || (guess.type.kind === "double" && [...texts].some(isRounded));
  return isText ? STRING : settledType(guess.type);
}

/** Gives a function from a folder's text to one that means the same in every zone, or undefined if it does not fit. */
function standardiser(type: DataType, timeZone: () => string): (text: string) => string | undefined {
  if (type.kind === "binary") return text => text;
  const parse = fieldParser(type, type.kind === "timestamp" ? { ...PLAIN_SYNTAX, timeZone: timeZone() } : PLAIN_SYNTAX);
  return text => {
    const value = parse(text);
    if (!(value instanceof Date)) return value === undefined ? undefined : text;
    const iso = value.toISOString().replace(/^\+0*/, "");
    if (type.kind === "date") return iso.slice(0, iso.indexOf("T"));
    return `${iso.slice(0, -1)}${MICROSECONDS.exec(text)?.[0] ?? ""}${type.kind === "timestamp" ? "Z" : ""}`;
  };
}

/**
 * The columns that the folders name, and the values of each file. A column has its type from `schema` or else from
 * its values. `timeZone` gives the zone of the times that name none.
 */
export function folderColumnsOf(
  found: FoundFile[],
  schema: Field[],
  timeZone: () => string,
): { columns: Field[]; values: (string | null)[][] } {
  const parsed = found.map(({ partitionFolders }) => partitionFolders.map(parseFolderName));
  const namesOf = (index: number): string[] => parsed[index]?.map(({ column }) => column) ?? [];
  const odd = parsed.findIndex((_, index) => !sameName(namesOf(index).join("/"), namesOf(0).join("/")));
  if (odd >= 0) {
    throw new HibanaError(
      `${found[0].file.path} and ${found[odd].file.path} are not under the same column=value folders. ` +
        "Read them separately, or ignore the folders' names with { recursiveFileLookup: true }.",
    );
  }
  const values = parsed.map(folders => folders.map(({ value }) => value));
  const columns = namesOf(0).map((name, index): Field => {
    const given = schema.find(field => sameName(field.name, name));
    const texts = new Set(values.flatMap(row => row[index] ?? []));
    const type = given?.type ?? inferredType(texts);
    const standardise = standardiser(type, timeZone);
    const standard = new Map([...texts].map(text => [text, standardise(text)]));
    for (const [file, row] of values.entries()) {
      const text = row[index];
      if (text === null) continue;
      if (standard.get(text) === undefined) {
        throw new HibanaError(
          `${found[file].file.path} is in a folder that gives ${name} the value ${JSON.stringify(text)}, which is no ` +
            `${typeName(type)}. Give the column another type in the schema, such as STRING.`,
        );
      }
      row[index] = standard.get(text)!;
    }
    return column(given?.name ?? name, type);
  });
  return { columns, values };
}

/**
 * Gives a function that adds a file's folder values to its rows, each row with a copy of its own. `isExact` is that
 * of a `FieldSyntax`.
 */
export function folderFieldAdder(columns: Field[], range: FileRange, isExact = false): (rows: unknown[]) => unknown[] {
  if (columns.length === 0) return rows => rows;
  const values = columns.map(({ type }, i) => {
    const text = range.folderValues![i];
    if (text === null) return null;
    return type.kind === "binary" ? Buffer.from(text) : fieldParser(type, { ...PLAIN_SYNTAX, isExact })(text);
  });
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
