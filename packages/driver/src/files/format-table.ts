import type { FileFormat } from "./format.ts";
import { AVRO } from "./formats/avro.ts";
import { BINARY_FILE } from "./formats/binary-file.ts";
import { CSV } from "./formats/csv.ts";
import { JSON_LINES } from "./formats/json.ts";
import { PARQUET } from "./formats/parquet.ts";
import { OBJECT, SEQUENCE } from "./formats/records.ts";
import { TEXT } from "./formats/text.ts";

/** By the name in lower case. Those with `findTable` are formats of `spark.read`. */
export const FILE_FORMATS: Readonly<Record<string, FileFormat>> = {
  avro: AVRO,
  binaryfile: BINARY_FILE,
  csv: CSV,
  json: JSON_LINES,
  object: OBJECT,
  parquet: PARQUET,
  sequence: SEQUENCE,
  text: TEXT,
};
