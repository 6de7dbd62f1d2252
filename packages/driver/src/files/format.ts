// What the driver needs to know of a file format. Each has a file in formats/, and a line in format-table.ts.

import type { FileRange, FileSource, ListedFile, OutputFormat } from "#plan";
import type { Field } from "#schema";
import type { Settings } from "#settings";
import type { Application } from "../application/application.ts";
import type { OptionReader } from "./check-options.ts";
import type { InputPath } from "./options.ts";

export interface TableRequest {
  application: Application;
  /** For errors. */
  method: string;
  path: InputPath;
  options?: object | null;
  schema?: Field[];
}

export interface FoundTable {
  source: FileSource;
  columns: Field[];
  /** Each spans its whole file. */
  files: FileRange[];
  /** An estimate, where the files say. */
  rows?: number;
  /** About what a value of each column takes in memory, where the files say. */
  valueBytes?: Map<string, number>;
}

/** The folder to which a save adds. */
export interface Folder {
  application: Application;
  path: string;
  files: ListedFile[];
  /** Those of the new files, unless tasks infer them. */
  columns?: Field[];
}

/** Options of a DataFrame that come from a setting, unless they are given. */
export type OptionSettings = Record<string, keyof Settings>;

export interface Saving<Options extends object = object, Output extends OutputFormat = OutputFormat> {
  /** Beside `compression` and `mode`. */
  options: readonly string[];
  settings?: OptionSettings;
  /** How a query hands over its rows: as they are, with times and doubles as text, or as lines of JSON. */
  rowsAs?: "values" | "fields" | "json";
  /** `timeZone` is that in which an RDD's `Date`s are formatted. */
  output(options: OptionReader<Options>, timeZone?: string): Output;
  /** Refuses an append that is known not to fit. Gives the output with what its tasks need to check the rest. */
  fitToFolder?(output: Output, folder: Folder): Promise<Output>;
}

export interface FileFormat {
  /** Whether the names of its files end in its own. */
  namesFiles?: boolean;
  /** Whether its files are lines, to which lines of text may be added. */
  isText?: boolean;
  /** For a DataFrame. Lists the files and finds their columns, unless a schema gives them. It may run a job. */
  findTable?(request: TableRequest): Promise<FoundTable>;
  readSettings?: OptionSettings;
  save?: Saving;
}
