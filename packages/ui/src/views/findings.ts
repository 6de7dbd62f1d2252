// Each rule speaks only when acting on it could save a noticeable time. docs/monitoring.md lists the thresholds.

import { formatBytes, formatCount, formatDuration, plural } from "#base";
import type { HotKey, StageOperator } from "#plan";
import type { Measure, StageState } from "../model/state.ts";
import { skewAdvice } from "./advice.ts";
import { inQueryTerms } from "./query-findings.ts";
import { partRunBy } from "./query-parts.ts";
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
  ["inputBytes", bytes => `${formatBytes(bytes)} of input`],
  ["records", count => plural(count, "record")],
];

const elapsedMs = (stage: StageState): number => (stage.endedMs ?? 0) - (stage.firstTaskMs ?? Infinity);

const placeOf = ({ label, name, callSite }: StageOperator): string =>
  `${name ?? label}${callSite ? ` at ${callSite}` : ""}`;

const within = (operator: StageOperator | undefined): string => (operator ? ` in ${placeOf(operator)}` : "");

/** A query's stage is placed by `inQueryTerms`, which knows its steps. */
const unlessInQuery = ({ id }: StageState, { state }: Subject, place: string): string =>
  partRunBy(state, id) ? "" : place;

const gathersKeys = ({ kind }: StageOperator): boolean => kind === "join" || kind === "group";

/** The operator that decides what each task is given: one that reads a shuffle, or else the stage's source. */
function feederOf({ outline: { operators, reads } }: StageState, isShuffled: boolean): StageOperator | undefined {
  const run = operators.filter(({ role }) => role !== "bypassed");
  // An operator has the id of its last node.
  const readers = run.filter(operator => reads.some(read => operator === operators.find(({ node }) => node >= read)));
  if (isShuffled) return readers.find(gathersKeys) ?? run.find(gathersKeys) ?? readers.at(0);
  return run.find(operator => !readers.includes(operator));
}

const givenBy = (stage: StageState): StageOperator | undefined => feederOf(stage, stage.totals.shuffleReadBytes > 0);

function describeKeys(keys: HotKey[] = []): string {
  const each = keys.map(({ key, records }) => `${key} (about ${plural(Number(records.toPrecision(2)), "record")})`);
  return keys.length === 0 ? "" : ` Hot ${keys.length > 1 ? "keys" : "key"}: ${each.join("; ")}.`;
}

const standsOut = (ms: number, medianMs: number, byMs: number = NOTICEABLE_MS): boolean =>
  ms >= OUTLIER_FACTOR * medianMs && ms - medianMs >= byMs;

/** Null until enough tasks have ended for their median to mean something. */
const typicalOf = (stage: StageState): ReturnType<typeof percentilesOf> =>
  stage.tasks.succeeded >= stage.wanted / 2 ? percentilesOf(stage) : null;

const against = (ms: number, medianMs: number): string =>
  `${formatDuration(ms)}, against a median of ${formatDuration(medianMs)}`;

// These two go by the time in the slot, since a task's whole duration includes starting that slot.
const skew: Rule = (stage, subject) => {
  const typical = typicalOf(stage);
  const { value: slowestMs, partition } = stage.largest.runMs;
  if (!typical || !standsOut(slowestMs, typical.runMs.median, NOTICEABLE_SKEW_MS)) return undefined;
  for (const [measure, describe] of VOLUMES) {
    const { max, median } = typical[measure];
    if (stage.largest[measure].partition !== partition || max <= OUTLIER_FACTOR * median) continue;
    const isShuffled = measure !== "inputBytes" && stage.totals.shuffleReadBytes > 0;
    const operator = feederOf(stage, isShuffled);
    const hotKeys = stage.hotKeys?.partition === partition ? stage.hotKeys.keys : undefined;
    return {
      kind: "skew",
      operator,
      hotKeys,
      costMs: slowestMs - typical.runMs.median,
      title: `Partition ${partition} is skewed${unlessInQuery(stage, subject, within(operator))}`,
      evidence:
        `It has ${describe(max)} where the median task has ${describe(median)}, ` +
        `and took ${against(slowestMs, typical.runMs.median)}.${describeKeys(hotKeys)}`,
      advice: skewAdvice(operator, isShuffled),
    };
  }
  return undefined;
};

