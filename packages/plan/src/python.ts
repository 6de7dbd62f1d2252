// A function of a PySpark client's, as a task needs it.

export const PYTHON_EXCEPTION = "PythonException";

export interface PythonFunction {
  /** A pickle of the function and its type. */
  command: Uint8Array;
  /** PySpark's `PythonEvalType`. */
  evalType: number;
  /** The client's Python, such as 3.13. */
  version: string;
  /** The program to start. */
  python: string;
  /** Functions of two sessions never run in one process. */
  session: string;
  /** The settings that PySpark's conversions read. */
  conf: Record<string, string>;
}

/** What the columns of a function's batches are. */
export type PythonShape =
  /** `kept` columns that only pass through, and then the arguments. Those given by place have the name "". */
  | { kind: "scalar"; kept: number; names: string[] }
  | { kind: "partition" }
  /** A struct of `widths[side]` fields for each side, the keys, and the number of the side. */
  | { kind: "groups"; widths: number[]; keys: number };
