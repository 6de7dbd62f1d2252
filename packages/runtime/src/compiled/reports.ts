import type { Refusal } from "#compiler";
import type { LoopReport, NodeId, ReportedOperator, ReportedRefusal } from "#plan";
import type { RunningTask } from "../task.ts";

export type Obstacle = Pick<Refusal, "message"> & Partial<Pick<Refusal, "position" | "cure">>;

/** Whether a combine kept its totals as numbers. */
export interface Typing {
  wasTyped: boolean;
  obstacle?: Obstacle;
}

export function newReport(part: LoopReport["part"], operators: ReportedOperator[]): LoopReport {
  return { part, operators, compiled: [], records: 0, misses: 0 };
}

/** Adds a report to the task's metrics. It may be filled in until the task ends. */
export function startReport(task: RunningTask, part: LoopReport["part"], nodes: NodeId[]): LoopReport {
  const operators = nodes.map(node => {
    const { label, callSite } = task.stage.node(node);
    return { node, label, callSite };
  });
  const report = newReport(part, operators);
  if (nodes.length > 0) (task.metrics.loops ??= []).push(report);
  return report;
}

export function reported({ program }: RunningTask, node: NodeId, obstacle: Obstacle): ReportedRefusal {
  const { message: reason, position, cure } = obstacle;
  return { node, reason, place: position && program.placeOf(position.fn, position.offset), cure };
}

export function reportTotals(task: RunningTask, node: NodeId, { wasTyped, obstacle }: Typing): void {
  const report = startReport(task, "totals", [node]);
  if (wasTyped) report.compiled = [node];
  report.refusal = obstacle && reported(task, node, obstacle);
}
