import { VERSION } from "#base";
import {
  type EncodedBatch,
  type EngineEvent,
  type ErrorReport,
  type EventBatch,
  type ExecutorId,
  type JobId,
  type NodeId,
  type RecordedBody,
  type RecordedEvent,
  type StageId,
  type StageOutline,
  type StageShape,
  TASK_ROW_LENGTH,
  TASK_STATUSES,
  type TaskId,
  type TaskMetrics,
} from "#plan";
import type { SecretMask, SessionConfig } from "#settings";
import type { AccumulatorRegistry } from "../application/accumulator-registry.ts";
import type { StatusTracker } from "../context/status-tracker.ts";
import type { Engine } from "../engine/index.ts";
import { CacheCensus } from "./cache-census.ts";
import { type JobNodes, outlineOf } from "./outlines.ts";
import { QueryEvents } from "./query-events.ts";
import type { QueryLog } from "./query-log.ts";
import { shownSettings, shownText, shownValue } from "./shown.ts";

type EventOf<Type> = Extract<EngineEvent, { type: Type }>;
type Accumulated = Extract<RecordedEvent, { type: "tasks-accumulated" }>;

const FLUSH_MS = 250;
const MAX_TASKS_PER_BATCH = 20_000;
const MAX_ERRORS_PER_BATCH = 50;
const MAX_PRINTED_PER_BATCH = 16_000;
const MAX_ERROR_LENGTH = 8000;
const MAX_LABEL_LENGTH = 1000;
/** An iterative job skips one more stage at each pass, so naming them all would take quadratic room. */
const MAX_SKIPPED_STAGES = 8;

const NO_METRICS: TaskMetrics = { runMs: 0, inputBytes: 0, shuffleReadBytes: 0, spilledBytes: 0, records: 0 };

const toTenths = (ms: number): number => Math.round(ms * 10) / 10;

/** Whatever takes an application's events: a master, or an event log and pages in this process. */
export interface Monitor {
  report(batch: EncodedBatch): void;
  /** Comes after the last batch. */
  close?(exitCode: number): void;
}

/** What has happened since the last batch. */
class Draft {
  readonly events: RecordedEvent[] = [];
  readonly tasks: number[] = [];
  readonly executors = new Map<ExecutorId, number>();
  readonly accumulated = new Map<string, Accumulated>();
  readonly skipped = new Map<JobId, { nodes: JobNodes; stages: EventOf<"stage-skipped">[] }>();
  readonly totals = new Map<number, { name: string; value: unknown }>();
  readonly compiled = new Set<StageId>();
  errors = 0;
  printed = 0;
}

/** What a recorder reads of its application. */
interface Recorded {
  readonly config: SessionConfig;
  readonly startTimeMs: number;
  readonly engine: Engine;
  readonly accumulators: AccumulatorRegistry;
  readonly status: StatusTracker;
  readonly queries: QueryLog;
  readonly secrets: SecretMask;
  readonly shipping: { mapStack(stack: string): string };
  decode(frames: Uint8Array): unknown[];
}

/** Turns an application's events into batches for its pages, its event log and the metrics. */
export class Recorder {
  readonly #application: Recorded;
  readonly #monitors: Monitor[];
  readonly #jobs = new Map<JobId, JobNodes>();
  readonly #running = new Map<TaskId, EventOf<"task-started">>();
  readonly #caches = new CacheCensus();
  readonly #queries: QueryEvents;
  readonly #unsubscribe: () => void;
  #pending?: { draft: Draft; timer: NodeJS.Timeout };
  #sequence = 0;

  constructor(application: Recorded, monitors: Monitor[]) {
    this.#application = application;
    this.#monitors = monitors;
    const { config, engine, accumulators, secrets, startTimeMs } = application;
    const settings = shownSettings(config, secrets);
    this.#add({ type: "application-started", master: config.masterUrl, version: VERSION, settings }, startTimeMs);
    this.#queries = new QueryEvents(secrets);
    application.queries.listener = {
      started: query => this.#add(this.#queries.started(query), Date.now()),
      changed: (query, part) => this.#draft && this.#queries.note(query, part),
    };
    this.#unsubscribe = engine.subscribe(event => this.#observe(event));
    accumulators.onMerged = accumulator => {
      const { id, name, value } = accumulator;
      if (name !== null) this.#draft.totals.set(id, { name, value });
    };
    // Before the backend's own listener, which says goodbye to the master.
    process.prependListener("exit", this.stop);
  }

