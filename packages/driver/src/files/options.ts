// What users may pass to the sources and saves. The names are Spark's.
import type { WritableName } from "#plan";
import type { Accumulator } from "../shared/accumulators.ts";

/** A file, a folder, a glob or a comma list of those; or an array of them. Local, or a URL such as `s3://lake/logs`. */
export type InputPath = string | URL | readonly (string | URL)[];

export interface ReadOptions {
  /** The fewest partitions, where the files can be cut. */
  minPartitions?: number;
  /** Read the folders within a folder too. */
  recursiveFileLookup?: boolean;
  /** The folder of the whole table, so that the `column=value` folders between it and the path give columns too. */
  basePath?: string | URL;
  /** Read only the files whose names match this glob, such as `"*.csv"`. */
  pathGlobFilter?: string;
  /** Read only the files last written after this time, such as `"2027-01-31T08:00:00"` in the session's time zone. */
  modifiedAfter?: string | Date;
  /** Read only the files last written before this time. */
  modifiedBefore?: string | Date;
}

export interface TextOptions extends ReadOptions {
  /** Any name that `TextDecoder` knows, such as `"windows-1252"` or `"utf-16le"`. By default, UTF-8. A byte order mark overrules it. */
  encoding?: string;
  /** Another name for `encoding`. */
  charset?: string;
  /** What ends a line, in place of LF, CRLF and CR. Each file is then one partition. */
  lineSep?: string;
  /** What bytes that are not valid in the encoding become: an error, by default, or U+FFFD. */
  onInvalid?: "error" | "replace";
}

export interface ObjectFileOptions extends ReadOptions {
  /** The classes whose instances the files hold. They are matched by name: a file holds no code. */
  classes?: readonly (abstract new (
    ...args: never[]
  ) => unknown)[];
}

export interface RowOptions extends TextOptions {
  /** A bad row is an error unless this is `"PERMISSIVE"`, which mends it, or `"DROPMALFORMED"`, which drops it. */
  mode?: "FAILFAST" | "PERMISSIVE" | "DROPMALFORMED";
  /** Counts the rows that were mended or dropped. */
  badRecords?: Accumulator<number>;
}

export interface JsonOptions extends RowOptions {
  /** Each file is one JSON value, over any number of lines. The items of an array are its records. */
  multiLine?: boolean;
  /** The field that gets the text of a bad row in `"PERMISSIVE"` mode. By default `_corrupt_record`. */
  columnNameOfCorruptRecord?: string;
  /** Read `'text'`. On by default. */
  allowSingleQuotes?: boolean;
  /** Read bare `NaN`, `Infinity` and `-Infinity`. On by default. */
  allowNonNumericNumbers?: boolean;
  /** Pass over comments, as JavaScript writes them. */
  allowComments?: boolean;
  /** Read `{ id: 1 }`. */
  allowUnquotedFieldNames?: boolean;
  /** Read `007`. */
  allowNumericLeadingZeros?: boolean;
  /** Read `\$` as `$`, and so on. */
  allowBackslashEscapingAnyCharacter?: boolean;
  /** Read a bare tab or other control character within a string. */
  allowUnquotedControlChars?: boolean;
}

/** What `spark.read.json` takes beyond `sc.jsonFile`, since it gives columns types. */
export interface JsonTableOptions
  extends JsonOptions,
    Pick<CsvOptions, "dateFormat" | "timestampFormat" | "timestampNTZFormat" | "timeZone"> {
  /** The share of the rows from which columns are inferred. Keys that only the others have are left out. */
  samplingRatio?: number;
  /** Infer strings for numbers and booleans. */
  primitivesAsString?: boolean;
  /** Infer decimals in place of doubles, where 38 digits are enough. */
  prefersDecimal?: boolean;
  /** Infer timestamps for strings that are. */
  inferTimestamp?: boolean;
  /** Leave out fields that hold only nulls, empty strings, empty arrays or empty objects. */
  dropFieldIfAllNull?: boolean;
}

