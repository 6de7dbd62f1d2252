import type { BlobId, NodeId, PlanNode, StagePlan } from "#plan";
import type { AddedFiles } from "./shared/added-files.ts";

/** A stage's plan, indexed once for all its tasks. */
export class Stage {
  readonly plan: StagePlan;
  readonly blobs: ReadonlySet<BlobId>;
  readonly #nodes: Map<NodeId, PlanNode>;
  readonly #addedFiles: AddedFiles;

  constructor(plan: StagePlan, addedFiles: AddedFiles) {
    this.plan = plan;
    this.blobs = new Set(plan.blobs);
    this.#nodes = new Map(plan.nodes.map(node => [node.id, node]));
    this.#addedFiles = addedFiles;
  }

  node(id: NodeId): PlanNode {
    return this.#nodes.get(id)!;
  }

  parentsOf(node: PlanNode): PlanNode[] {
    return node.dependencies.map(({ parent }) => this.node(parent));
  }

  /** The slot's own copy of a file given to `addFile`. */
  addedFile(name: string): string | undefined {
    const { files } = this.plan;
    return Object.hasOwn(files, name) ? this.#addedFiles.pathOf(name, files[name]) : undefined;
  }
}