  readonly stop = (exitCode: number = Number(process.exitCode ?? 0)): void => {
    process.off("exit", this.stop);
    this.#unsubscribe();
    this.#flush();
    for (const monitor of this.#monitors.splice(0)) monitor.close?.(exitCode);
  };

  readonly #flush = (): void => {
    if (!this.#pending) return;
    const { draft, timer } = this.#pending;
    clearTimeout(timer);
    const timeMs = Date.now();
    for (const [job, { nodes, stages }] of draft.skipped) {
      const latest = stages.sort((a, b) => a.root - b.root).slice(-MAX_SKIPPED_STAGES);
      const nearest = latest.map(stage => outlineOf(stage, nodes, () => false));
      this.#add({ type: "stages-skipped", job, count: stages.length, nearest }, timeMs);
    }
    for (const stage of draft.compiled) {
      const notes = this.#application.status.getStageInfo(stage)?.compilerNotes;
      if (notes) this.#add({ type: "stage-compiled", stage, notes }, timeMs);
    }
    for (const event of this.#queries.takeChanges(error => this.#shown(error))) this.#add(event, timeMs);
    for (const rdd of this.#caches.takeChanges()) this.#add({ type: "cache-changed", rdd }, timeMs);
    for (const [accumulator, { name, value }] of draft.totals) {
      this.#add(
        { type: "accumulator-changed", accumulator, name, value: shownValue(value, this.#application.secrets) },
        timeMs,
      );
    }
    this.#pending = undefined;
    const batch: EventBatch = {
      sessionMs: this.#application.startTimeMs,
      sequence: ++this.#sequence,
      timeMs,
      events: draft.events,
      tasks: draft.tasks,
      executors: [...draft.executors.keys()],
      running: Array.from(this.#running.values(), ({ task, stage, partition, attempt, executor, timeMs }) => {
        return { task, stage, partition, attempt, executor, startedMs: timeMs };
      }),
    };
    const json = JSON.stringify(batch);
    for (const monitor of this.#monitors) monitor.report({ sequence: batch.sequence, json });
  };

  /** Asking for it is what makes a batch due. */
  get #draft(): Draft {
    this.#pending ??= { draft: new Draft(), timer: setTimeout(this.#flush, FLUSH_MS).unref() };
    return this.#pending.draft;
  }

  #add(body: RecordedBody, timeMs: number): void {
    this.#draft.events.push({ ...body, timeMs: toTenths(timeMs) });
  }

  #observe(event: EngineEvent): void {
    const draft = this.#draft;
    switch (event.type) {
      case "task-started":
        return void this.#running.set(event.task, event);
      case "task-ended":
        return this.#endTask(draft, event);
      case "job-started": {
        const { type, job, label, callSite, nodes } = event;
        this.#jobs.set(
          job,
          new Map(nodes.map(node => [node.id, node.name ? { ...node, name: this.#label(node.name) } : node])),
        );
        const [description, group] = [event.description, event.group].map(text => text && this.#label(text));
        return this.#add({ type, job, label, callSite, description, group }, event.timeMs);
      }
      case "job-ended": {
        const { type, job, status } = event;
        this.#jobs.delete(job);
        const error = event.status === "failed" ? this.#shown(event.error) : undefined;
        return this.#add({ type, job, status, error }, event.timeMs);
      }
      case "stage-submitted": {
        const { type, stage, job, tasks, recomputed } = event;
        return this.#add({ type, stage, job, tasks, recomputed, outline: this.#outline(job, event) }, event.timeMs);
      }
      case "stage-skipped": {
        const skipped = draft.skipped.get(event.job) ?? { nodes: this.#jobs.get(event.job)!, stages: [] };
        skipped.stages.push(event);
        return void draft.skipped.set(event.job, skipped);
      }
      case "stage-ended":
        return this.#add({ type: event.type, stage: event.stage, status: event.status }, event.timeMs);
      case "block-cached":
      case "block-dropped":
        return this.#caches.observe(event, node => [...this.#jobs.values()].find(nodes => nodes.has(node))?.get(node));
      case "printed":
        return this.#print(draft, event);
      default:
        return this.#add(event, event.timeMs);
    }
  }

  #outline(job: JobId, shape: StageShape): StageOutline {
    return outlineOf(shape, this.#jobs.get(job)!, (node: NodeId) => this.#application.engine.isCached(node));
  }

  #label(text: string): string {
    return shownText(text, MAX_LABEL_LENGTH, this.#application.secrets);
  }

  #shown({ name, message, stack }: ErrorReport): ErrorReport {
    const { shipping, secrets } = this.#application;
    const mapped = stack && shownText(shipping.mapStack(stack), MAX_ERROR_LENGTH, secrets);
    return { name: this.#label(name), message: shownText(message, MAX_ERROR_LENGTH, secrets), stack: mapped };
  }

  #print(draft: Draft, event: EventOf<"printed">): void {
    const room = MAX_PRINTED_PER_BATCH - draft.printed;
    if (room < 0) return;
    const masked = this.#application.secrets.apply(event.text);
    draft.printed += masked.length;
    const text = masked.length > room ? `${masked.slice(0, room)}… (more was printed than is kept)` : masked;
    this.#add({ ...event, text }, event.timeMs);
  }

  #endTask(draft: Draft, event: EventOf<"task-ended">): void {
    const { stage, task, partition, attempt, executor, startedMs, timeMs } = event;
    this.#running.delete(task);
    if (event.status === "withdrawn") return;
    if (!draft.executors.has(executor)) draft.executors.set(executor, draft.executors.size);
    const succeeded = event.status === "succeeded";
    const metrics = succeeded ? event.metrics : NO_METRICS;
    // In the order of TASK_COLUMN.
    draft.tasks.push(
      stage,
      task,
      partition,
      attempt,
      draft.executors.get(executor)!,
      TASK_STATUSES.indexOf(event.status),
      Number(event.speculative),
      toTenths(startedMs - this.#application.startTimeMs),
      toTenths(timeMs - startedMs),
      toTenths(metrics.runMs),
      metrics.inputBytes,
      metrics.shuffleReadBytes,
      succeeded ? event.outputBytes : 0,
      metrics.spilledBytes,
      metrics.records,
    );
    if (metrics.loops) draft.compiled.add(stage);
    if (succeeded) this.#accumulate(draft, event);
    else if (event.status !== "killed" && draft.errors++ < MAX_ERRORS_PER_BATCH) {
      const error = this.#shown(event.status === "failed" ? event.error : { name: "Lost", message: event.reason });
      this.#add(
        { type: "task-troubled", stage, task, partition, attempt, executor, status: event.status, error },
        timeMs,
      );
    }
    if (draft.tasks.length >= MAX_TASKS_PER_BATCH * TASK_ROW_LENGTH) this.#flush();
  }

  #accumulate(draft: Draft, event: EventOf<"task-ended"> & { status: "succeeded" }): void {
    const { stage, task, timeMs } = event;
    for (const { accumulator, value } of event.accumulators) {
      const name = this.#application.accumulators.find(accumulator)?.name;
      if (!name) continue;
      const key = `${stage} ${accumulator}`;
      if (!draft.accumulated.has(key)) {
        const added: Accumulated = { type: "tasks-accumulated", stage, accumulator, name, values: [], timeMs };
        draft.accumulated.set(key, added);
        draft.events.push(added);
      }
      draft.accumulated
        .get(key)!
        .values.push([task, shownValue(this.#application.decode(value)[0], this.#application.secrets)]);
    }
  }
}