export interface CsvOptions extends RowOptions {
  /** The first row of each file names the columns. Otherwise they are `_c0`, `_c1` and so on. */
  header?: boolean;
  /** Give each column the narrowest type that all its values fit. It costs a pass over the files. */
  inferSchema?: boolean;
  /** The columns, as names or as DDL such as `"id INT, name STRING"`. */
  schema?: string | readonly string[];
  /** By default, whichever of comma, semicolon, tab and `|` the first file uses. */
  sep?: string;
  /** Another name for `sep`. */
  delimiter?: string;
  /** By default `"`. With `""`, no field is quoted. */
  quote?: string;
  /** What stands before a quote within a field: another quote or a backslash. By default, what the first file uses. */
  escape?: string;
  /** Lines that begin with this character are skipped. */
  comment?: string;
  /** How many lines to skip at the top of each file, such as a title above the header. */
  skipRows?: number;
  /** How many rows the header has. The first names the columns, and the others, such as units, are skipped. */
  headerRows?: number;
  /** How many lines to skip at the end of each file, such as a total. Each file is then one partition. */
  skipFooter?: number;
  /** What a quoted empty field stands for. */
  emptyValue?: string;
  /** More spellings of NaN and the infinities. */
  nanValue?: string;
  positiveInf?: string;
  negativeInf?: string;
  /** How numbers are written: `"de-DE"` reads `1.234,5`, and `"en-US"` reads `1,234.5`. */
  locale?: string;
  /** With `false`, a column of dates is inferred as timestamps. */
  preferDate?: boolean;
  /** Spark's share of rows from which to infer types. hibana always reads them all. */
  samplingRatio?: number;
  /** The schema's column for the text of each bad row. By default, `_corrupt_record`. */
  columnNameOfCorruptRecord?: string;
  /** The text that stands for null, as an empty field does. */
  nullValue?: string;
  /** A pattern such as `"dd/MM/yyyy"`. */
  dateFormat?: string;
  /** A pattern such as `"dd/MM/yyyy HH:mm:ss"`. */
  timestampFormat?: string;
  /** For timestamps with no zone. By default, `timestampFormat`. */
  timestampNTZFormat?: string;
  /** The zone of timestamps that name none. By default, `spark.sql.session.timeZone`. */
  timeZone?: string;
  ignoreLeadingWhiteSpace?: boolean;
  ignoreTrailingWhiteSpace?: boolean;
  /** Take each file's columns by position, whatever its header says. */
  enforceSchema?: boolean;
  /** Keep each file in one partition. Quoted line ends need this only in a row of over 4 MB. */
  multiLine?: boolean;
}

export interface ParquetOptions extends ReadOptions {
  /** Read only these columns. */
  columns?: readonly string[];
}

export interface SaveOptions<Compression = "none" | "gzip"> {
  compression?: Compression;
  /** What to do if the path exists: fail, by default; replace it; add to it; or save nothing. */
  mode?: "error" | "overwrite" | "append" | "ignore";
}

export interface TextSaveOptions extends SaveOptions {
  /** Such as `"windows-1252"`, or `"utf-16"`, which has a byte order mark. A character that it lacks is an error. */
  encoding?: string;
  /** Another name for `encoding`. */
  charset?: string;
  /** What ends each line. By default, LF. */
  lineSep?: string;
}

export interface JsonSaveOptions extends TextSaveOptions {
  /** Leave out fields that are null. By default a DataFrame does, as in Spark, and an RDD does not. */
  ignoreNullFields?: boolean;
}

export interface SequenceSaveOptions extends SaveOptions {
  /** By default the first key decides: a string is text, a number a double and a bigint a long. */
  keyType?: WritableName;
  valueType?: WritableName;
}

export interface CsvSaveOptions extends TextSaveOptions {
  /** Begin each file with the names of the columns. */
  header?: boolean;
  /** The fields to write, in order. By default, those of each partition's first record. */
  columns?: readonly string[];
  sep?: string;
  /** Another name for `sep`. */
  delimiter?: string;
  quote?: string;
  /** By default a quote within a field is doubled. `"\\"` gives Spark's form. */
  escape?: string;
  quoteAll?: boolean;
  /** What to write for null. By default, nothing. */
  nullValue?: string;
  /** What to write for an empty string. By default, two quotes. */
  emptyValue?: string;
  /** Trim strings. By default they are kept whole. */
  ignoreLeadingWhiteSpace?: boolean;
  ignoreTrailingWhiteSpace?: boolean;
  /** A pattern such as `"dd/MM/yyyy"`. An RDD's `Date`s are written by it in UTC. */
  dateFormat?: string;
  /** A pattern such as `"dd/MM/yyyy HH:mm"`, for times in `spark.sql.session.timeZone`. */
  timestampFormat?: string;
}

export interface ParquetSaveOptions extends SaveOptions<"snappy" | "zstd" | "gzip" | "none"> {
  /** The columns as DDL, such as `"id BIGINT, price DECIMAL(9,2)"`. By default they are inferred from all the records. */
  schema?: string;
}

export interface AvroSaveOptions extends SaveOptions<"snappy" | "deflate" | "uncompressed" | "none"> {
  /** The name of the rows' record. By default, `topLevelRecord`. */
  recordName?: string;
  recordNamespace?: string;
}