/** Which of a stage's operators was slow is not known, so this gives the first and the last. */
function extentOf({ outline }: StageState): string {
  const run = outline.operators.filter(({ role }) => role !== "bypassed");
  return run.length > 1 ? ` between ${placeOf(run[0])} and ${placeOf(run.at(-1)!)}` : within(run.at(0));
}

const slowTask: Rule = (stage, subject) => {
  const typical = typicalOf(stage);
  const { value: slowestMs, partition } = stage.largest.runMs;
  if (!typical || !standsOut(slowestMs, typical.runMs.median)) return undefined;
  return {
    kind: "slow-task",
    costMs: slowestMs - typical.runMs.median,
    title: `Partition ${partition} was slow${unlessInQuery(stage, subject, extentOf(stage))}`,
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
    costMs: soFarMs - typical.durationMs.median,
    title: `Partition ${oldest.partition} is holding up its stage`,
    evidence: `It has run for ${against(soFarMs, typical.durationMs.median)}, on ${oldest.executor}${unlessInQuery(stage, subject, extentOf(stage))}.`,
    advice: "It may have far more data than the others, or be waiting for a call that does not return.",
  };
};

const outlier: Rule = (...args) => straggler(...args) ?? skew(...args) ?? slowTask(...args);

/** The operators that hold many records at once. */
const HOLDERS: StageOperator["kind"][] = ["join", "group", "sort", "combine", "sql"];

const spill: Rule = stage => {
  const { totals, largest, outline } = stage;
  const read = totals.inputBytes + totals.shuffleReadBytes;
  if (totals.spilledBytes < Math.max(HEAVY_SPILL_BYTES, read / 2)) return undefined;
  const { value, partition } = largest.spilledBytes;
  const operator = outline.operators.find(({ kind, role }) => role === "computed" && HOLDERS.includes(kind));
  return {
    kind: "spill",
    operator,
    costMs: totals.runMs / Math.max(1, Math.min(stage.cores, stage.wanted)) / 2,
    title: `Tasks spill heavily to disk${within(operator)}`,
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
    operator: givenBy(stage),
    costMs: elapsedMs(stage) * (1 - wanted / cores),
    title: `Too few partitions to use the cores${within(givenBy(stage))}`,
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
    operator: givenBy(stage),
    costMs: Math.max(0, elapsedMs(stage) - stage.totals.runMs / Math.max(1, stage.cores)),
    title: `Too many partitions for so little work${within(givenBy(stage))}`,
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

function repetition(operator: StageOperator, runs: StageState[]): Finding | undefined {
  const repeatedMs = runs.slice(1).reduce((sum, { totals }) => sum + totals.runMs, 0);
  if (repeatedMs < NOTICEABLE_MS) return undefined;
  return {
    kind: "repeated",
    stage: runs.at(-1)!.id,
    operator,
    costMs: runs.slice(1).reduce((sum, stage) => sum + Math.max(0, elapsedMs(stage)), 0),
    title: `${placeOf(operator)} was computed ${runs.length} times`,
    evidence: `The stages that computed it again took ${formatDuration(repeatedMs)} of task time.`,
    advice: operator.persisted
      ? "It is persisted, but does not stay whole in memory. Use StorageLevel.MEMORY_AND_DISK, or more --memory."
      : "Call cache() on it before its first action.",
  };
}

/** Worst first. */
export function findingsOf(subject: Subject, stages: StageState[]): Finding[] {
  const repeated = repeatedRdds(Object.values(subject.state.stages));
  const findings = stages.flatMap(stage => {
    const own = [outlier, spill, fewPartitions, manyPartitions].flatMap(rule => rule(stage, subject) ?? []);
    return [
      ...own.map(finding => inQueryTerms(subject.state, { ...finding, stage: stage.id })),
      repeated.get(stage) ?? [],
    ].flat();
  });
  return [...new Set(findings)].sort((a, b) => b.costMs - a.costMs);
}
