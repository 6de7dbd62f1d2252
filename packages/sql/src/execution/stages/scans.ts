import { build, type PlanColumn, type PlanExpression } from "#duckdb";
import type { Split } from "#plan";
import { engineType } from "#schema";
import { type Origin, rowBytes, type SourceTable, VALUE_BYTES } from "../sources.ts";
import { openFiles } from "./file-scans.ts";
import { filtersOf } from "./filters.ts";
import { emptyTable, Flow } from "./flow.ts";
import type { Opened, ScanRequest } from "./scan-request.ts";
import type { Staging } from "./staging.ts";

/** Stands for the size of a partition of an RDD, which is not known until it has been computed. */
const RDD_PARTITION_BYTES = 32 * 2 ** 20;

function openRange({ start, step, rows, partitions }: Origin & { kind: "range" }): Opened {
  const edge = (index: number): number => Number((BigInt(rows) * BigInt(index)) / BigInt(partitions));
  const splitOf = (from: number, to: number): Split => ({
    kind: "range",
    start: start + from * step,
    step,
    count: to - from,
  });
  const splits = Array.from({ length: partitions }, (_, index) => splitOf(edge(index), edge(index + 1)));
  return {
    spec: { kind: "range" },
    from: { kind: "splits", operator: { kind: "given" }, splits, whole: splitOf(0, rows) },
    bytes: rows * VALUE_BYTES,
    partitions,
    step: `range of ${rows}`,
    isRepeatable: true,
  };
}

/** Every stage reads an RDD at most once, since it is not repeatable. Local rows are checked in full, however few are used. */
async function openRecords(
  { fields }: SourceTable,
  { lineage, rows, isInferred, isBatches }: Origin & { kind: "records" },
  request: ScanRequest,
): Promise<Opened> {
  const isRdd = rows === undefined;
  const positions = isRdd ? request.positions : fields.map((_, index) => index);
  const { partitions: count } = await lineage.resolveLayout();
  return {
    spec: { kind: "records", columns: fields, positions, isReadOnce: isRdd, isInferred, isBatches },
    from: { kind: "lineage", lineage, count },
    bytes: isRdd ? count * RDD_PARTITION_BYTES : rows * rowBytes(fields),
    partitions: Math.max(count, 1),
    step: isRdd ? `scan RDD ${lineage.id}` : `scan ${rows} local rows`,
    isRepeatable: !isRdd,
  };
}

/** The table may change between two readings, so it is not repeatable. */
function openDatabase({ read, step }: Origin & { kind: "database" }): Opened {
  const partitions = read.queries.length;
  const splitOf = (start: number, count: number): Split => ({ kind: "range", start, step: 1, count });
  const splits = read.queries.map((_, index) => splitOf(index, 1));
  return {
    spec: { kind: "database", read, positions: read.columns.map((_, index) => index) },
    from: { kind: "splits", operator: { kind: "given" }, splits, whole: splitOf(0, partitions) },
    bytes: partitions * RDD_PARTITION_BYTES,
    partitions,
    step,
    isRepeatable: false,
  };
}

export async function scan(
  staging: Staging,
  table: SourceTable,
  all: PlanColumn[],
  needed: PlanColumn[],
  conditions: PlanExpression[],
): Promise<Flow> {
  const origin = table.origin as Exclude<Origin, { query: unknown } | { kind: "level" }>;
  const wanted = all.flatMap((column, index) => (needed.includes(column) ? index : []));
  const request: ScanRequest = { columns: all, needed, positions: wanted.length > 0 ? wanted : [0], conditions };
  if (origin.kind === "scannable") {
    const { length } = origin.table.fields;
    const own = request.positions.filter(position => position < length);
    const found = await origin.table.scan(
      own.length > 0 ? own : [0],
      filtersOf(conditions, all.slice(0, length), table.fields),
      staging.action ?? staging,
    );
    const chosen = (origin.hasMetadata ? found.withMetadata()!.source : found) as SourceTable;
    const its = chosen.fields.map(({ name }) => all[table.fields.findIndex(field => field.name === name)]);
    return scan(staging, chosen, its, needed, conditions);
  }
  const { partitions, step, isRepeatable, wideBytes, ...reading } =
    origin.kind === "range"
      ? openRange(origin)
      : origin.kind === "files"
        ? await openFiles(staging, table, origin, request)
        : origin.kind === "database"
          ? openDatabase(origin)
          : await openRecords(table, origin, request);
  const positions = "positions" in reading.spec ? reading.spec.positions : [0];
  const types = positions.map(position => engineType(table.fields[position].type));
  const columns = request.columns.filter(column => request.needed.includes(column));
  const values = columns.map(column => {
    const index = positions.indexOf(request.columns.indexOf(column));
    return build.cast(build.position(index), types[index]);
  });
  const identity = `${table.id} ${step}`;
  const input = { ...reading, identity, empty: emptyTable(types), isWhole: false };
  return Flow.reading(input, values, partitions, { columns, steps: [step], isRepeatable, wideBytes });
}
