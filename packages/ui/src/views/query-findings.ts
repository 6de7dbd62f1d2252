// A finding about a query's stage names the step behind it, and gives advice that a user of DataFrames can follow.
import type { QueryStep, QueryStepKind } from "#plan";
import type { ApplicationState } from "../model/state.ts";
import { operatorOf, type PartOfQuery, partRunBy } from "./query-parts.ts";
import type { Finding } from "./shapes.ts";

const FIND_KEYS = "Count the rows of each key to find the hot ones, which are often null or a default.";

/** The steps that need all the rows of a key in one task, the methods that make them, and what helps. */
const KEYED: Partial<Record<QueryStepKind, { methods: string[]; advice: string }>> = {
  join: {
    methods: ["join", "crossJoin"],
    advice:
      "Filter the hot keys out, or aggregate them before the join. Unless it is a full outer join, you can also raise " +
      "spark.sql.autoBroadcastJoinThreshold so that its smaller side is broadcast.",
  },
  window: {
    methods: [],
    advice:
      "One task gets all the rows of a window's partition. Filter the hot keys out, add a column to " +
      "PARTITION BY, or compute a total with GROUP BY and join it back.",
  },
  aggregate: {
    methods: ["agg"],
    advice:
      "collect_list, percentiles and mode move all the rows of a group to one task. Filter the hot keys out, " +
      "or group by a further column first.",
  },
  sort: {
    methods: ["orderBy", "sort"],
    advice: "Rows with equal keys are sorted by one task. Add a column with many values to the order.",
  },
};

const OTHER_ADVICE: Partial<Record<Finding["kind"], string>> = {
  spill: "Select fewer columns or filter earlier, raise spark.sql.shuffle.partitions, or give executors more --memory.",
  "few-partitions":
    "Call repartition() before the costly step, or lower spark.files.maxPartitionBytes. A window with no " +
    "PARTITION BY always runs on one partition.",
};

const UNEVEN_INPUT =
  "Call repartition() with no columns before the costly step. If the input is one large compressed file, split it.";

const longest = (steps: QueryStep[]): QueryStep | undefined => steps.toSorted((a, b) => b.longestMs - a.longestMs)[0];

/** Rows lie unevenly by key only after a shuffle, and it is the first keyed step after one that asked for it. */
function keyedStep({ part: { steps } }: PartOfQuery): QueryStep | undefined {
  const shuffled = new Set<number>();
  for (const step of steps) {
    const follows = step.inputs.some(input => shuffled.has(input));
    if (follows && step.kind in KEYED) return step;
    if (follows || (step.kind === "scan" && step.inputs.length > 0 && !step.isBroadcast)) shuffled.add(step.id);
  }
  return undefined;
}

/** The line of the only call that can have made the step, or else the action's. */
function lineOf({ query }: PartOfQuery, { kind }: QueryStep): string | undefined {
  const calls = query.calls.filter(({ method }) => method === "sql" || KEYED[kind]?.methods.includes(method));
  const sites = [...new Set(calls.map(({ callSite }) => callSite))];
  return (sites.length === 1 && sites[0]) || query.callSite;
}

function adviceOnSkew(keyed: QueryStep | undefined, { hotKeys }: Finding): string {
  if (!keyed) return UNEVEN_INPUT;
  const { advice } = KEYED[keyed.kind]!;
  return hotKeys ? advice : `${FIND_KEYS} ${advice}`;
}

export function inQueryTerms(state: ApplicationState, finding: Finding): Finding {
  const found = partRunBy(state, finding.stage);
  if (!found) return finding;
  if (finding.kind !== "skew" && finding.kind !== "slow-task")
    return { ...finding, advice: OTHER_ADVICE[finding.kind] ?? finding.advice };
  const keyed = finding.kind === "skew" ? keyedStep(found) : undefined;
  const step = keyed ?? longest(found.part.steps)!;
  // The task is still running, or spent its time outside DuckDB.
  if (!keyed && step.longestMs < finding.costMs / 2) return finding;
  const line = lineOf(found, step);
  return {
    ...finding,
    step: step.id,
    operator: step.kind === "output" ? undefined : { ...operatorOf(step), callSite: line },
    title: `${finding.title}, in ${step.label}${line ? ` at ${line}` : ""}`,
    advice: finding.kind === "skew" ? adviceOnSkew(keyed, finding) : finding.advice,
  };
}
