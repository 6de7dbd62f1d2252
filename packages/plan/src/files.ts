import type { Field, FieldSyntax } from "#schema";
import type { Shipped } from "./blocks.ts";
import type { Filter } from "./filters.ts";

/** A file as the driver found it. A path is absolute, or a URL. */
export interface ListedFile {
  path: string;
  size: number;
  /** Differs once the contents have changed, and for any other file at the same path, on this machine or another. */
  version: string;
  /** When it was last written, where the store says. */
  modifiedMs?: number;
}

/** The `version` of a file that is never written twice, as those of a Delta table. A store reads it with no condition. */
export const ANY_VERSION = "";

/** The records of a file that begin at or after the byte `start` and before `end`. */
export interface FileRange extends ListedFile {
  start: number;
  end: number;
  /** What the `column=value` folders above the file say, one for each of the source's `folderColumns`. */
  folderValues?: (string | null)[];
  /** The indexes of the rows of a Parquet file that queries leave out: a portable Roaring bitmap of 64 bits, in base64. */
  deletedRows?: string;
}

/** The part of a file source that one partition reads. */
export interface FileSplit {
  ranges: FileRange[];
}

/** How bytes become text. `encoding` is the name that `TextDecoder` gives it. */
export interface TextDecoding {
  encoding: string;
  onInvalid: "error" | "replace";
  /** What ends a line, in place of LF, CRLF and CR. */
  lineSep?: string;
}

/** What becomes of a row that does not fit, and the accumulator that counts such rows. */
export interface BadRows {
  mode: "FAILFAST" | "PERMISSIVE" | "DROPMALFORMED";
  accumulator?: number;
}

/** How a CSV file is cut into fields. Each of `quote`, `escape` and `comment` is one character, or none. */
export interface CsvDialect {
  separator: string;
  quote: string;
  /** The same as `quote` where quotes are doubled. */
  escape: string;
  comment: string;
  trimsStart: boolean;
  trimsEnd: boolean;
  lineSep?: string;
}

/** What it takes to know a total or a note in a file's last row. */
export interface FooterCheck {
  /** Whether each column held only figures in the first rows. */
  figureColumns: boolean[];
  /** Whether the word Total counts in a column of text too. */
  refusesAnyTotal: boolean;
}

export interface CsvSource {
  format: "csv";
  decoding: TextDecoding;
  dialect: CsvDialect;
  syntax: FieldSyntax;
  /** The lines above the header, or above the first row. */
  skipRows: number;
  hasHeader: boolean;
  /** The rows of the header below its names, such as units. */
  extraHeaderRows?: number;
  /** The lines below the last row. Files are then not split. */
  skipFooter?: number;
  footerCheck?: FooterCheck;
  /** What every file's header must say, unless that is not checked. */
  headerNames?: string[];
  /** The file in which the separator was found, if no header shows that the others have it too. */
  separatorFrom?: string;
  columns: Field[];
  /** Where inference found a local form: how each column differs from `syntax`. */
  columnSyntax?: (Partial<FieldSyntax> | undefined)[];
  /** The place among `columns` of one that is no field of the files, and holds the text of each bad row. */
  corruptColumn?: number;
  /** What a quoted empty field stands for. */
  emptyValue?: string;
  folderColumns: Field[];
  badRows: BadRows;
  /** Whether a row may leave out its last fields, or end in extra empty ones, without being a bad row. */
  allowsRagged: boolean;
  /** Files are not split, and so a row of many lines may have any size. */
  multiLine: boolean;
  /** In place of its rows, each range gives one record: its `RangeEvidence`. */
  infersTypes?: boolean;
}

/** The forms beyond JSON's own that are read, by the names of Spark's options. */
export interface JsonDialect {
  allowSingleQuotes: boolean;
  allowNonNumericNumbers: boolean;
  allowComments: boolean;
  allowUnquotedFieldNames: boolean;
  allowNumericLeadingZeros: boolean;
  allowBackslashEscapingAnyCharacter: boolean;
  allowUnquotedControlChars: boolean;
}

export interface JsonInference {
  samplingRatio: number;
  primitivesAsString: boolean;
  prefersDecimal: boolean;
  inferTimestamp: boolean;
  dropFieldIfAllNull: boolean;
}

export interface JsonSource {
  format: "json";
  decoding: TextDecoding;
  dialect: JsonDialect;
  badRows: BadRows;
  /** The field that gets the text of a bad row which is kept. */
  corruptColumn: string;
  /** Each file is one JSON value. The items of an array are its records. */
  multiLine: boolean;
  folderColumns: Field[];
  /** For a DataFrame: the columns into which each value is fitted. */
  table?: { columns: Field[]; syntax: FieldSyntax };
  /** In place of its values, each range gives one record: its `JsonEvidence`. It needs the syntax of `table`. */
  inference?: JsonInference;
}

export interface ObjectSource {
  format: "object";
  /** An array of the classes and prototypes that the files' instances may have. */
  classes?: Shipped;
  /** This application wrote the files, so they name classes just as it does. */
  isCheckpoint?: boolean;
}

/** A column, or a field at any depth, that files know by another name or by an id. */
export interface MappedField extends Field {
  storedAs?: { name: string } | { id: number };
}

export interface ParquetSource {
  format: "parquet";
  /** The columns to read, or else all. */
  select?: string[];
  /** For a DataFrame: the columns into which each file's own are fitted, and what gave their types. */
  table?: { columns: MappedField[]; typesFrom: "schema" | "largest" | "merged" };
  /** What the query goes on to filter the table by. */
  filters?: Filter[];
  folderColumns: Field[];
}

