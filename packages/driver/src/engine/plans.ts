import type { NodeId, NodeSummary, PlanNode, Sink, StagePlan } from "#plan";
import type { StageSpec } from "#scheduler";
import type { JobRequest } from "./types.ts";

function shuffleSink({ id, partitions, operator }: PlanNode): Sink {
  if (operator.kind !== "shuffle") throw new Error(`Node ${id} has a shuffle dependency but is a ${operator.kind}.`);
  return { kind: "shuffle", shuffle: id, partitions, partitioner: operator.partitioner };
}

/** Puts back the operators that the scheduler does not see. */
export function planStage(stage: StageSpec, { sink, sinkBlobs, classes, setUp, files }: JobRequest): StagePlan {
  const nodeOf = (id: NodeId): PlanNode => stage.graph.get(id) as PlanNode;
  const nodes = stage.nodes.map(nodeOf);
  const reader = stage.shuffle === undefined ? undefined : nodeOf(stage.shuffle);
  const called = new Set([...nodes.flatMap(node => node.blobs), ...(reader?.blobs ?? sinkBlobs)]);
  const blobs = setUp ? new Set([...called, ...setUp.blobs]) : called;
  return {
    id: stage.id,
    root: stage.root,
    nodes,
    sink: reader ? shuffleSink(reader) : sink,
    blobs: [...blobs],
    classes: reader?.classes ?? classes,
    setUp: setUp && {
      ...setUp,
      ...reader?.setUp,
      marks: setUp.marks.filter(({ shipment }) => !shipment || called.has(shipment)),
    },
    files,
    brief: stage.brief,
  };
}

export function summarize({
  id,
  operator,
  label,
  callSite,
  name,
  partitions,
  dependencies,
  cache,
}: PlanNode): NodeSummary {
  const parents = dependencies.map(({ parent }) => parent);
  const shuffled = dependencies.some(({ kind }) => kind === "shuffle");
  return { id, kind: operator.kind, label, callSite, name, partitions, parents, shuffled, cache };
}
