// What tasks need to know of a file format. Each has a `format.ts` in its folder, and a line in format-table.ts.
// Every slot loads all of those, so they import a format's code only when it is used.

import type { Connection } from "#duckdb";
import type { FileRange, FileSink, FileSplit, ListedFile, PartReport, StagedPart } from "#plan";
import type { Field } from "#schema";
import type { FileSystem } from "#storage";
import type { OpenTable } from "./query/opened-table.ts";
import type { OpenRange, Reading } from "./reading.ts";
import type { FileTask, PartWriter } from "./task.ts";

export interface RangeReader {
  read(open: OpenRange): Reading;
  /** Whether reading this range from a local disk never waits. By default, if the file is not compressed. */
  isSynchronous?(range: FileRange): boolean;
}

export interface Readable<Source> {
  /** Whether even a file with no records has some bytes. */
  hasHeader?: boolean;
  /** Whether its files are not text, and are read as they are whatever their extension. */
  ignoresExtension?: boolean;
  /** Whether a range of the file can be read without what comes before it. */
  canSplit(source: Source, file: ListedFile): boolean;
  reader(source: Source): Promise<RangeReader>;

  /** For a table of the reader's records: their columns. */
  columnsOf?(source: Source): Field[];
  /** The row in a record, if it is not the record itself. */
  rowOf?(record: unknown): unknown;
  /** A source whose records need have only these of its columns. */
  narrowed?(source: Source, columns: Field[]): Source;
  /**
   * In place of those three, for a columnar format that DuckDB scans itself. After the folders' columns, such a table
   * has the index of each row in its file.
   */
  openTable?(
    source: Source,
    split: FileSplit,
    positions: number[],
    task: FileTask,
    connection: Connection,
  ): Promise<OpenTable>;
}

/** A column of a query, and the SQL for its value. */
export type Selected = Field & { sql: string };

/** How DuckDB's COPY writes a query's rows. */
export interface Copying {
  /** What the files hold. */
  select: string;
  options: string;
  /** Stages a file that COPY has written, if its bytes are not yet those of the part. */
  stage?(file: string, name: string, index: number): Promise<StagedPart>;
}

export type Staged<Output> = Output & Pick<FileSink, "staging" | "printed">;

export interface Writable<Output> {
  extension(output: Output): string;
  /** For an RDD's records. */
  openPart?(sink: Staged<Output>, task: FileTask, name: string): Promise<PartWriter>;
  /** Gives the parts to publish, where partitions have inferred different columns. */
  reconcile?(sink: Staged<Output>, reports: PartReport[], files: FileSystem): Promise<StagedPart[]>;
  /** For a DataFrame's rows. */
  copying?(sink: Staged<Output>, fields: Selected[], task: FileTask, connection: Connection): Promise<Copying>;
}
