import type { Operator, PlanNode } from "#plan";
import { MAX_PARTITIONS } from "#settings";
import type { Application } from "../application/application.ts";
import { ancestry } from "./ancestry.ts";
import type { Closure } from "./closure.ts";
import { coPartitioned, HASH, type Layout, type Partitioning, partitionerOf } from "./layout.ts";
import { Lineage } from "./lineage.ts";
import type { Planner } from "./planner.ts";
import { overSlices, slicesPerPartition } from "./slices.ts";

/** An input's partitioning is imposed on the others unless one of them has this many times more partitions. */
const MAX_PARTITION_SQUEEZE = 10;

/** How much of the input files makes one slice. A group reads each row once, so it gains less from small ones. */
const JOIN_SLICE_BYTES = 2 * 2 ** 20;
const GROUP_SLICE_BYTES = 4 * 2 ** 20;

/** The number of partitions after a shuffle for which none was asked. */
export function defaultPartitions(application: Application, inputs: Layout[]): number {
  const total = inputs.reduce((sum, input) => sum + input.partitions, 0);
  return application.settings["spark.default.parallelism"] ?? Math.min(total, MAX_PARTITIONS);
}

/** Where equal keys will meet: where they already are if that will do, or else where they hash. */
function meetingPlace(application: Application, inputs: Layout[], asked: number | undefined): Layout {
  const partitions = asked ?? application.settings["spark.default.parallelism"];
  const widest = inputs.reduce((most, input) => Math.max(most, input.partitions), 0);
  const willDo = (input: Layout): boolean => {
    if (!input.partitioning) return false;
    if (input.partitioning.kind === "range" && !inputs.every(other => coPartitioned(other, input))) return false;
    return partitions ? input.partitions === partitions : input.partitions * MAX_PARTITION_SQUEEZE >= widest;
  };
  const [existing] = inputs.filter(willDo).sort((a, b) => b.partitions - a.partitions);
  return existing ?? { partitions: asked ?? defaultPartitions(application, inputs), partitioning: HASH };
}

/** The input at `index`, shuffled unless its keys are already where the result wants them. */
function placed(plan: Planner, index: number): PlanNode {
  const input = plan.inputs[index];
  if (coPartitioned(plan.inputLayouts[index], plan.layout)) return input;
  return plan.shuffle(input, partitionerOf(plan.layout.partitioning));
}

/** The size of the files that an RDD is made from without a shuffle: all that is known of its own before it runs. */
function fileBytesBehind(lineage: Lineage): number {
  const sources = ancestry(lineage, ({ wide }) => wide).filter(({ parents }) => parents.length === 0);
  return sources.reduce((sum, { layout }) => sum + (layout!.fileBytes ?? 0), 0);
}

function gathered(plan: Planner, parents: Lineage[], operator: Operator): PlanNode {
  const { partitions, partitioning } = plan.layout;
  if (partitioning?.kind !== "hash" || plan.inputLayouts.some(input => coPartitioned(input, plan.layout))) {
    return plan.narrow(operator, ...parents.map((_, index) => placed(plan, index)));
  }
  const sizes = parents.map(fileBytesBehind);
  // A join holds only its smaller side.
  const fullSlices =
    operator.kind === "join"
      ? Math.min(...sizes) / JOIN_SLICE_BYTES
      : sizes.reduce((sum, bytes) => sum + bytes) / GROUP_SLICE_BYTES;
  const maps = plan.inputs.reduce((most, input) => Math.max(most, input.partitions), 0);
  const slices = slicesPerPartition(fullSlices, maps, partitions);
  const shuffles = plan.inputs.map(input => plan.shuffle(input, { kind: "hash", slices }, partitions * slices));
  return overSlices(plan, operator, shuffles);
}

/** Brings equal keys of all the parents together, and then groups or joins them. */
export function gather(label: string, parents: Lineage[], partitions: number | undefined, operator: Operator): Lineage {
  const [{ application }] = parents;
  return new Lineage(application, label, parents, {
    wide: true,
    layout: inputs => meetingPlace(application, inputs, partitions),
    build: plan => gathered(plan, parents, operator),
  });
}

export interface Combiner {
  create?: Closure;
  zero?: Closure;
  mergeValue?: Closure;
  mergeCombiners?: Closure;
}

/** Combines within each partition, and again after a shuffle unless each key was in one partition already. */
export function combine(label: string, parent: Lineage, partitions: number | undefined, combiner: Combiner): Lineage {
  const { create, zero, mergeValue, mergeCombiners } = combiner;
  const { application } = parent;
  return new Lineage(application, label, [parent], {
    wide: true,
    closuresBeforeShuffle: [create, zero, mergeValue],
    closures: [mergeCombiners],
    layout: inputs => meetingPlace(application, inputs, partitions),
    build(plan) {
      const local = plan.narrow(
        { kind: "combine", create: create?.shipped, zero: zero?.shipped, merge: mergeValue?.shipped },
        plan.inputs[0],
      );
      if (coPartitioned(plan.inputLayouts[0], plan.layout)) return local;
      return plan.narrow({ kind: "combine", merge: mergeCombiners?.shipped }, plan.shuffle(local, { kind: "hash" }));
    },
  });
}

export interface Ordering {
  ascending: boolean;
  keyFn?: Closure;
}

/** Places pairs by `fn`, or by hash, and then sorts each partition if there is an `ordering`. */
export function partitionBy(
  label: string,
  parent: Lineage,
  partitions: number | undefined,
  fn: Closure | undefined,
  ordering?: Ordering,
): Lineage {
  const { application } = parent;
  const partitioning: Partitioning = fn ? { kind: "custom", fn } : HASH;
  return new Lineage(application, label, [parent], {
    wide: true,
    partitionFunction: fn,
    closures: [ordering?.keyFn],
    layout: inputs => ({ partitions: partitions ?? defaultPartitions(application, inputs), partitioning }),
    build(plan) {
      const moved = placed(plan, 0);
      if (!ordering) return moved;
      return plan.narrow({ kind: "sort", ascending: ordering.ascending, keyFn: ordering.keyFn?.shipped }, moved);
    },
  });
}

export function repartition(label: string, parent: Lineage, partitions: number): Lineage {
  return new Lineage(parent.application, label, [parent], {
    wide: true,
    layout: () => ({ partitions }),
    build: plan => plan.shuffle(plan.inputs[0], { kind: "roundRobin" }),
  });
}
