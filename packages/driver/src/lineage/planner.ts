import type { Dependency, Operator, Partitioner, PlanNode, ResultSink, Split } from "#plan";
import { cachePolicyOf, StorageLevel } from "../storage-level.ts";
import { Closure } from "./closure.ts";
import type { Layout } from "./layout.ts";
import { Plan, type Snapshot } from "./plan.ts";
import { type Planned, snapshotOf } from "./snapshot.ts";

/** Larger slices travel as blobs, so that a task's message stays small. */
const MAX_INLINE_BYTES = 128 * 1024;
const NO_RECORDS: Split = { kind: "records", frames: new Uint8Array() };

/** The nodes whose tasks may call the outside world, by themselves or upstream within their stage. */
const withEffects = new WeakSet<PlanNode>();

/** The action for which an RDD is planned, which runs the jobs that planning needs. */
export interface JobRunner {
  readonly signal: AbortSignal;
  runOn<R>(graph: Snapshot, root: PlanNode, sink: ResultSink): Promise<R[][]>;
  restart(): void;
}

/** Builds the plan of one RDD. */
export class Planner {
  /** The last node of each parent. */
  readonly inputs: PlanNode[];
  readonly inputLayouts: Layout[];
  readonly layout: Layout;
  readonly #lineage: Planned;
  readonly #parents: Planned[];
  readonly #action: JobRunner;
  readonly #plan: Plan;

  constructor(lineage: Planned, action: JobRunner, parents: Planned[]) {
    this.inputs = parents.map(parent => parent.plan!.output);
    this.inputLayouts = parents.map(parent => parent.layout!);
    this.layout = lineage.layout!;
    this.#lineage = lineage;
    this.#parents = parents;
    this.#action = action;
    this.#plan = new Plan(lineage.application.cleaner);
  }

  add(operator: Operator, dependencies: Dependency[], partitions: number = this.layout.partitions): PlanNode {
    const { application, label, callSite } = this.#lineage;
    const closures = Closure.usedBy(operator);
    for (const { parcel } of closures) this.#plan.parcels.add(parcel);
    const blobs = [...new Set(closures.flatMap(({ parcel }) => parcel.blobs))];
    const node = { id: application.nextId("node"), partitions, dependencies, operator, label, callSite, blobs };
    const piped = new Set(dependencies.filter(({ kind }) => kind !== "shuffle").map(({ parent }) => parent));
    const inherits = [...this.inputs, ...this.#plan.nodes].some(other => piped.has(other.id) && withEffects.has(other));
    if (inherits || operator.kind === "mapAsync" || closures.some(({ hasEffects }) => hasEffects))
      withEffects.add(node);
    this.#plan.nodes.push(node);
    return node;
  }

  /** A node whose every partition reads the same partition of each parent. */
  narrow(operator: Operator, ...parents: PlanNode[]): PlanNode {
    return this.add(
      operator,
      parents.map(({ id }) => ({ kind: "same", parent: id })),
      parents[0].partitions,
    );
  }

  shuffle(parent: PlanNode, partitioner: Partitioner, partitions: number = this.layout.partitions): PlanNode {
    if (parent.partitions === 0) return this.source({ kind: "given" }, () => NO_RECORDS, partitions);
    const node = this.add({ kind: "shuffle", partitioner }, [{ kind: "shuffle", parent: parent.id }], partitions);
    this.#plan.holdings.shuffles.add(node.id);
    return node;
  }

  source(
    operator: Operator,
    splitOf: (partition: number) => Split,
    partitions: number = this.layout.partitions,
  ): PlanNode {
    const node = this.add(operator, [], partitions);
    this.#plan.sources.set(node.id, splitOf);
    return node;
  }

  /** A source of records that the driver has, with the frames of each partition. */
  given(slices: Uint8Array[], classes: Iterable<string> = []): PlanNode {
    const { application } = this.#lineage;
    for (const id of classes) this.#plan.classes.add(id);
    const splits = slices.map((frames): Split => {
      if (frames.length <= MAX_INLINE_BYTES) return { kind: "records", frames };
      const blob = `records-${application.nextId("blob")}`;
      application.engine.blobs.add(blob, frames);
      this.#plan.holdings.blobs.push(blob);
      return { kind: "blob", blob };
    });
    return this.source({ kind: "given" }, lookUpIn(splits), splits.length);
  }

  /** A few records for each partition, for a partition function that needs facts found after it was shipped. */
  constants(recordsOf: (partition: number) => unknown[]): PlanNode {
    const { application } = this.#lineage;
    return this.given(
      Array.from({ length: this.layout.partitions }, (_, index) => application.encode(recordsOf(index))),
    );
  }

  /** The parent's records, computed once and then read from the executors' disks. */
  keptOnDisk(parent: PlanNode, replicas = 1): PlanNode {
    const node = this.narrow({ kind: "concat" }, parent);
    node.cache = { ...cachePolicyOf(StorageLevel.DISK_ONLY)!, replicas };
    this.#plan.holdings.caches.add(node.id);
    withEffects.delete(node);
    return node;
  }

  /** The parent's records, in a form that can be read several times without repeating a call to the outside world. */
  async rereadable(parent: PlanNode): Promise<PlanNode> {
    if (!withEffects.has(parent)) return parent;
    const kept = this.keptOnDisk(parent);
    await this.run(kept, { kind: "count" });
    return kept;
  }

  /** Runs a job on an input, or on a node added here, and gives each partition's results. */
  run<R>(root: PlanNode, sink: ResultSink): Promise<R[][]> {
    return this.#action.runOn(snapshotOf(this.#parents, this.#plan), root, sink);
  }

  finish(output: PlanNode): Plan {
    // An RDD that turned out to need no work still has a node of its own, on which it can be persisted.
    if (output !== this.#plan.output) this.narrow({ kind: "concat" }, output);
    this.#plan.inherit(this.#parents.map(({ plan }) => plan!));
    return this.#plan;
  }
}

/** Defined apart from its callers, so that it keeps none of their variables alive. */
export function lookUpIn(splits: Split[]): (partition: number) => Split {
  return partition => splits[partition];
}
