import type { Operator, PlanNode } from "#plan";
import { compareKeys } from "#records";
import { LIBRARY } from "#runtime";
import type { Closure } from "./closure.ts";
import type { Partitioning } from "./layout.ts";
import { Lineage } from "./lineage.ts";
import type { Planner } from "./planner.ts";
import { overSlices, slicesPerPartition } from "./slices.ts";
import { defaultPartitions, type Ordering } from "./wide.ts";

const SAMPLES_PER_OUTPUT_PARTITION = 200;
const MAX_SAMPLES = 1_000_000;
const MIN_SAMPLES_PER_TASK = 10;

const RECORDS_PER_SLICE = 32_768;

type Sample = [key: unknown, weight: number];

/** The last key of each partition but the last, such that all weigh about the same. */
function chooseBounds(samples: Sample[], partitions: number, ascending: boolean): unknown[] {
  if (samples.length === 0) return [];
  const keys = samples.sort((a, b) => compareKeys(a[0], b[0])).map(([key]) => key);
  let total = 0;
  const weightsSoFar = samples.map(([, weight]) => (total += weight));
  const keyAt = (index: number): unknown => keys[Math.min(index, keys.length - 1)];
  const upperBounds = Array.from({ length: partitions - 1 }, (_, i) =>
    keyAt(LIBRARY.countBefore(weightsSoFar, weight => weight <= (total * (i + 1)) / partitions)),
  );
  if (ascending) return upperBounds;
  // The same cuts, seen from the other end: each partition now ends at its least key.
  return upperBounds.map(bound => keyAt(LIBRARY.countBefore(keys, key => compareKeys(key, bound) <= 0))).reverse();
}

async function sampleKeys(plan: Planner, input: PlanNode, keyFn: Closure | undefined): Promise<Sample[]> {
  const wanted = Math.min(SAMPLES_PER_OUTPUT_PARTITION * plan.layout.partitions, MAX_SAMPLES);
  const size = Math.max(MIN_SAMPLES_PER_TASK, Math.ceil(wanted / input.partitions));
  return (await plan.run<Sample>(input, { kind: "sample", size, keyFn: keyFn?.shipped })).flat();
}

/** Samples the keys, shuffles pairs into ranges and sorts each range. */
export function sort(label: string, parent: Lineage, partitions: number | undefined, ordering: Ordering): Lineage {
  const { application } = parent;
  const { ascending, keyFn } = ordering;
  const range: Partitioning = { kind: "range", ascending, keyFn: keyFn?.again(), bounds: [] };
  return new Lineage(application, label, [parent], {
    wide: true,
    closuresBeforeShuffle: [range.keyFn],
    closures: [keyFn],
    layout: inputs => ({ partitions: partitions ?? defaultPartitions(application, inputs), partitioning: range }),
    async build(plan) {
      const { partitions } = plan.layout;
      const operator: Operator = { kind: "sort", ascending, keyFn: keyFn?.shipped };
      if (partitions === 1 && plan.inputs[0].partitions === 1) return plan.narrow(operator, plan.inputs[0]);
      const input = partitions > 1 ? await plan.rereadable(plan.inputs[0]) : plan.inputs[0];
      const samples = partitions > 1 ? await sampleKeys(plan, input, range.keyFn) : [];
      const records = samples.reduce((sum, [, weight]) => sum + weight, 0);
      const each = slicesPerPartition(records / RECORDS_PER_SLICE, input.partitions, partitions);
      const count = partitions * each;
      const cuts = chooseBounds(samples, count, ascending);
      range.bounds = cuts.filter((_, index) => (index + 1) % each === 0);
      const bounds = application.encode(cuts);
      const slices = plan.shuffle(input, { kind: "range", bounds, ascending, keyFn: range.keyFn?.shipped }, count);
      return overSlices(plan, operator, [slices]);
    },
  });
}
