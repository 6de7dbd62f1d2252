// A slot has one copy of each class, so its variables and statics are those of one action at a time. Where a stage runs
// functions from actions between which they changed, the earlier part runs to its end first, under its own. The
// same goes for the set-up of packages.
import type { BlobId, PlanNode } from "#plan";
import type { Preparation } from "./preparation.ts";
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
  readonly #setUp: Preparation;
  #moment: Moment = { classes: [], instances: new Map() };

  constructor(shipments: Shipments, available: ReadonlySet<BlobId>, setUp: Preparation) {
    this.#setUp = setUp;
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

  /** Whether a node's functions must not run with classes and packages as they are now. */
  isWrongFor({ classes, setUp }: PlanNode): boolean {
    if (setUp && setUp.state !== this.#setUp.state) return true;
    return classes !== undefined && classes.join() !== this.#moment.classes.join();
  }

  async during<Result>(node: PlanNode, compute: () => Promise<Result>): Promise<Result> {
    const outer = this.#moment;
    const outerSetUp = this.#setUp.state;
    if (node.setUp) await this.#setUp.enter(node.setUp.state, this.#available);
    await this.enter(node.classes ?? outer.classes);
    try {
      return await compute();
    } finally {
      await this.#setUp.enter(outerSetUp, this.#available);
      this.#moment = outer;
      for (const instance of outer.instances.values()) instance.restoreClasses();
    }
  }
}
