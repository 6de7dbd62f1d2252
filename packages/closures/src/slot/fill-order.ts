import type { Contents, Ref, ShippedNode } from "../format.ts";

/** What a node is given once it exists. */
function heldBy(node: ShippedNode): Ref[] {
  const { items = [], properties = [] } = node as Contents;
  const own = node.kind === "function" ? [...node.variables, ...(node.privateStatics ?? [])] : items;
  if (node.kind === "cell") return [node.value];
  return properties.length === 0 ? own : [...own, ...properties.map(([, value]) => value)];
}

/** What is needed to make it. */
function madeFrom(node: ShippedNode): Ref[] {
  if (node.kind === "serialized") return [node.decode ?? -1, node.value];
  if (node.kind === "bound") return [node.target, node.receiver, ...node.arguments];
  if (node.kind === "handle") return [node.data];
  if (node.kind === "function") return node.parameters;
  return "of" in node ? [node.of] : [];
}

/** For each node, a number that is higher than those of all that it leads to, cycles apart. */
function finishingTimes(nodes: ShippedNode[], roots: Ref[]): number[] {
  const times: number[] = new Array(nodes.length);
  const stack = roots.map(ref => ({ ref, isEntered: false }));
  let time = 0;
  for (let top = stack.pop(); top; top = stack.pop()) {
    const { ref, isEntered } = top;
    if (isEntered) times[ref] = ++time;
    if (ref < 0 || times[ref] !== undefined) continue;
    times[ref] = 0;
    stack.push({ ref, isEntered: true });
    const node = nodes[ref];
    for (const next of [(node as Contents).prototype ?? -1, ...heldBy(node), ...madeFrom(node)])
      stack.push({ ref: next, isEntered: false });
  }
  return times;
}

/**
 * The nodes that have contents, in the order in which to fill them. Handles and serialized values are made by code that
 * reads their data, so what holds one comes after that data.
 */
export function fillOrder(nodes: ShippedNode[], roots: Ref[]): number[] {
  const readsData = (ref: Ref): boolean => {
    const kind = nodes[ref]?.kind;
    return kind === "handle" || kind === "serialized" || (kind === "bound" && madeFrom(nodes[ref]).some(readsData));
  };
  const early: number[] = [];
  const late: number[] = [];
  nodes.forEach((node, index) => {
    const { prototype, integrity, classId } = node as Contents;
    const held = heldBy(node);
    if (held.length === 0 && node.kind !== "function" && prototype === undefined && !integrity && !classId) return;
    (readsData(index) || held.some(ref => ref >= 0 && readsData(ref)) ? late : early).push(index);
  });
  if (!nodes.some(node => node.kind === "serialized")) return [...early, ...late.reverse()];
  const times = finishingTimes(nodes, roots);
  return [...early, ...late.sort((a, b) => (times[a] ?? 0) - (times[b] ?? 0))];
}
