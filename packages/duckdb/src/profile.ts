// DuckDB's own measures of a query, which it writes to a file as each query ends.
import fs from "node:fs";
import type { QueryStepKind } from "#plan";
import { quoteText } from "#schema";
import type { Connection } from "./engine.ts";

interface WrittenOperator {
  type: string;
  timing: number;
  intermediate_rows: number;
  intermediate_size_bytes: number;
  extra_info: Record<string, string>;
  children?: WrittenOperator[];
}

/** Times are in seconds. `cpu_time` is that of the operators. */
type WrittenProfile = { operator?: WrittenOperator[]; query: { total_time: number; cpu_time: number } } & {
  [Phase in "parser" | "planner" | "optimizer" | "physical_planner"]?: { total_time: number };
};

/** As much as a profile says of the table that a scan reads. */
export interface ScannedTable {
  table?: string;
  functionName?: string;
  firstFile?: string;
  estimatedRows: number;
}

export interface ProfiledOperator {
  /** `nothing` stands for a part of the query that was seen to have no rows, and `other` passes its rows on. */
  kind: QueryStepKind | "nothing" | "union" | "other";
  rows: number;
  bytes: number;
  ms: number;
  scanned?: ScannedTable;
  children: ProfiledOperator[];
}

const KINDS: [RegExp, ProfiledOperator["kind"]][] = [
  [/^(TABLE|SEQ)_SCAN$/, "scan"],
  [/^FILTER$/, "filter"],
  [/^PROJECTION$/, "compute"],
  [/^UNNEST$/, "explode"],
  [/GROUP_BY|AGGREGATE/, "aggregate"],
  [/WINDOW/, "window"],
  [/^(ORDER_BY|TOP_N)$/, "sort"],
  [/LIMIT/, "limit"],
  [/JOIN|CROSS_PRODUCT/, "join"],
  [/COPY_TO_FILE|^RESULT_COLLECTOR$|^EXECUTE$/, "output"],
  [/^EMPTY_RESULT$/, "nothing"],
  [/^UNION$/, "union"],
];

const scannedBy = (facts: WrittenOperator["extra_info"]): ScannedTable => ({
  table: facts.Table?.split(".").at(-1),
  functionName: facts.Function?.toLowerCase(),
  firstFile: facts["Filename(s)"]?.split(", ")[0],
  estimatedRows: Number(facts["Estimated Cardinality"]),
});

function read(written: WrittenOperator): ProfiledOperator {
  const kind = KINDS.find(([pattern]) => pattern.test(written.type))?.[1] ?? "other";
  const children = (written.children ?? []).map(read);
  const operator = { kind, ms: written.timing * 1000, children };
  if (kind === "union" || kind === "output") {
    // These do not count the rows that pass through them.
    const total = (key: "rows" | "bytes"): number => children.reduce((sum, child) => sum + child[key], 0);
    return { ...operator, rows: total("rows"), bytes: total("bytes") };
  }
  const scanned = kind === "scan" ? scannedBy(written.extra_info) : undefined;
  return { ...operator, rows: written.intermediate_rows, bytes: written.intermediate_size_bytes, scanned };
}

/** These go on working after their last row: they finish a hash table, or write their last row group. */
const FINISHING = new Set(["join", "aggregate", "sort", "window", "output"]);

const operatorsIn = (operator: ProfiledOperator): ProfiledOperator[] => [
  operator,
  ...operator.children.flatMap(operatorsIn),
];

/** The profiler does not time that work, so it is shared among those operators in proportion to their own times. */
function rootOf(written: WrittenProfile): ProfiledOperator | undefined {
  if (!written.operator?.[0]) return undefined;
  const root = read(written.operator[0]);
  // Rows that are streamed wait for their reader, which is no work of the query's.
  if (root.children[0]?.kind !== "output") return root;
  const { query, parser, planner, optimizer, physical_planner } = written;
  const planning = [parser, planner, optimizer, physical_planner].reduce(
    (sum, phase) => sum + (phase?.total_time ?? 0),
    0,
  );
  const untimedMs = Math.max(0, query.total_time - query.cpu_time - planning) * 1000;
  const finishing = operatorsIn(root).filter(({ kind }) => FINISHING.has(kind));
  const timedMs = finishing.reduce((sum, { ms }) => sum + ms, 0);
  if (timedMs > 0) for (const operator of finishing) operator.ms *= 1 + untimedMs / timedMs;
  return root;
}

const profiled = new WeakMap<Connection, { file: string; root?: ProfiledOperator }>();

/** Gives the statements that start the profiler. `file` must end in `.json`. */
export function startProfile(connection: Connection, file: string): string[] {
  profiled.set(connection, { file });
  // Choosing the metrics would take a statement more, which costs more than the unwanted ones do.
  return ["SET enable_profiling = 'json'", `SET profiling_output = ${quoteText(file)}`];
}

/** The profile of the last query that had ended when this was first called, since a writer may go on to run others. */
export function keepProfile(connection: Connection): ProfiledOperator | undefined {
  const profile = profiled.get(connection);
  if (profile && !profile.root && fs.existsSync(profile.file)) {
    profile.root = rootOf(JSON.parse(fs.readFileSync(profile.file, "utf8")));
  }
  return profile?.root;
}
