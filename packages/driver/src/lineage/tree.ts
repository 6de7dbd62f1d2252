import { library } from "./closure.ts";
import { Lineage } from "./lineage.ts";

/** The number of partitions at each level of a tree, from the leaves up to those that the driver merges. */
function treeLevels(leaves: number, depth: number): number[] {
  const fanIn = Math.max(2, Math.ceil(leaves ** (1 / depth)));
  const levels = [leaves];
  // A level is worth its shuffle only if it leaves less to do in all.
  for (let n = leaves; n > fanIn + Math.ceil(n / fanIn); ) levels.push((n = Math.ceil(n / fanIn)));
  return levels;
}

/** Merges partitions' totals, given as `[partition, total]`, by levels. Neighbours meet, so their order is kept. */
export function mergeByLevels(label: string, totals: Lineage, depth: number, merge: unknown): Lineage {
  const { application } = totals;
  const fn = library("foldLevel", label, merge, []);
  return new Lineage(application, label, [totals], {
    wide: true,
    closures: [fn],
    layout: ([input]) => ({ partitions: treeLevels(input.partitions, depth).at(-1)! }),
    build(plan) {
      let [level] = plan.inputs;
      for (const partitions of treeLevels(level.partitions, depth).slice(1)) {
        const fanIn = level.partitions / partitions;
        const bounds = application.encode(
          Array.from({ length: partitions - 1 }, (_, i) => Math.ceil((i + 1) * fanIn) - 1),
        );
        const moved = plan.shuffle(level, { kind: "range", bounds, ascending: true }, partitions);
        const values = plan.narrow({ kind: "step", step: { kind: "values" } }, moved);
        level = plan.narrow({ kind: "partitions", fn: fn.shipped }, values);
      }
      return level;
    },
  });
}
