import assert from "node:assert/strict";
import { type Dependency, type GraphNode, parentPartitions } from "#plan";
import { mix, type Random } from "./random.ts";

export interface ModelNode extends GraphNode {
  /** Each computation of one of its map outputs, or else of a cached partition, gives other records. */
  unstable?: "writer" | "cache";
  /** A partition that always throws. */
  poisoned?: number;
}

/** Stands for a partition's records: a hash of all that went into them, and the random draws among that. */
export interface Value {
  hash: number;
  draws: [site: string, draw: number][];
}

export const isShuffle = (node: GraphNode) => node.dependencies[0]?.kind === "shuffle";

export function narrowParents(node: GraphNode, partition: number) {
  return node.dependencies.flatMap(dependency =>
    parentPartitions(node, dependency, partition).map(index => [dependency.parent, index] as const),
  );
}

export function derive(node: ModelNode, partition: number, inputs: Value[], draw?: number): Value {
  const draws = new Map(inputs.flatMap(({ draws }) => draws).map(entry => [entry.join(), entry]));
  if (draw !== undefined) draws.set("own", [`${node.id}/${partition}`, draw]);
  return { hash: mix(node.id, partition, draw ?? 0, ...inputs.map(({ hash }) => hash)), draws: [...draws.values()] };
}

function randomShape(random: Random, nodes: ModelNode[]): [number, Dependency[]] {
  const a = random.chance(0.6) ? nodes.at(-1)! : random.pick(nodes);
  const b = random.pick(nodes);
  const shape = random.pick(["source", "map", "shuffle", "shuffle", "shuffle", "union", "zip", "coalesce", "product"]);
  if (shape === "source") return [random.below(5), []];
  if (shape === "shuffle") return [random.between(1, 4), [{ parent: a.id, kind: "shuffle" }]];
  if (shape === "union" && a.partitions + b.partitions <= 8) {
    const first = { parent: a.id, kind: "range", offset: 0, count: a.partitions } as const;
    return [
      a.partitions + b.partitions,
      [first, { ...first, parent: b.id, offset: a.partitions, count: b.partitions }],
    ];
  }
  if (shape === "zip") {
    const other = random.pick(nodes.filter(({ partitions }) => partitions === a.partitions));
    return [a.partitions, [a, other].map(({ id }) => ({ parent: id, kind: "same" }))];
  }
  if (shape === "coalesce" && a.partitions > 0) {
    return [random.between(1, a.partitions), [{ parent: a.id, kind: "runs", count: a.partitions }]];
  }
  if (shape === "product" && a.partitions * b.partitions <= 8) {
    const rows = { parent: a.id, kind: "axis", stride: b.partitions, count: a.partitions } as const;
    return [a.partitions * b.partitions, [rows, { parent: b.id, kind: "axis", stride: 1, count: b.partitions }]];
  }
  return [a.partitions, [{ parent: a.id, kind: "same" }]];
}

export function randomLineage(random: Random, { unstable, poisoned }: { unstable: boolean; poisoned: boolean }) {
  const nodes: ModelNode[] = [{ id: 0, partitions: random.between(1, 5), dependencies: [] }];
  for (let id = 1, count = random.between(3, 11); id < count; id++) {
    const [partitions, dependencies] = randomShape(random, nodes);
    const node: ModelNode = { id, partitions, dependencies };
    if (random.chance(0.25)) node.cache = { disk: false, memory: true, replicas: random.pick([1, 1, 2]) };
    if (random.chance(0.1)) node.maxTasks = random.between(1, 2);
    if (unstable && random.chance(0.5)) node.unstable = isShuffle(node) ? "writer" : node.cache && "cache";
    nodes.push(node);
  }
  if (poisoned) random.pick(nodes).poisoned = 0;
  return nodes;
}

/** The answer that one process would compute, had it made these draws. */
export function expectedHash(nodes: ModelNode[], draws: Map<string, number>, root: number, rootPartition: number) {
  const known = new Map<string, Value>();
  function compute(id: number, partition: number): Value {
    const node = nodes[id];
    const key = `${id}/${partition}`;
    if (known.has(key)) return known.get(key)!;
    assert.notEqual(node.poisoned, partition, "a job that needs a partition that always throws has succeeded");
    const parent = nodes[node.dependencies[0]?.parent];
    const inputs = isShuffle(node)
      ? Array.from({ length: parent.partitions }, (_, map) =>
          derive(node, map, [compute(parent.id, map)], draws.get(`${id}/${map}`)),
        )
      : narrowParents(node, partition).map(([parentId, index]) => compute(parentId, index));
    known.set(key, derive(node, partition, inputs, node.unstable === "cache" ? draws.get(key) : undefined));
    return known.get(key)!;
  }
  return compute(root, rootPartition).hash;
}

/** The partitions that a job computes when nothing fails. `kept` holds the shuffles and caches of earlier jobs. */
export function computedWithoutFailure(nodes: ModelNode[], kept: Set<string>, root: number, partitions: number[]) {
  const computed = new Set<string>();
  function compute(id: number, partition: number) {
    const node = nodes[id];
    const key = `${id}/${partition}`;
    if (kept.has(key) || computed.has(key)) return;
    computed.add(key);
    if (node.cache) kept.add(key);
    for (const [parent, index] of narrowParents(node, partition)) compute(parent, index);
    if (!isShuffle(node) || kept.has(`${id}`)) return;
    kept.add(`${id}`);
    const parent = nodes[node.dependencies[0].parent];
    for (let map = 0; map < parent.partitions; map++) compute(parent.id, map);
  }
  for (const partition of partitions) compute(root, partition);
  return computed;
}
