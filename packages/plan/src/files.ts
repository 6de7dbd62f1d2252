import type { Shipped } from "./operators.ts";

/** A file as the driver found it. A path is absolute, or an `s3://` URL. */
export interface ListedFile {
  path: string;
  size: number;
  /** Differs once the contents have changed. */
  version: string;
  /** Differs for any other file at the same path, on this machine or another. Only local files have one. */
  identity?: string;
}

/** The records of a file that begin at or after the byte `start` and before `end`. */
export interface FileRange extends ListedFile {
  start: number;
  end: number;
}

/** The part of a file source that one partition reads. */
export interface FileSplit {
  ranges: FileRange[];
}

/** How bytes become text. `encoding` is the name that `TextDecoder` gives it. */
export interface TextDecoding {
  encoding: string;
  onInvalid: "error" | "replace";
}

/** What becomes of a row that does not fit, and the accumulator that counts such rows. */
export interface BadRows {
  mode: "FAILFAST" | "PERMISSIVE" | "DROPMALFORMED";
  accumulator?: number;
}

export type JsonSource = { format: "json"; decoding: TextDecoding; badRows: BadRows; multiLine: boolean };

/** How to read a file source: the format and its options. */
export type FileSource =
  | { format: "text" | "wholeText"; decoding: TextDecoding }
  | { format: "binary" | "sequence" }
  | { format: "binaryRecords"; recordBytes: number }
  /** `classes` is an array of the classes whose instances the files may hold. */
  | { format: "object"; classes?: Shipped }
  | JsonSource;

export type SinkFormat = { format: "text" | "json" | "object" | "sequence" };

/** Where and how the tasks of a save write their parts. */
export type FileSink = SinkFormat & {
  /** A folder of this save's own, in which each attempt writes under names of its own. */
  staging: string;
  compression: "none" | "gzip";
};

/** A whole file that one attempt has written. */
export interface StagedPart {
  /** Its name in the staging folder. */
  staged: string;
  /** Its path within the output, which depends on the partition and never on the attempt. */
  name: string;
  bytes: number;
}

/** What the task of a save tells the driver. */
export interface PartReport {
  parts: StagedPart[];
}
