import { type PlanNode, parentPartitions } from "#plan";
import type { BoundStep } from "./loop/segment.ts";
import { NO_SCOPE } from "./shared/accumulators.ts";
import type { RunningTask } from "./task.ts";

/** Longer chains are cut into several loops, since V8 does not optimise a huge function. */
export const MAX_LOOP_STEPS = 48;

/** One partition of one node. `depth` counts the iterators, one inside another, through which it will be read. */
export interface Place {
  node: PlanNode;
  partition: number;
  depth: number;
}

/** What one loop computes: the records of a place, and the step nodes after it, last first. */
export interface Part extends Place {
  steps: Omit<Place, "depth">[];
}

/**
 * Follows steps and concatenations up to the nodes that must be opened, in the order of their records.
 * With `fill`, the place is being computed for its cache, so that cache is not to be used.
 */
export function partsOf(task: RunningTask, place: Place, fill = false): Part[] {
  const parts: Part[] = [];
  const stack: Part[] = [{ ...place, steps: [] }];
  for (let part = stack.pop(); part; part = stack.pop()) {
    const { node, partition, depth, steps } = part;
    const { kind } = node.operator;
    const kept = (node.cache && !(fill && node === place.node)) || task.cachedFrames(node, partition);
    if (
      kept ||
      task.classState.isWrongFor(node) ||
      (kind !== "concat" && (kind !== "step" || steps.length >= MAX_LOOP_STEPS))
    ) {
      parts.push(part);
    } else if (kind === "step") {
      stack.push({ node: task.stage.parentsOf(node)[0], partition, depth, steps: [...steps, { node, partition }] });
    } else {
      for (const parent of parentPlaces(task, part).toReversed()) stack.push({ ...parent, steps });
    }
  }
  return parts;
}

export function parentPlaces(task: RunningTask, { node, partition, depth }: Place): Place[] {
  return node.dependencies.flatMap(dependency =>
    parentPartitions(node, dependency, partition).map(index => ({
      node: task.stage.node(dependency.parent),
      partition: index,
      depth,
    })),
  );
}

export function mayAwait({ steps }: Part): boolean {
  return steps.some(({ node: { operator } }) => operator.kind === "step" && operator.mayAwait);
}

/** Unless `counted`, what the steps add to accumulators is dropped. */
export async function bindSteps(task: RunningTask, { steps }: Part, counted = true): Promise<BoundStep[]> {
  const bound: BoundStep[] = [];
  for (const { node, partition } of steps.toReversed()) {
    const { step } = node.operator as PlanNode["operator"] & { kind: "step" };
    const callback = "fn" in step ? await task.callback(step.fn) : undefined;
    const scope = counted ? task.accumulators.open(node.id, partition) : NO_SCOPE;
    bound.push({
      kind: step.kind,
      node: node.id,
      fn: callback?.fn,
      fingerprint: callback?.fingerprint,
      scope,
      label: node.label,
      open: undefined,
    });
  }
  return bound;
}
