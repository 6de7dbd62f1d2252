// Follows DataFrames' queries through the scheduler's events. A query's last part may run long after its action has
// ended, as that of `df.rdd` does, so jobs and stages are known by the nodes that they compute.
import type {
  EngineEvent,
  JobId,
  NodeId,
  QueryId,
  QueryLabels,
  QueryPart,
  QueryProgress,
  QueryStep,
  TaskProfile,
} from "#plan";
import { JobCancelledError } from "../application/errors.ts";

const MAX_QUERIES = 200;
const MAX_PARTS = 200;

export interface QueryListener {
  started(query: QueryRecord): void;
  changed(query: QueryRecord, part?: QueryPart): void;
}

function addFigures(step: QueryStep, { rows, bytes, ms }: TaskProfile["steps"][number]): void {
  const add = (total?: number, value?: number): number | undefined =>
    total === undefined || value === undefined ? undefined : step.isBroadcast ? Math.max(total, value) : total + value;
  step.rows = add(step.rows, rows);
  step.bytes = add(step.bytes, bytes);
  step.ms += ms;
  step.longestMs = Math.max(step.longestMs, ms);
}

export class QueryRecord {
  readonly id: QueryId;
  readonly labels: QueryLabels;
  readonly progress: QueryProgress = { status: "running", jobs: [], parts: [], omittedParts: 0 };
  /** The part that each of its nodes computes. */
  readonly nodes: Map<NodeId, QueryPart> = new Map();
  readonly #computed = new Map<QueryPart, Set<number>>();
  readonly #changed: (part?: QueryPart) => void;

  constructor(id: QueryId, labels: QueryLabels, changed: (part?: QueryPart) => void) {
    this.id = id;
    this.labels = labels;
    this.#changed = changed;
  }

  /** Gives nothing once the query has too many. */
  addPart(title: string, partitions: number, steps: QueryStep[]): QueryPart | undefined {
    const { parts } = this.progress;
    const part = { id: parts.length, title, partitions, computedPartitions: 0, stages: [], steps };
    if (parts.length < MAX_PARTS) parts.push(part);
    else this.progress.omittedParts++;
    this.#changed(parts[part.id]);
    return parts[part.id];
  }

  end(status: QueryProgress["status"], error?: QueryProgress["error"]): void {
    Object.assign(this.progress, { status, error, endedMs: Date.now() });
    this.#changed();
  }

  fail(thrown: unknown): void {
    const { name, message } = thrown instanceof Error ? thrown : new Error(String(thrown));
    this.end(thrown instanceof JobCancelledError ? "cancelled" : "failed", { name, message });
  }

  /** A partition that is computed again counts once. */
  count({ part: index, partition, steps }: TaskProfile): void {
    const part = this.progress.parts[index];
    const computed = this.#computed.get(part) ?? new Set();
    if (computed.has(partition)) return;
    this.#computed.set(part, computed.add(partition));
    part.computedPartitions++;
    for (const figures of steps) addFigures(part.steps[figures.id - part.steps[0].id], figures);
    this.#changed(part);
  }
}

export class QueryLog {
  /** Without one, only `explain("analyze")` measures a query. */
  listener?: QueryListener;
  readonly #queries = new Map<QueryId, QueryRecord>();
  readonly #byNode = new Map<NodeId, QueryRecord>();
  readonly #byJob = new Map<JobId, Set<QueryRecord>>();
  #nextId = 0;

  start(labels: QueryLabels): QueryRecord {
    const query: QueryRecord = new QueryRecord(this.#nextId++, labels, part => this.listener?.changed(query, part));
    this.#queries.set(query.id, query);
    for (const old of this.#queries.values()) {
      if (this.#queries.size <= MAX_QUERIES) break;
      if (old.progress.status === "running") continue;
      this.#queries.delete(old.id);
      for (const node of old.nodes.keys()) this.#byNode.delete(node);
    }
    this.listener?.started(query);
    return query;
  }

  addNode(query: QueryRecord, part: QueryPart, node: NodeId): void {
    if (!this.#queries.has(query.id)) return;
    query.nodes.set(node, part);
    part.lastNode = node;
    this.#byNode.set(node, query);
  }

  observe(event: EngineEvent): void {
    if (event.type === "stage-submitted") this.#link(event);
    else if (event.type === "task-ended" && event.status === "succeeded") {
      for (const profile of event.metrics.profiles ?? []) this.#queries.get(profile.query)?.count(profile);
    } else if (event.type === "job-ended") {
      for (const query of this.#byJob.get(event.job) ?? []) {
        if (query.progress.status !== "succeeded") continue;
        query.end(event.status, event.status === "succeeded" ? undefined : event.error);
      }
      this.#byJob.delete(event.job);
    }
  }

  #link({ nodes, stage, job }: EngineEvent & { type: "stage-submitted" }): void {
    for (const node of nodes) {
      const query = this.#byNode.get(node);
      const part = query?.nodes.get(node);
      if (!query || !part || part.stages.includes(stage)) continue;
      const { status, jobs } = query.progress;
      // A later query that reads this one's cache has its nodes too.
      if (status !== "running" && (status !== "succeeded" || part.computedPartitions === part.partitions)) continue;
      part.stages.push(stage);
      if (!jobs.includes(job)) jobs.push(job);
      this.#byJob.set(job, (this.#byJob.get(job) ?? new Set()).add(query));
      this.listener?.changed(query, part);
    }
  }
}
