/** `root` and its ancestors, parents first, less whatever lies at or above one that `skip` accepts. */
export function ancestry<Node extends { parents: Node[] }>(root: Node, skip?: (node: Node) => boolean): Node[] {
  const seen = new Set<Node>();
  const ordered: Node[] = [];
  const pending: [node: Node, parentsAreDone: boolean][] = [[root, false]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [node, parentsAreDone] = next;
    if (parentsAreDone) ordered.push(node);
    if (seen.has(node) || skip?.(node)) continue;
    seen.add(node);
    pending.push([node, true]);
    for (const parent of node.parents.toReversed()) pending.push([parent, false]);
  }
  return ordered;
}
