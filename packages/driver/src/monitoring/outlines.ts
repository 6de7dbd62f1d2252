import type { NodeId, NodeSummary, StageOperator, StageOutline, StageShape } from "#plan";

const MAX_OPERATORS = 40;

export type JobNodes = ReadonlyMap<NodeId, NodeSummary>;

/** A task goes up from the root, and stops at a shuffle or at what is wholly cached. */
function rolesOf(
  root: NodeId,
  nodes: JobNodes,
  isCached: (node: NodeId) => boolean,
): Map<NodeId, StageOperator["role"]> {
  const roles = new Map<NodeId, StageOperator["role"]>();
  const reached = new Set([root]);
  for (const id of reached) {
    const { cache, shuffled, parents } = nodes.get(id)!;
    const fromCache = cache !== undefined && isCached(id);
    roles.set(id, fromCache ? "from-cache" : "computed");
    if (!fromCache && !shuffled) for (const parent of parents) reached.add(parent);
  }
  return roles;
}

/** Describes a stage in the user's terms: the several nodes that one call such as `reduceByKey` makes are one operator. */
export function outlineOf(shape: StageShape, nodes: JobNodes, isCached: (node: NodeId) => boolean): StageOutline {
  const roles = rolesOf(shape.root, nodes, isCached);
  const members = shape.nodes.toSorted((a, b) => a - b).map(id => nodes.get(id)!);
  const operators: StageOperator[] = [];
  for (const { id, kind, label, callSite, name, cache } of members) {
    const last = operators.at(-1);
    if (last && last.label === label && last.callSite === callSite && !last.persisted) operators.pop();
    operators.push({
      node: id,
      kind,
      label,
      callSite,
      name,
      persisted: cache !== undefined,
      role: roles.get(id) ?? "bypassed",
    });
  }
  const reads = members.filter(({ shuffled }) => shuffled).map(({ id }) => id);
  const firstReader = operators.find(({ node }) => node >= reads[0]);
  const kept = operators.filter(
    (operator, index) => index >= operators.length - MAX_OPERATORS || operator === firstReader,
  );
  return {
    operators: kept,
    omittedOperators: operators.length - kept.length,
    partitions: nodes.get(shape.root)!.partitions,
    reads,
    writes: shape.shuffle,
  };
}
