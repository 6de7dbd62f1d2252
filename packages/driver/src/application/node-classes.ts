import type { NodeId, PlanNode } from "#plan";
import type { Snapshot } from "../lineage/plan.ts";
import type { Parcel } from "./parcel.ts";
import type { JobClasses } from "./shipping.ts";

export const blobsOf = (parcels: Parcel[]): string[] => [...new Set(parcels.flatMap(({ blobs }) => blobs))];

/** A job's nodes, with what their tasks need in order to define classes as each node's functions must see them. */
export function withClasses({ nodes, plans }: Snapshot, { newest, earlier }: JobClasses): PlanNode[] {
  if (newest.length === 0) return nodes;
  const classesOf = new Map<NodeId, Parcel[]>();
  for (const plan of earlier.size > 0 ? plans : []) {
    const parcel = [...plan.parcels].find(({ moment, classes }) => moment > 0 || classes.length > 0);
    if (parcel) for (const { id } of plan.nodes) classesOf.set(id, earlier.get(parcel.classSnapshot) ?? newest);
  }
  const newestBlobs = blobsOf(newest);
  return nodes.map(node => {
    const own = classesOf.get(node.id);
    if (own)
      return { ...node, classes: own.map(({ id }) => id), blobs: [...node.blobs, ...newestBlobs, ...blobsOf(own)] };
    // Any stage may decode an instance, and so needs what its class does.
    return node.operator.kind === "shuffle" ? { ...node, blobs: [...node.blobs, ...newestBlobs] } : node;
  });
}
