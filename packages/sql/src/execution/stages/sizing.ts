// How large a query's partitions may be. DuckDB spills short rows, however many, so for them a poor estimate costs only
// time. It cannot spill wide ones, so their partitions must fit in memory. A flow whose rows are wide, or may be,
// says so with `wideBytes`, and what it gives is measured and, if need be, cut again before a task has to hold it.
import type { Application, DescribedTable } from "#driver";
import { type Item, type PlanExpression, withParts } from "#duckdb";
import { codecOf } from "#formats";
import type { PiecesSize } from "#plan";
import type { Field } from "#schema";
import { rowBytes, VALUE_BYTES } from "../sources.ts";
import type { Flow } from "./flow.ts";

const WIDE_ROW_BYTES = 256;

/** A sort holds its rows twice, in the three eighths of a core's memory that a task may fill. */
const PARTITIONS_IN_A_CORE = 10;

/** A partition may run this far over its size before it is worth another shuffle. */
const SLACK = 1.25;

/** What is taken for a size that cannot be told: too much to broadcast, or to leave to one task. */
const UNKNOWN_BYTES = 256 * 2 ** 20;

/** Up to here, an input has no more rows than DuckDB takes at a time, and so cutting it gains nothing. */
const NEGLIGIBLE_BYTES = 2048 * VALUE_BYTES;

const FEW_BYTES = 8 * 2 ** 20;

/** The size that partitions aim for. */
export function partitionBytes({ settings, engine }: Application): number {
  const fitting = engine.executors.map(({ memoryBytes, cores }) => memoryBytes / cores / PARTITIONS_IN_A_CORE);
  return Math.min(settings["spark.sql.adaptive.advisoryPartitionSizeInBytes"], ...fitting.filter(bytes => bytes > 0));
}

/** Whether wide rows need more partitions, and may have them. */
export function areCrowded(application: Application, wideBytes: number | undefined, partitions: number): boolean {
  if (wideBytes === undefined || partitions >= application.settings["spark.sql.shuffle.partitions"]) return false;
  return wideBytes > partitions * partitionBytes(application) * SLACK;
}

/** A small text file, or a few rows that are mostly a footer, must not slow the large join that they are a part of. */
export const needsSlices = (wideBytes = 0): boolean => wideBytes > FEW_BYTES;

/** Of several flows together. */
export function wideBytesOf(...facts: { wideBytes?: number }[]): number | undefined {
  return facts.reduce((sum, { wideBytes = 0 }) => sum + wideBytes, 0) || undefined;
}

/** A null takes no room in a file, but it does in memory. */
export function measuredWideBytes({ rows, bytes }: PiecesSize, columns: number): number | undefined {
  const held = Math.max(bytes, rows * columns * VALUE_BYTES);
  return held > rows * WIDE_ROW_BYTES ? held : undefined;
}

/** For what may give any amount from the `bytes` that it reads, as a compressed file or `repeat` does. */
const swollenBytes = (bytes: number): number | undefined =>
  bytes > NEGLIGIBLE_BYTES ? Math.max(bytes, UNKNOWN_BYTES) : undefined;

/** Functions that make a value of any size from a number, and the operands that may be that number. */
const SWELLING = new Map<string, [start: number, end: number]>([
  ...["repeat", "lpad", "rpad", "list_resize"].map((name): [string, [number, number]] => [name, [1, 2]]),
  ["range", [0, 2]],
  ["generate_series", [0, 2]],
]);

/** The length of what is there already, or a number that makes no row wide. */
function isModest(size: PlanExpression): boolean {
  if (size.kind === "cast") return isModest(size.operand);
  if (size.kind === "call") return size.name === "len";
  return size.kind === "literal" && Math.abs(Number(size.text)) * VALUE_BYTES <= WIDE_ROW_BYTES;
}

const JOINING = new Set(["concat", "||", "concat_ws", "list_value", "struct_pack", "row"]);

/** About how much an expression adds to a row. The optimiser has made a constant of `repeat('x', 1000)` by now. */
function addedBytes(expression: PlanExpression): number {
  if (expression.kind === "literal") return Math.max(expression.text.length, VALUE_BYTES);
  const call = expression.kind === "call" ? expression : undefined;
  if (call?.name === "error" || call?.name.startsWith("regexp_")) return 0;
  const sizes = call && SWELLING.get(call.name);
  if (sizes && !call.operands.slice(...sizes).every(isModest)) return Number.POSITIVE_INFINITY;
  let bytes = 0;
  withParts(expression, part => {
    bytes = call && JOINING.has(call.name) ? bytes + addedBytes(part) : Math.max(bytes, addedBytes(part));
    return part;
  });
  return bytes;
}

/** For the step that makes `items` of each row of `input`. */
export function projectedWideBytes(input: Flow, items: Item[]): number | undefined {
  const [from, to] = [input.columns.length || 1, items.length];
  const added = items.reduce((sum, { expression }) => sum + addedBytes(expression), 0);
  if (added === Number.POSITIVE_INFINITY) return swollenBytes(input.bytes) ?? input.facts.wideBytes;
  const width = to * VALUE_BYTES + added;
  if (width <= WIDE_ROW_BYTES) return input.facts.wideBytes;
  // Rows that are wide already are fewer than their bytes suggest.
  const before = Math.max(from * VALUE_BYTES, input.facts.wideBytes ? WIDE_ROW_BYTES : 0);
  return input.bytes * Math.max(1, width / before);
}

/** Of `fields` alone. Nothing tells how long the rows of a text file are, or how much a compressed one holds. */
export function fileWideBytes({ files, rows = 0, valueBytes }: DescribedTable, fields: Field[]): number | undefined {
  if (valueBytes) {
    const width = fields.reduce((sum, field) => sum + Math.max(valueBytes.get(field.name) ?? 0, rowBytes([field])), 0);
    return width > WIDE_ROW_BYTES ? rows * width : undefined;
  }
  const bytes = files.reduce((sum, { size }) => sum + size, 0);
  return files.some(({ path }) => codecOf(path)) ? swollenBytes(bytes) : bytes;
}
