import type { NodeId, PlanNode, Split } from "#plan";
import type { Cleaner, Holdings } from "../application/cleaner.ts";
import { newestOf, type Parcel } from "../application/parcel.ts";

/** What a job needs of an RDD and its ancestors even if it computes none of them. */
interface Heritage {
  /** Those whose instances may be among the records. */
  classes: ReadonlySet<string>;
  /** The last capture of the user's code, which fixes the state of those classes. */
  newest?: Parcel;
}

/** The primitives that one RDD became. What they have stored on executors goes when nothing refers to the plan. */
export class Plan {
  /** The last gives the RDD's records. */
  readonly nodes: PlanNode[] = [];
  readonly sources: Map<NodeId, (partition: number) => Split> = new Map();
  readonly parcels: Set<Parcel> = new Set();
  /** The classes of records that come from the driver or from a checkpoint, and so from no parcel. */
  readonly classes: Set<string> = new Set();
  /** The longest way from a source, in RDDs. */
  depth = 0;
  heritage: Heritage = { classes: new Set() };
  readonly #cleaner: Cleaner;
  #holdings?: Holdings;

  constructor(cleaner: Cleaner) {
    this.#cleaner = cleaner;
  }

  get output(): PlanNode {
    return this.nodes.at(-1)!;
  }

  /** To be called once the plan is complete. */
  inherit(parents: Plan[]): void {
    const inherited = parents.map(({ heritage }) => heritage);
    const classes = [...inherited, this, ...this.parcels].flatMap(({ classes }) => [...classes]);
    const newest = newestOf([...inherited.flatMap(heritage => heritage.newest ?? []), ...this.parcels]);
    this.heritage = { classes: new Set(classes), newest };
    this.depth = 1 + parents.reduce((most, { depth }) => Math.max(most, depth), 0);
  }

  get holdings(): Holdings {
    return (this.#holdings ??= this.#cleaner.holdingsOf(this));
  }
}

/** A graph that is ready to run. It keeps its plans, and so their shuffles and blobs, alive. */
export interface Snapshot {
  nodes: PlanNode[];
  plans: Plan[];
  parcels: Parcel[];
  classes: string[];
  /** The same graph, with no node `cut`. */
  whole(): Snapshot;
}
