import type { NodeId, PlanNode, Split } from "#plan";
import type { Cleaner, Holdings } from "../application/cleaner.ts";
import type { Parcel } from "../application/parcel.ts";

/** The primitives that one RDD became. What they have stored on executors goes when nothing refers to the plan. */
export class Plan {
  /** The last gives the RDD's records. */
  readonly nodes: PlanNode[] = [];
  readonly sources: Map<NodeId, (partition: number) => Split> = new Map();
  readonly parcels: Set<Parcel> = new Set();
  /** The classes of records that come from the driver or from a checkpoint, and so from no parcel. */
  readonly classes: Set<string> = new Set();
  readonly #cleaner: Cleaner;
  #holdings?: Holdings;

  constructor(cleaner: Cleaner) {
    this.#cleaner = cleaner;
  }

  get output(): PlanNode {
    return this.nodes.at(-1)!;
  }

  get holdings(): Holdings {
    return (this.#holdings ??= this.#cleaner.holdingsOf(this));
  }
}

/** A graph that is ready to run. It keeps its plans, and so their shuffles and blobs, alive. */
export interface Snapshot {
  nodes: PlanNode[];
  plans: Plan[];
}
