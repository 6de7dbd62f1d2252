import { type Dependency, type GraphNode, type NodeId, parentPartitions } from "#plan";

/** A job's snapshot of the lineage. */
export type Graph = ReadonlyMap<NodeId, GraphNode>;

/** The node whose records `node` reads through a shuffle, if it does. Such a node has no other parent. */
export function shuffledParent({ dependencies }: GraphNode): NodeId | undefined {
  return dependencies[0]?.kind === "shuffle" ? dependencies[0].parent : undefined;
}

type RangeDependency = Extract<Dependency, { kind: "range" }>;

function areOrderedRanges(dependencies: Dependency[]): dependencies is RangeDependency[] {
  let end = 0;
  return dependencies.every(dependency => {
    if (dependency.kind !== "range" || dependency.offset < end) return false;
    end = dependency.offset + dependency.count;
    return true;
  });
}

/** The last range that starts at or before the partition. */
function rangeOf(ranges: RangeDependency[], partition: number): RangeDependency {
  let low = 0;
  for (let high = ranges.length - 1; low < high; ) {
    const middle = (low + high + 1) >>> 1;
    if (ranges[middle].offset <= partition) low = middle;
    else high = middle - 1;
  }
  return ranges[low];
}

/** The nodes that one task can reach: a root, and its ancestors as far as the nearest shuffles. */
export class Pipeline {
  readonly root: GraphNode;
  readonly nodes: Map<NodeId, GraphNode> = new Map();
  readonly maxTasks: number = Number.POSITIVE_INFINITY;
  /** Whether any of its nodes is. */
  readonly isCached: boolean = false;
  /** Whether two paths may lead to one partition. */
  readonly #branches: boolean = false;
  /** A union of thousands of parents must not cost each of its partitions a look at them all. */
  readonly #unions = new Map<GraphNode, RangeDependency[]>();

  constructor(graph: Graph, root: NodeId) {
    this.root = graph.get(root)!;
    this.nodes.set(root, this.root);
    for (const node of this.nodes.values()) {
      this.maxTasks = Math.min(this.maxTasks, node.maxTasks ?? this.maxTasks);
      if (node.cache || node.irreplaceable) this.isCached = true;
      const { dependencies } = node;
      for (const { kind, parent } of dependencies) if (kind !== "shuffle") this.nodes.set(parent, graph.get(parent)!);
      if (dependencies.length > 1 && areOrderedRanges(dependencies)) this.#unions.set(node, dependencies);
      else if (dependencies.length > 1) this.#branches = true;
      if (dependencies.some(dependency => dependency.kind === "runs")) this.#branches = true;
    }
  }

  /** Visits once each partition that a partition of `from` is made of, going above those for which `visit` is true. */
  walk(partition: number, visit: (node: GraphNode, partition: number) => boolean, from: GraphNode = this.root): void {
    const seen = this.#branches ? new Map<GraphNode, Set<number>>() : undefined;
    const nodes = [from];
    const partitions = [partition];
    for (let i = 0; i < nodes.length; i++) {
      const node = nodes[i];
      const index = partitions[i];
      if (seen) {
        const visited = seen.get(node) ?? new Set();
        if (visited.has(index)) continue;
        seen.set(node, visited.add(index));
      }
      if (!visit(node, index)) continue;
      const ranges = this.#unions.get(node);
      for (const dependency of ranges ? [rangeOf(ranges, index)] : node.dependencies) {
        for (const parentIndex of parentPartitions(node, dependency, index)) {
          nodes.push(this.nodes.get(dependency.parent)!);
          partitions.push(parentIndex);
        }
      }
    }
  }
}
