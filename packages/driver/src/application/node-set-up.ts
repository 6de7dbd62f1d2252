import type { NodeId, PlanNode, SetUpPlan } from "#plan";
import type { Snapshot } from "../lineage/plan.ts";
import type { Parcel } from "./parcel.ts";

/** The marks that a job's functions leave on slots. Throws if they need set-up that neither travels nor is among them. */
export function marksOf(parcels: Parcel[]): SetUpPlan["marks"] {
  return parcels.flatMap(({ id, taskSetUp }) => {
    if (!taskSetUp) return [];
    for (const [folder, refusal] of taskSetUp.needed)
      if (!parcels.some(other => other.taskSetUp?.done.has(folder))) throw refusal;
    const ofResources = taskSetUp.resources.map(name => ({ name }));
    return taskSetUp.isInFunctions ? [...ofResources, { name: id, shipment: id }] : ofResources;
  });
}

/** Where a job's functions were taken under different set-ups, gives each node that uses a package its own. */
export function withSetUps(nodes: PlanNode[], { plans, parcels }: Snapshot, job: SetUpPlan | undefined): PlanNode[] {
  if ([...parcels].every(parcel => !isSetUpFor(parcel) || parcel.setUp?.id === job?.state)) return nodes;
  const parcelOf = new Map<NodeId, Parcel>();
  for (const plan of plans) {
    const parcel = [...plan.parcels].find(isSetUpFor);
    if (parcel) for (const { id } of plan.nodes) parcelOf.set(id, parcel);
  }
  return nodes.map(node => {
    if (!parcelOf.has(node.id)) return node;
    const { setUp } = parcelOf.get(node.id)!;
    return { ...node, setUp: { state: setUp?.id }, blobs: [...node.blobs, ...(setUp?.blobs ?? [])] };
  });
}

const isSetUpFor = ({ moment, usesPackages }: Parcel): boolean => moment > 0 && Boolean(usesPackages);
