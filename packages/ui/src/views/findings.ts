// Each rule speaks only when acting on it could save a noticeable time. docs/monitoring.md lists the thresholds.

import { formatBytes, formatCount, formatDuration, plural } from "#base";
import type { StageOperator } from "#plan";
import type { Measure, StageState } from "../model/state.ts";
import { inQueryTerms } from "./query-findings.ts";
import type { Finding } from "./shapes.ts";
import { percentilesOf } from "./statistics.ts";
import type { Subject } from "./subject.ts";

const NOTICEABLE_MS = 1000;
/** Less, because the sizes confirm it, and skew in a trial run grows with the data. */
const NOTICEABLE_SKEW_MS = 200;
const OUTLIER_FACTOR = 3;
const HEAVY_SPILL_BYTES = 16 * 2 ** 20;
const MANY_TASKS = 1000;
const TINY_TASK_MS = 5;
const REPEATS = 3;

type Rule = (stage: StageState, subject: Subject) => Omit<Finding, "stage"> | undefined;

const VOLUMES: [Measure, (value: number) => string][] = [
  ["shuffleReadBytes", bytes => `${formatBytes(bytes)} of shuffle input`],
  ["inputBytes", bytes => `${formatBytes(bytes)} of file input`],
  ["records", count => plural(count, "record")],
];

const elapsedMs = (stage: StageState): number => (stage.endedMs ?? 0) - (stage.firstTaskMs ?? Infinity);

const standsOut = (ms: number, medianMs: number, byMs: number = NOTICEABLE_MS): boolean =>
  ms >= OUTLIER_FACTOR * medianMs && ms - medianMs >= byMs;

/** Null until enough tasks have ended for their median to mean something. */
const typicalOf = (stage: StageState): ReturnType<typeof percentilesOf> =>
  stage.tasks.succeeded >= stage.wanted / 2 ? percentilesOf(stage) : null;

const against = (ms: number, medianMs: number): string =>
  `${formatDuration(ms)}, against a median of ${formatDuration(medianMs)}`;

// These two go by the time in the slot, since a task's whole duration includes starting that slot.
const skew: Rule = stage => {
  const typical = typicalOf(stage);
  const { value: slowestMs, partition } = stage.largest.runMs;
  if (!typical || !standsOut(slowestMs, typical.runMs.median, NOTICEABLE_SKEW_MS)) return undefined;
  for (const [measure, describe] of VOLUMES) {
    const { max, median } = typical[measure];
    if (stage.largest[measure].partition !== partition || max <= OUTLIER_FACTOR * median) continue;
    return {
      kind: "skew",
      title: `Partition ${partition} is skewed`,
      evidence:
        `It has ${describe(max)} where the median task has ${describe(median)}, ` +
        `and took ${against(slowestMs, typical.runMs.median)}.`,
      advice:
        measure === "shuffleReadBytes"
          ? "A few keys probably hold most of the records. Combine before the shuffle with reduceByKey, add a " +
            "random part to the heavy keys, or broadcast the small side of a join."
          : "Call repartition() before the costly step. If the input is one large compressed file, split it.",
    };
  }
  return undefined;
};

const slowTask: Rule = stage => {
  const typical = typicalOf(stage);
  const { value: slowestMs, partition } = stage.largest.runMs;
  if (!typical || !standsOut(slowestMs, typical.runMs.median)) return undefined;
  return {
    kind: "slow-task",
    title: `Partition ${partition} was slow`,
    evidence: `It took ${against(slowestMs, typical.runMs.median)}.`,
    advice: "Look for a costly record or a slow call in it. If its executor is slow, spark.speculation starts a copy.",
  };
};

const straggler: Rule = (stage, subject) => {
  const [oldest] = subject.runningIn(stage.id).sort((a, b) => a.startedMs - b.startedMs);
  const typical = oldest && typicalOf(stage);
  if (!typical) return undefined;
  const soFarMs = subject.untilMs - oldest.startedMs;
  if (!standsOut(soFarMs, typical.durationMs.median)) return undefined;
  return {
    kind: "slow-task",
    title: `Partition ${oldest.partition} is holding up its stage`,
    evidence: `It has run on ${oldest.executor} for ${against(soFarMs, typical.durationMs.median)}.`,
    advice: "It may have far more data than the others, or be waiting for a call that does not return.",
  };
};

const outlier: Rule = (...args) => straggler(...args) ?? skew(...args) ?? slowTask(...args);

