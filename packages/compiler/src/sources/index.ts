import type { LineFormat } from "#plan";
import type { Reader } from "#records";
import { scannedJson } from "../builtins/json.ts";
import type { Input, Operand } from "../ir/nodes.ts";
import { constant } from "../ir/operands.ts";
import { Chunk } from "../support/chunk.ts";
import type { Attempt } from "../values/attempt.ts";
import { scalar, type Text, type Value } from "../values/value.ts";
import { readRow } from "./columns.ts";
import { csvRow } from "./csv.ts";

/** Where a compiled loop's records come from. */
export type Source =
  /** The lines of `Chunk.only`. Those that are ASCII are read as bytes, and a loop of its own decodes the others. */
  | { kind: "lines"; isAscii: boolean }
  /** Its ASCII lines, each of which stands for a record. */
  | { kind: "formatted"; format: LineFormat }
  /** The loop's first argument is the reader's data. */
  | { kind: "columns"; reader: Reader };

const SAMPLE_LINES = 100;

export function recordAt(attempt: Attempt, source: Source, data: Input, row: Operand): Value {
  if (source.kind === "columns") return readRow(attempt, source.reader, data, row);
  const { code } = attempt;
  const chunk = Chunk.only;
  if (source.kind === "lines" && !source.isAscii)
    return scalar(code.method("string", "none", constant(chunk), "decodedLine", row));
  const samples = (): string[] =>
    Array.from({ length: Math.min(chunk.lines, SAMPLE_LINES) }, (_, line) => chunk.decodedLine(line));
  const [start, end] = [chunk.lineStarts, chunk.lineEnds].map(places =>
    code.load("int", constant(places), row, "none"),
  );
  const line: Text = { kind: "text", source: constant(chunk), start, end, samples };
  if (source.kind === "lines") return line;
  const { format } = source;
  if (format.kind === "csv") return csvRow(attempt, format, line);
  return scannedJson(attempt, "source", line, format.parse) ?? attempt.refuse("needs its records whole");
}