export interface TextSource {
  format: "text" | "wholeText";
  decoding: TextDecoding;
  folderColumns?: Field[];
}

/** A source that only DataFrames read. Each file's own columns are fitted into `columns`. */
interface TableOnlySource<Format> {
  format: Format;
  columns: Field[];
  folderColumns: Field[];
}

export type AvroSource = TableOnlySource<"avro">;
export type BinaryFileSource = TableOnlySource<"binaryFile">;

/** How to read a file source: the format and its options. */
export type FileSource =
  | TextSource
  | AvroSource
  | BinaryFileSource
  | { format: "binary" | "sequence" }
  | { format: "binaryRecords"; recordBytes: number }
  | ObjectSource
  | CsvSource
  | JsonSource
  | ParquetSource;

/** The Hadoop Writables that a SequenceFile may hold. */
export type WritableName = "text" | "int" | "long" | "float" | "double" | "boolean" | "bytes" | "null";

/** How lines become bytes. By default they are UTF-8, and end with LF. */
export interface TextEncoding {
  encoding?: string;
  lineSep?: string;
}

export interface CsvOutput extends TextEncoding {
  format: "csv";
  compression: "none" | "gzip";
  dialect: Pick<CsvDialect, "separator" | "quote" | "escape">;
  header: boolean;
  quoteAll: boolean;
  nullValue: string;
  emptyValue?: string;
  trimsStart?: boolean;
  trimsEnd?: boolean;
  /** How the `Date`s of records are written, if not in ISO 8601. */
  times?: { pattern: string; timeZone: string };
  /** Without them, the fields of each partition's first record. */
  columns?: string[];
  /** For an append: the first row of a file that the folder has already. */
  appendsTo?: { folder: string; firstRow: string[] };
}

export interface JsonOutput extends TextEncoding {
  format: "json";
  compression: "none" | "gzip";
  /** For an RDD's records. A query gives its lines ready made. */
  omitsNulls?: boolean;
}

export interface SequenceOutput {
  format: "sequence";
  compression: "none" | "gzip";
  keyType?: WritableName;
  valueType?: WritableName;
}

export interface ParquetOutput {
  format: "parquet";
  compression: "none" | "gzip" | "snappy" | "zstd";
  /** Without them, each partition infers its own. */
  columns?: Field[];
  /** For an append: the columns that the folder has already. Those that hold only nulls are void. */
  appendsTo?: { folder: string; columns: Field[] };
  fieldIds?: FieldIds;
  /** Whether each part of a query is reported with its `contents`. */
  reportsContents?: boolean;
}

/** By name. Those inside a list are under `element`, and those inside a map under `key` and `value`. */
export type FieldIds = { name: string; id?: number; inside: FieldIds }[];

/** The bounds are as DuckDB prints them in UTC, and leave NaN out. */
export interface ColumnSummary {
  min?: string;
  max?: string;
  nulls?: number;
  hasNaN: boolean;
}

export interface PartContents {
  rows: number;
  /** What its folders say, with the empty string for null. */
  keys: string[];
  /** By the path of each column, such as `"address"."city"`. */
  columns: Record<string, ColumnSummary>;
}

export interface TextOutput extends TextEncoding {
  format: "text" | "object";
  compression: "none" | "gzip";
}

export interface AvroOutput {
  format: "avro";
  compression: "uncompressed" | "deflate" | "snappy";
  /** The full name of the rows' record. */
  recordName: string;
}

export type OutputFormat = TextOutput | AvroOutput | JsonOutput | CsvOutput | SequenceOutput | ParquetOutput;

/** Where and how the tasks of a save write. `staging` is the save's own folder, and each attempt has its own names. */
export type FileSink = OutputFormat & {
  staging: string;
  maxRecordsPerFile?: number;
  /** The names of a query's columns that are strings only because it has printed times and doubles. */
  printed?: string[];
};

/** A whole file that one attempt has written. */
export interface StagedPart {
  /** Its name in the staging folder. */
  staged: string;
  /** Its path within the output, which depends on the partition and never on the attempt. */
  name: string;
  bytes: number;
  contents?: PartContents;
}

/** What the task of a save tells the driver. */
export interface PartReport {
  parts: StagedPart[];
  /** The ids of the classes whose instances it wrote. */
  classes?: string[];
  /** The columns that it inferred, on which all the parts of an output must agree. */
  columns?: Field[];
}

/** How a line of a file stands for one record, if it is an ordinary line. Formats with equal keys read alike. */
export type LineFormat = { key: string } & (
  | { kind: "json" /** Gives undefined where it might round an integer. */; parse(text: string): unknown }
  | CsvLineFormat
);

export interface CsvLineFormat {
  kind: "csv";
  separator: number;
  /** Absent if no field is quoted. */
  quote?: number;
  /** Whether two quotes within a quoted field stand for one. */
  doublesQuotes?: boolean;
  nullValue: string;
  /** What `""` stands for in a column of strings. */
  quotedEmpty: string | null;
  columns: LineColumn[];
}

export interface LineColumn {
  name: string;
  /** Absent for a string. It gives undefined for a text that is no value. */
  parse?(text: string): unknown;
  /** Set if a plain decimal, or a plain integer below this limit, is the number that it spells. */
  plain?: { kind: "decimal" } | { kind: "integer"; limit: number };
}