const spill: Rule = ({ totals, largest }) => {
  const read = totals.inputBytes + totals.shuffleReadBytes;
  if (totals.spilledBytes < Math.max(HEAVY_SPILL_BYTES, read / 2)) return undefined;
  const { value, partition } = largest.spilledBytes;
  return {
    kind: "spill",
    title: "Tasks spill heavily to disk",
    evidence: `They spilled ${formatBytes(totals.spilledBytes)}, and partition ${partition} alone ${formatBytes(value)}.`,
    advice: "Use more partitions, so that each fits in memory, or give executors more --memory.",
  };
};

const fewPartitions: Rule = stage => {
  const { wanted, cores, outline, totals } = stage;
  const isWhole = wanted === outline.partitions && stage.status === "succeeded";
  if (!isWhole || wanted > cores / 2 || totals.runMs / wanted < 2 * NOTICEABLE_MS) return undefined;
  return {
    kind: "few-partitions",
    title: "Too few partitions to use the cores",
    evidence: `${plural(wanted, "task")} ran for ${formatDuration(elapsedMs(stage))} while there were ${cores} cores.`,
    advice: `Give the source or the shuffle at least ${cores} partitions, or call repartition(${2 * cores}).`,
  };
};

const manyPartitions: Rule = stage => {
  if (stage.wanted < Math.max(MANY_TASKS, 10 * stage.cores) || elapsedMs(stage) < NOTICEABLE_MS) return undefined;
  const runMs = percentilesOf(stage)?.runMs;
  if (!runMs || runMs.p75 >= TINY_TASK_MS) return undefined;
  return {
    kind: "many-partitions",
    title: "Too many partitions for so little work",
    evidence: `Three quarters of the ${formatCount(stage.wanted)} tasks ran for under ${TINY_TASK_MS} ms, so handing them out is much of the cost.`,
    advice: `Ask for fewer partitions, or call coalesce(${4 * Math.max(1, stage.cores)}).`,
  };
};

/** Reading these again costs no more than reading a cache would. */
const FREE_SOURCES = ["parallelize", "range"];

function computedOperators({ outline, wanted, status, recomputed }: StageState): StageOperator[] {
  if (status !== "succeeded" || recomputed || wanted < outline.partitions) return [];
  return outline.operators.filter(({ role, label }) => role === "computed" && !FREE_SOURCES.includes(label));
}

/** For each stage, the last of its operators that many stages computed: caching that one spares all before it. */
function repeatedRdds(stages: StageState[]): Map<StageState, Finding> {
  const computedBy = new Map<number, StageState[]>();
  for (const stage of stages) {
    for (const { node } of computedOperators(stage)) {
      if (!computedBy.get(node)?.push(stage)) computedBy.set(node, [stage]);
    }
  }
  const byNode = new Map<number, Finding | undefined>();
  const findings = new Map<StageState, Finding>();
  for (const stage of stages) {
    const operator = computedOperators(stage).findLast(({ node }) => computedBy.get(node)!.length >= REPEATS);
    if (!operator) continue;
    if (!byNode.has(operator.node)) byNode.set(operator.node, repetition(operator, computedBy.get(operator.node)!));
    const finding = byNode.get(operator.node);
    if (finding) findings.set(stage, finding);
  }
  return findings;
}

function repetition({ label, callSite, name, persisted }: StageOperator, runs: StageState[]): Finding | undefined {
  const repeatedMs = runs.slice(1).reduce((sum, { totals }) => sum + totals.runMs, 0);
  if (repeatedMs < NOTICEABLE_MS) return undefined;
  return {
    kind: "repeated",
    stage: runs.at(-1)!.id,
    title: `${name ?? label}${callSite ? ` at ${callSite}` : ""} was computed ${runs.length} times`,
    evidence: `The stages that computed it again took ${formatDuration(repeatedMs)} of task time.`,
    advice: persisted
      ? "It is persisted, but does not stay whole in memory. Use StorageLevel.MEMORY_AND_DISK, or more --memory."
      : "Call cache() on it before its first action.",
  };
}

export function findingsOf(subject: Subject, stages: StageState[]): Finding[] {
  const repeated = repeatedRdds(Object.values(subject.state.stages));
  const findings = stages.flatMap(stage => {
    const own = [outlier, spill, fewPartitions, manyPartitions].flatMap(rule => rule(stage, subject) ?? []);
    return [
      ...own.map(finding => inQueryTerms(subject.state, { ...finding, stage: stage.id })),
      repeated.get(stage) ?? [],
    ].flat();
  });
  return [...new Set(findings)];
}
