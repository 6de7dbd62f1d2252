// A loop that caches each round builds a lineage of any length, of which a job needs only the end. So a snapshot of a
// long lineage stops at the RDDs that are wholly cached. Should one of their blocks go missing, the job is run again
// on the whole lineage.
import type { PlanNode } from "#plan";
import type { Application } from "../application/application.ts";
import { ancestry } from "./ancestry.ts";
import type { Layout } from "./layout.ts";
import type { Plan, Snapshot } from "./plan.ts";

/** A lineage up to this deep costs a job little, and is kept whole, so that a loss repeats no finished task. */
const SHORT_DEPTH = 32;

/** What planning reads of an RDD. */
export interface Planned {
  readonly application: Application;
  readonly label: string;
  readonly callSite: string | undefined;
  parents: Planned[];
  layout?: Layout;
  plan?: Plan;
  currentNodes(): PlanNode[];
}

/** The node that stands for the RDD and all its ancestors, if one can. */
function standInFor(lineage: Planned): PlanNode | undefined {
  const { application, plan } = lineage;
  if (plan!.depth <= SHORT_DEPTH) return undefined;
  const cached = lineage.currentNodes().findLast(({ cache }) => cache);
  if (!cached || cached.id !== plan!.output.id || !application.engine.isCached(cached.id)) return undefined;
  return { ...cached, operator: { kind: "stored" }, dependencies: [], blobs: [], cut: true };
}

/** `own` is a plan in the making, which reads the roots. */
export function snapshotOf(roots: Planned[], own?: Plan, mayCut = true): Snapshot {
  const standIns = new Map<Planned, PlanNode>();
  const isCut = (lineage: Planned): boolean => {
    const standIn = mayCut && standInFor(lineage);
    if (standIn) standIns.set(lineage, standIn);
    return Boolean(standIn);
  };
  const lineages = [...new Set(roots.flatMap(root => ancestry(root, isCut)))];
  const plans = [...lineages.map(({ plan }) => plan!), ...(own ? [own] : [])];
  const inherited = Array.from(standIns.keys(), ({ plan }) => plan!.heritage);
  return {
    nodes: [...standIns.values(), ...lineages.flatMap(lineage => lineage.currentNodes()), ...(own?.nodes ?? [])],
    plans,
    parcels: [...inherited.flatMap(({ newest }) => newest ?? []), ...plans.flatMap(plan => [...plan.parcels])],
    classes: [...inherited, ...plans].flatMap(({ classes }) => [...classes]),
    whole: () => snapshotOf(roots, own, false),
  };
}
