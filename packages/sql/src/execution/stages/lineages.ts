// Flows as RDDs, whose scheduler then runs them, retries them and recomputes what is lost.

import { type Application, Lineage, lookUpIn, type Planner, union } from "#driver";
import { inputsIn, printStatement } from "#duckdb";
import type { Dependency, Split, SqlOutput, SqlStep } from "#plan";
import type { CalledFunction } from "../sources.ts";
import type { Branch, Flow, Input } from "./flow.ts";
import type { BranchTrace } from "./query-trace.ts";
import { needsSlices } from "./sizing.ts";

export interface StepSetting {
  application: Application;
  timeZone: string;
  callSite?: string;
  functions: ReadonlySet<CalledFunction>;
}

const NO_ROWS: Split = { kind: "range", start: 0, step: 1, count: 0 };

function dependencyOn(plan: Planner, parents: Lineage[], { from, isWhole }: Input): Dependency {
  const onOnly = ({ id }: { id: number }): Dependency => ({ kind: "axis", parent: id, stride: 1, count: 1 });
  if (from.kind === "splits") {
    if (isWhole) return onOnly(plan.source(from.operator, lookUpIn([from.whole]), 1));
    return { kind: "same", parent: plan.source(from.operator, lookUpIn(from.splits)).id };
  }
  const runs: Dependency = { kind: "runs", parent: plan.inputs[parents.indexOf(from.lineage)].id, count: from.count };
  return isWhole && plan.layout.partitions > 1 ? onOnly(plan.add({ kind: "concat" }, [runs], 1)) : runs;
}

function lineageOfBranch(
  setting: StepSetting,
  label: string,
  branch: Branch,
  output: SqlOutput,
  first: number,
  needsCare: boolean,
  trace?: BranchTrace,
): Lineage {
  const { application, timeZone, callSite } = setting;
  const inputs = [...new Set(inputsIn(branch.statement))];
  const { parts: printed, calls, usesPartition } = printStatement(branch.statement);
  const parts = printed.map(part => (typeof part === "string" ? part : inputs.indexOf(part)));
  const functions = [...setting.functions].filter(({ sql }) => calls(sql));
  const parents = [...new Set(inputs.flatMap(({ from }) => (from.kind === "lineage" ? from.lineage : [])))];
  return new Lineage(application, label, parents, {
    callSite,
    closures: functions.flatMap(each => ("closure" in each ? each.closure : [])),
    layout: () => ({ partitions: branch.partitions }),
    build(plan) {
      const step: SqlStep = {
        parts,
        inputs: inputs.map(({ spec }) => spec),
        output,
        functions: Object.fromEntries(
          functions.map(each => {
            const { sql, parameters, returns } = each;
            return [
              sql,
              { fn: "closure" in each ? each.closure.shipped : { builtin: each.builtin }, parameters, returns },
            ];
          }),
        ),
        usesPartition,
        firstPartition: first,
        timeZone,
        needsCare,
        profile: trace?.profile,
      };
      const dependencies = inputs.map(input => dependencyOn(plan, parents, input));
      // The scheduler takes a node with no parent for a source, whose tasks each need a split.
      const operator = { kind: "sql", step } as const;
      const node =
        dependencies.length === 0 ? plan.source(operator, lookUpIn([NO_ROWS])) : plan.add(operator, dependencies);
      trace?.computedBy(node.id);
      return node;
    },
  });
}

export function lineageOf(
  setting: StepSetting,
  label: string,
  flow: Flow,
  output: SqlOutput,
  traces: BranchTrace[],
): Lineage {
  const needsCare = needsSlices(flow.facts.wideBytes);
  let end = 0;
  const lineages = flow.branches.map((branch, index) =>
    lineageOfBranch(
      setting,
      label,
      branch,
      output,
      (end += branch.partitions) - branch.partitions,
      needsCare,
      traces[index],
    ),
  );
  return lineages.length === 1 ? lineages[0] : Object.assign(union(lineages), { label, callSite: setting.callSite });
}

/** The parent's partitions from `start` up to `end`. */
export function sliced(parent: Lineage, start: number, end: number, label: string): Lineage {
  return new Lineage(parent.application, label, [parent], {
    callSite: parent.callSite,
    layout: () => ({ partitions: end - start }),
    build: plan =>
      plan.add({ kind: "concat" }, [{ kind: "range", parent: plan.inputs[0].id, offset: -start, count: end }]),
  });
}

/** Sends each pair to the partition that its key numbers. */
export function shuffled(parent: Lineage, partitions: number, label: string): Lineage {
  const { application } = parent;
  const bounds = application.encode(Array.from({ length: partitions - 1 }, (_, index) => index));
  return new Lineage(application, label, [parent], {
    callSite: parent.callSite,
    wide: true,
    layout: () => ({ partitions }),
    build: plan => plan.shuffle(plan.inputs[0], { kind: "range", bounds, ascending: true }),
  });
}
