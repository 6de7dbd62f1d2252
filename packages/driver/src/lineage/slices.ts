// Sorts, groups and joins read their records in an order that has nothing to do with where they lie, and so miss the
// processor's cache at every field. A large partition is therefore shuffled as several slices, which its task works on
// one after another, each in little memory.
import type { Operator, PlanNode } from "#plan";
import type { Planner } from "./planner.ts";

/** A map task fills a frame for every slice at once, and slows down when those outgrow the cache. */
const MAX_SLICES = 256;

/** What one map task gives to one slice must be worth the read, so at most this many share a slice of the best size. */
const MAX_MAPS_PER_FULL_SLICE = 32;

/** `fullSlices` is how many slices of the best size the records would fill. */
export function slicesPerPartition(fullSlices: number, maps: number, partitions: number): number {
  const slices = Math.min(MAX_SLICES, fullSlices * Math.min(1, MAX_MAPS_PER_FULL_SLICE / maps));
  return Math.max(1, Math.floor(slices / partitions));
}

/** A node whose every partition reads its own slices of each shuffle. */
export function overSlices(plan: Planner, operator: Operator, shuffles: PlanNode[]): PlanNode {
  const count = shuffles[0].partitions;
  if (count === plan.layout.partitions) return plan.narrow(operator, ...shuffles);
  return plan.add(
    operator,
    shuffles.map(({ id }) => ({ kind: "runs", parent: id, count })),
  );
}
