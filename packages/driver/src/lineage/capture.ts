import type { JobLabels } from "#plan";
import { Closure } from "./closure.ts";
import type { Lineage } from "./lineage.ts";

type Caller = Pick<JobLabels, "label" | "callSite">;

function join(group: Closure[], { label, callSite }: Caller, closures: (Closure | undefined)[] = []): Closure[] {
  for (const closure of closures) {
    if (!closure) continue;
    closure.label = `${label} at ${callSite}`;
    group.push(closure);
  }
  return group;
}

/**
 * Snapshots, before it returns, every closure of the lineage that is not yet fixed, and the action's `own`.
 * Those that run as one pipeline go in one shipment: they share state in a task, and no other stage carries their data.
 */
export async function captureLineage(root: Lineage, own: Closure[], caller: Caller): Promise<void> {
  const groups: Closure[][] = [];
  const newGroup = (): Closure[] => groups[groups.push([]) - 1];

  const seen = new Set<Lineage>();
  const inherited = new Set<ReadonlySet<string> | undefined>();
  const pending: [Lineage, Closure[]][] = [[root, join(newGroup(), caller, own)]];
  for (let next = pending.pop(); next; next = pending.pop()) {
    const [lineage, downstream] = next;
    const { definition, parents } = lineage;
    inherited.add(lineage.classes);
    if (!definition || seen.has(lineage)) continue;
    seen.add(lineage);
    // What is stored must not depend on which action happened to compute it.
    const group = join(lineage.isStored ? newGroup() : downstream, lineage, definition.closures);
    if (definition.partitionFunction) join(newGroup(), lineage, [definition.partitionFunction]);
    for (const parent of parents) {
      pending.push([parent, lineage.wide ? join(newGroup(), lineage, definition.closuresBeforeShuffle) : group]);
    }
  }

  const { shipping } = root.application;
  const [captures, classes] = shipping.atOneMoment(
    [...inherited].flatMap(ids => [...(ids ?? [])]),
    () => groups.filter(group => group.length > 0).map(async group => Closure.capture(shipping, group)),
  );
  if (classes.size > 0) for (const lineage of seen) lineage.classes = classes;
  await Promise.all(captures);
}
