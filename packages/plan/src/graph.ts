/** Names one node of the lineage within an application. A shuffle is named by the node that reads it. */
export type NodeId = number;

/** Which partitions of a parent each partition of a node reads. */
export type Dependency = { parent: NodeId } & (
  | { kind: "same" }
  /** Partitions `offset` to `offset + count` are the parent's; the others read nothing from it. */
  | { kind: "range"; offset: number; count: number }
  /** The parent's `count` partitions are cut into runs of neighbours, one for each partition. */
  | { kind: "runs"; count: number }
  /** One axis of a product: partition `p` reads `floor(p / stride) % count`. */
  | { kind: "axis"; stride: number; count: number }
  /** A part of the map output of every partition. This is where stages are cut. */
  | { kind: "shuffle" }
);

export interface CachePolicy {
  /** Whether a block past the executor's memory budget stays on disk, or is evicted. */
  disk: boolean;
  /** Whether blocks count towards the memory budget at all. */
  memory: boolean;
  replicas: number;
}

/** All that the scheduler knows of a node. */
export interface GraphNode {
  id: NodeId;
  partitions: number;
  dependencies: Dependency[];
  /** The `file:line` of the call that made it. */
  callSite?: string;
  cache?: CachePolicy;
  /** The lineage was cut here, so a cached block that is lost cannot be made again. */
  irreplaceable?: boolean;
  /** The job left out the ancestors, since every partition was cached. If one is lost, the job must be given them. */
  cut?: boolean;
  /** The most tasks that may run at once in a stage that holds this node. */
  maxTasks?: number;
}

/** The parent's partitions that `partition` reads within its own task, in order. A shuffle has none. */
export function parentPartitions(node: GraphNode, dependency: Dependency, partition: number): number[] {
  switch (dependency.kind) {
    case "same":
      return [partition];
    case "range": {
      const index = partition - dependency.offset;
      return index >= 0 && index < dependency.count ? [index] : [];
    }
    case "runs": {
      const start = Math.floor((partition * dependency.count) / node.partitions);
      const end = Math.floor(((partition + 1) * dependency.count) / node.partitions);
      return Array.from({ length: end - start }, (_, i) => start + i);
    }
    case "axis":
      return [Math.floor(partition / dependency.stride) % dependency.count];
    case "shuffle":
      return [];
  }
}
