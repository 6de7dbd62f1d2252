import type { FileSource, ListedFile, OutputFormat } from "#plan";
import { AVRO } from "./avro/format.ts";
import { BINARY, BINARY_RECORDS, BINARY_ROWS, OBJECT } from "./binary/format.ts";
import { CSV } from "./csv/format.ts";
import type { Readable, Writable } from "./format.ts";
import { JSON_LINES } from "./json/format.ts";
import { PARQUET } from "./parquet/format.ts";
import { SEQUENCE } from "./sequence/format.ts";
import { TEXT, WHOLE_TEXT } from "./text/format.ts";

const FORMATS = {
  avro: AVRO,
  binary: BINARY,
  binaryFile: BINARY_ROWS,
  binaryRecords: BINARY_RECORDS,
  csv: CSV,
  json: JSON_LINES,
  object: OBJECT,
  parquet: PARQUET,
  sequence: SEQUENCE,
  text: TEXT,
  wholeText: WHOLE_TEXT,
};

export const readableOf = ({ format }: Pick<FileSource, "format">): Readable<FileSource> =>
  FORMATS[format] as Readable<FileSource>;

export const writableOf = ({ format }: OutputFormat): Writable<OutputFormat> => FORMATS[format];

export const canSplit = (source: FileSource, file: ListedFile): boolean => readableOf(source).canSplit(source, file);

/** Whether a scan reads only the columns that it needs, and knows the index of each row. */
export const isColumnar = (source: FileSource): boolean => readableOf(source).openTable !== undefined;

export const partName = (output: OutputFormat, partition: number): string =>
  `part-${String(partition).padStart(5, "0")}${writableOf(output).extension(output)}`;
