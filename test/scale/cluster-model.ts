import type { GraphNode, TaskSuccess } from "#plan";
import { type Command, Scheduler } from "#scheduler";
import { DEFAULT_SETTINGS } from "../../packages/settings/src/table.ts";

export interface Workload {
  executors: number;
  cores: number;
  nodes: GraphNode[];
  /** How many times the job is submitted at once. */
  jobs?: number;
  /** How many executors die, one after another, once half of the last stage has run. */
  losses?: number;
  /** Whether the scheduler gives out events. */
  observed?: boolean;
}

export function stages(...partitions: number[]): GraphNode[] {
  return partitions.map((count, id) => ({
    id,
    partitions: count,
    dependencies: id === 0 ? [] : [{ kind: "shuffle", parent: id - 1 }],
  }));
}

type Launch = Extract<Command, { type: "launch" }>;

const METRICS = { runMs: 1000, inputBytes: 0, shuffleReadBytes: 0, spilledBytes: 0, records: 1 };
const RESULT = new Uint8Array(8);

function successOf({ stage, task }: Launch): TaskSuccess {
  const outcome: TaskSuccess = { status: "succeeded", cached: [], accumulators: [], metrics: METRICS };
  if (stage.shuffle === undefined) outcome.result = RESULT;
  else outcome.output = { block: `map-${task.id}`, bytes: 1, records: 1, digest: 0 };
  return outcome;
}

/**
 * Runs the real scheduler against executors whose tasks succeed in the order of their launch. Each outcome is answered
 * on its own, with no batching, which is the scheduler's worst case.
 */
export function runWorkload({ executors, cores, nodes, jobs = 1, losses = 0, observed = false }: Workload) {
  const scheduler = new Scheduler(DEFAULT_SETTINGS);
  scheduler.observed = observed;
  const counts = { launches: 0, messages: 0, succeededJobs: 0 };
  let launched: Launch[] = [];
  const flush = () => {
    for (const command of scheduler.flush(0)) {
      if (command.type === "launch") launched.push(command);
      if (command.type === "launch") counts.launches++;
      if ("executor" in command) counts.messages++;
      if (command.type === "job-ended" && !command.failure) counts.succeededJobs++;
    }
  };

  for (let i = 0; i < executors; i++) {
    scheduler.handle({ type: "executor-joined", executor: { id: `e${i}`, cores, address: "", memoryBytes: 0 } }, 0);
  }
  const graph = new Map(nodes.map(node => [node.id, node]));
  const root = nodes.at(-1)!;
  const partitions = [...Array(root.partitions).keys()];
  for (let id = 0; id < jobs; id++) {
    const job = { id, action: id, graph, root: root.id, partitions, results: "gathered" } as const;
    scheduler.handle({ type: "job-submitted", job }, 0);
    flush();
  }
  while (launched.length > 0) {
    const wave = launched;
    launched = [];
    for (const launch of wave) {
      const { executor, stage, task } = launch;
      if (losses > 0 && stage.shuffle === undefined && task.partition > root.partitions / 2) {
        scheduler.handle({ type: "executor-lost", executor: `e${--losses}`, reason: "killed" }, 0);
      }
      scheduler.handle({ type: "outcome", executor, task: task.id, outcome: successOf(launch) }, 0);
      flush();
    }
  }
  return counts;
}
