import { writeCheckpoint } from "../files/checkpoints.ts";
import type { StorageLevel } from "../storage-level.ts";
import type { Plan } from "./plan.ts";
import type { JobRunner } from "./planner.ts";
import { lookUpIn, Planner } from "./planner.ts";
import type { Planned } from "./snapshot.ts";

export interface Checkpoint {
  /** Where to write it. A local checkpoint has none. */
  directory?: string;
  /** Where it was written. */
  path?: string;
}

interface Checkpointed extends Planned {
  checkpoint?: Checkpoint;
  storageLevel: StorageLevel;
  dropCache(): void;
}

/** Stores the RDD's records, and gives a plan that reads them and depends on nothing. */
export async function writeCheckpointOf(lineage: Checkpointed, action: JobRunner): Promise<Plan> {
  const { application, checkpoint, storageLevel } = lineage;
  const before = lineage.plan!;
  const planner = new Planner(lineage, action, [lineage]);
  let plan: Plan;
  if (checkpoint!.directory === undefined) {
    // The RDD's own cache will not do, since its blocks may be evicted or unpersisted.
    const kept = planner.keptOnDisk(before.output, storageLevel.replication);
    await planner.run(kept, { kind: "count" });
    plan = planner.finish(planner.narrow({ kind: "concat" }, kept));
    plan.nodes[0] = { ...kept, operator: { kind: "stored" }, dependencies: [], irreplaceable: true };
    lineage.dropCache();
  } else {
    const { path, operator, splits } = await writeCheckpoint(
      application,
      checkpoint!.directory,
      before.output.partitions,
      sink => planner.run(before.output, sink),
    );
    checkpoint!.path = path;
    plan = planner.finish(planner.narrow({ kind: "concat" }, planner.source(operator, lookUpIn(splits))));
  }
  for (const id of before.heritage.classes) plan.classes.add(id);
  plan.inherit([]);
  // Descendants that are already planned name the old node, and its cached blocks are still good.
  plan.output.id = before.output.id;
  if (before.holdings.caches.delete(plan.output.id)) plan.holdings.caches.add(plan.output.id);
  // Later jobs must not be taken to compute the old node again, which would replace what it added to accumulators.
  action.restart();
  return plan;
}
