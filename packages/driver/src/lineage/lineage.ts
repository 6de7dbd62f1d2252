import { callSite } from "#closures";
import type { PlanNode, Step } from "#plan";
import type { Application } from "../application/application.ts";
import { cachePolicyOf, StorageLevel } from "../storage-level.ts";
import { ancestry } from "./ancestry.ts";
import { type Checkpoint, writeCheckpointOf } from "./checkpoint.ts";
import type { Closure } from "./closure.ts";
import type { Layout } from "./layout.ts";
import type { Plan } from "./plan.ts";
import type { JobRunner } from "./planner.ts";
import { Planner } from "./planner.ts";
import { SharedWork } from "./shared-work.ts";

/** Only asking for a checkpoint makes an RDD that was ready unready. */
let checkpointsAsked = 0;

/** How an RDD follows from its parents. */
export interface Definition {
  /** For an RDD that is made long after the user's call. */
  callSite?: string;
  /** What runs in the RDD's own stage. */
  closures?: (Closure | undefined)[];
  /** The classes of the records that it has from the driver. */
  classes?: ReadonlySet<string>;
  /** Whether the parents may be read through a shuffle. */
  wide?: boolean;
  /** What runs at the end of the parents' stage. */
  closuresBeforeShuffle?: (Closure | undefined)[];
  /** Shipped on its own, since any stage that is joined with this RDD may need it. */
  partitionFunction?: Closure;
  /** For an RDD that is one step of a loop. */
  step?: { kind: Step["kind"]; fn?: Closure };
  /** Whether it gives its records through an iterator. */
  iterates?: boolean;
  /** Must run no job and read no closure. */
  layout(inputs: Layout[]): Layout | Promise<Layout>;
  /** Adds the primitives, once the closures are shipped, and gives the last of them. It may run jobs. */
  build(plan: Planner): PlanNode | Promise<PlanNode>;
}

/**
 * The state behind one RDD. It is a definition at first. Its layout and then its plan are worked out when they are
 * first needed, and stay as they are until a checkpoint replaces the plan.
 */
export class Lineage {
  readonly application: Application;
  readonly id: number;
  readonly label: string;
  readonly callSite: string | undefined;
  readonly wide: boolean;
  readonly iterates: boolean;
  step: Definition["step"];
  parents: Lineage[];
  name: string | null = null;
  storageLevel: StorageLevel = StorageLevel.NONE;
  isCheckpointed = false;
  /** Those that its records and functions may have, or more. Complete once its closures are captured. */
  classes?: ReadonlySet<string>;
  /** Dropped once there is a plan. */
  definition?: Definition;
  layout?: Layout;
  plan?: Plan;
  #checkpoint?: Checkpoint;
  /** What `checkpointsAsked` was when this RDD and all its ancestors were last found ready. */
  #preparedAt = -1;
  readonly #laying = new SharedWork();
  readonly #planning = new SharedWork();

  constructor(application: Application, label: string, parents: Lineage[], definition: Definition) {
    this.application = application;
    this.id = application.nextId("rdd");
    this.label = label;
    this.callSite = definition.callSite ?? callSite();
    this.parents = parents;
    this.definition = definition;
    this.classes = definition.classes;
    this.wide = definition.wide ?? false;
    this.iterates = definition.iterates ?? false;
    this.step = definition.step;
  }

  get checkpoint(): Checkpoint | undefined {
    return this.#checkpoint;
  }

  set checkpoint(checkpoint: Checkpoint | undefined) {
    this.#checkpoint = checkpoint;
    checkpointsAsked++;
  }

  /** Whether it is persisted or checkpointed, or is to be. */
  get isStored(): boolean {
    return this.storageLevel !== StorageLevel.NONE || this.#checkpoint !== undefined;
  }

  async resolveLayout(): Promise<Layout> {
    for (const lineage of ancestry<Lineage>(this, ({ layout }) => layout !== undefined)) {
      await lineage.#laying.ensure(
        () => lineage.layout !== undefined,
        async () => {
          lineage.layout = await lineage.definition!.layout(lineage.parents.map(parent => parent.layout!));
        },
      );
    }
    return this.layout!;
  }

  /** Plans this RDD and its ancestors, and writes the checkpoints that are due. Their closures must be shipped. */
  async prepare(action: JobRunner): Promise<void> {
    await this.resolveLayout();
    const asked = checkpointsAsked;
    for (const lineage of ancestry<Lineage>(this, ancestor => ancestor.#preparedAt === asked)) {
      if (!lineage.#isReady()) {
        await lineage.#planning.ensure(
          () => lineage.#isReady(),
          () => lineage.#advance(action),
          action.signal,
        );
      }
      lineage.#preparedAt = asked;
    }
  }

  /** The plan's nodes, with the name and the storage level that the RDD has now. */
  currentNodes(): PlanNode[] {
    const plan = this.plan!;
    // A local checkpoint is a cache already.
    const cache = this.isCheckpointed && !this.checkpoint!.path ? undefined : cachePolicyOf(this.storageLevel);
    if (!cache && this.name === null) return plan.nodes;
    if (cache) plan.holdings.caches.add(plan.output.id);
    return plan.nodes.with(-1, { ...plan.output, cache, name: this.name ?? undefined });
  }

  dropCache(): void {
    if (this.plan) this.application.engine.uncache(this.plan.output.id);
  }

  toString(): string {
    const name = this.name === null ? "" : ` ${JSON.stringify(this.name)}`;
    return `[${this.id}]${name} ${this.label}${this.callSite ? ` at ${this.callSite}` : ""}`;
  }

  #isReady(): boolean {
    return this.plan !== undefined && (!this.checkpoint || this.isCheckpointed);
  }

  async #advance(action: JobRunner): Promise<void> {
    if (!this.plan) {
      const planner = new Planner(this, action, this.parents);
      this.plan = planner.finish(await this.definition!.build(planner));
      this.definition = undefined;
      return;
    }
    this.plan = await writeCheckpointOf(this, action);
    this.parents = [];
    this.step = undefined;
    this.isCheckpointed = true;
  }
}
