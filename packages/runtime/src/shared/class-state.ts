// A slot has one copy of each class, so its variables and statics are those of one action at a time. Where a stage runs
// functions from actions between which they changed, the earlier part runs to its end first, under its own.
import type { BlobId, PlanNode } from "#plan";
import type { Instance, Shipments } from "./shipments.ts";

interface Moment {
  classes: BlobId[];
  /** In the order in which they were made, as each may have filled the classes. */
  instances: Map<BlobId, Instance>;
}

/** A task's copies of shipments, and the state that they give to classes. */
export class ClassState {
  readonly #shipments: Shipments;
  readonly #available: ReadonlySet<BlobId>;
  #moment: Moment = { classes: [], instances: new Map() };

  constructor(shipments: Shipments, available: ReadonlySet<BlobId>) {
    this.#shipments = shipments;
    this.#available = available;
  }

  async enter(classes: BlobId[]): Promise<void> {
    this.#moment = { classes, instances: new Map() };
    for (const shipment of classes) await this.instanceOf(shipment);
  }

  async instanceOf(shipment: BlobId): Promise<Instance> {
    const { instances } = this.#moment;
    if (!instances.has(shipment)) instances.set(shipment, await this.#shipments.instantiate(shipment, this.#available));
    return instances.get(shipment)!;
  }

  /** Whether a node's functions must not run with classes as they are now. */
  isWrongFor({ classes }: PlanNode): boolean {
    return classes !== undefined && classes.join() !== this.#moment.classes.join();
  }

  async during<Result>(node: PlanNode, compute: () => Promise<Result>): Promise<Result> {
    const outer = this.#moment;
    await this.enter(node.classes!);
    try {
      return await compute();
    } finally {
      this.#moment = outer;
      for (const instance of outer.instances.values()) instance.restoreClasses();
    }
  }
}
