import fs from "node:fs";
import path from "node:path";
import type { BlobId, NodeId, PlanNode, StagePlan } from "#plan";
import type { SlotSetup } from "./slot-setup.ts";

/** A stage's plan, indexed once for all its tasks. */
export class Stage {
  readonly plan: StagePlan;
  readonly blobs: ReadonlySet<BlobId>;
  readonly #nodes: Map<NodeId, PlanNode>;
  readonly #slot: SlotSetup;

  constructor(plan: StagePlan, slot: SlotSetup) {
    this.plan = plan;
    this.blobs = new Set(plan.blobs);
    this.#nodes = new Map(plan.nodes.map(node => [node.id, node]));
    this.#slot = slot;
  }

  node(id: NodeId): PlanNode {
    return this.#nodes.get(id)!;
  }

  parentsOf(node: PlanNode): PlanNode[] {
    return node.dependencies.map(({ parent }) => this.node(parent));
  }

  /** The slot's own copy of a file given to `addFile`. It has the original's name, which tools often go by. */
  addedFile(name: string): string | undefined {
    if (!Object.hasOwn(this.plan.files, name)) return undefined;
    const blob = this.plan.files[name];
    const copy = path.join(this.#slot.scratchDir, `added-${process.pid}-${blob}`, path.basename(name));
    if (!fs.existsSync(copy)) {
      fs.mkdirSync(path.dirname(copy), { recursive: true });
      fs.linkSync(this.#slot.blobPath(blob), copy);
      fs.chmodSync(copy, 0o500);
    }
    return copy;
  }
}
