import { VERSION } from "#base";
import {
  type EncodedBatch,
  type EngineEvent,
  type ErrorReport,
  type EventBatch,
  type JobId,
  LEAST_MS_FOR_HOT_KEYS,
  type NodeId,
  type NodeSummary,
  type RecordedBody,
  type RecordedEvent,
  type StageId,
  type StageOutline,
  type StageShape,
  type TaskId,
} from "#plan";
import type { SecretMask, SessionConfig } from "#settings";
import type { AccumulatorRegistry } from "../application/accumulator-registry.ts";
import type { StatusTracker } from "../context/status-tracker.ts";
import type { Engine } from "../engine/index.ts";
import { AccumulatorCensus } from "./accumulated.ts";
import { CacheCensus } from "./cache-census.ts";
import { type JobNodes, outlineOf } from "./outlines.ts";
import { fitPrinted } from "./printed.ts";
import { QueryEvents } from "./query-events.ts";
import type { QueryLog } from "./query-log.ts";
import { shownSettings, shownText, shownThrown } from "./shown.ts";
import { TaskRows, toTenths } from "./task-rows.ts";

type EventOf<Type> = Extract<EngineEvent, { type: Type }>;

const FLUSH_MS = 250;
const MAX_TASKS_PER_BATCH = 20_000;
const MAX_ERRORS_PER_BATCH = 50;
const MAX_ERROR_LENGTH = 8000;
const MAX_LABEL_LENGTH = 1000;
/** An iterative job skips one more stage at each pass, so naming them all would take quadratic room. */
const MAX_SKIPPED_STAGES = 8;

/** Whatever takes an application's events: a master, or an event log and pages in this process. */
export interface Monitor {
  report(batch: EncodedBatch): void;
  /** Comes after the last batch. */
  close?(exitCode: number): void;
}

/** What has happened since the last batch. */
class Draft {
  readonly events: RecordedEvent[] = [];
  readonly skipped = new Map<JobId, { nodes: JobNodes; stages: EventOf<"stage-skipped">[] }>();
  readonly compiled = new Set<StageId>();
  errors = 0;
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
}

/** Turns an application's events into batches for its pages, its event log and the metrics. */
export class Recorder {
  readonly #application: Recorded;
  readonly #monitors: Monitor[];
  readonly #jobs = new Map<JobId, Map<NodeId, NodeSummary>>();
  readonly #running = new Map<TaskId, EventOf<"task-started">>();
  readonly #caches = new CacheCensus();
  readonly #queries: QueryEvents;
  readonly #accumulators: AccumulatorCensus;
  readonly #rows: TaskRows;
  readonly #unsubscribe: () => void;
  #pending?: { draft: Draft; timer: NodeJS.Timeout };
  #sequence = 0;
  #uncaught?: { thrown: unknown };

  constructor(application: Recorded, monitors: Monitor[]) {
    this.#application = application;
    this.#monitors = monitors;
    const { config, engine, accumulators, secrets, startTimeMs } = application;
    this.#accumulators = new AccumulatorCensus(accumulators, secrets);
    this.#rows = new TaskRows(startTimeMs);
    const settings = shownSettings(config, secrets);
    this.#add({ type: "application-started", master: config.masterUrl, version: VERSION, settings }, startTimeMs);
    this.#queries = new QueryEvents(secrets);
    application.queries.listener = {
      started: query => this.#add(this.#queries.started(query), Date.now()),
      changed: (query, part) => {
        this.#queries.note(query, part);
        this.#flushSoon();
      },
    };
    this.#unsubscribe = engine.subscribe(event => this.#observe(event));
    accumulators.onChanged = accumulator => {
      if (accumulator.name === null) return;
      this.#accumulators.changed(accumulator);
      this.#flushSoon();
    };
    // Before the listeners that print an error and exit.
    process.prependListener("uncaughtExceptionMonitor", this.#noteUncaught);
    // Before the backend's own listener, which says goodbye to the master.
    process.prependListener("exit", this.stop);
  }

  readonly stop = (exitCode: number = Number(process.exitCode ?? 0)): void => {
    process.off("exit", this.stop);
    process.off("uncaughtExceptionMonitor", this.#noteUncaught);
    this.#unsubscribe();
    if (this.#uncaught && exitCode !== 0) {
      const error = shownThrown(this.#uncaught.thrown, MAX_ERROR_LENGTH, this.#application.secrets);
      this.#add({ type: "application-failed", error }, Date.now());
    }
    this.#flush();
    for (const monitor of this.#monitors.splice(0)) monitor.close?.(exitCode);
  };

  rename(node: NodeId, given: string): void {
    const name = this.#label(given);
    for (const nodes of this.#jobs.values()) if (nodes.has(node)) nodes.set(node, { ...nodes.get(node)!, name });
    this.#caches.rename(node, name);
    this.#flushSoon();
  }

  /** It is why the program failed only if that ends in the same turn, since a handler may carry on. */
  readonly #noteUncaught = (thrown: unknown): void => {
    this.#uncaught = { thrown };
    setImmediate(() => (this.#uncaught = undefined)).unref();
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
    for (const change of this.#accumulators.takeChanges()) this.#add(change, timeMs);
    this.#pending = undefined;
    const batch: EventBatch = {
      sessionMs: this.#application.startTimeMs,
      sequence: ++this.#sequence,
      timeMs,
      events: fitPrinted(draft.events, task => this.#running.has(task), this.#application.secrets),
      ...this.#rows.take(),
      running: Array.from(this.#running.values(), ({ task, stage, partition, attempt, executor, timeMs }) => {
        return { task, stage, partition, attempt, executor, startedMs: timeMs };
      }),
    };
    const json = JSON.stringify(batch);
    for (const monitor of this.#monitors) monitor.report({ sequence: batch.sequence, json });
  };

  /** Makes a batch due, and gives its draft. */
  #flushSoon(): Draft {
    this.#pending ??= { draft: new Draft(), timer: setTimeout(this.#flush, FLUSH_MS).unref() };
    return this.#pending.draft;
  }

  #add(body: RecordedBody, timeMs: number): void {
    this.#flushSoon().events.push({ ...body, timeMs: toTenths(timeMs) });
  }

  #observe(event: EngineEvent): void {
    const draft = this.#flushSoon();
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
        this.#accumulators.stageEnded(event.stage);
        return this.#add({ type: event.type, stage: event.stage, status: event.status }, event.timeMs);
      case "block-cached":
      case "block-dropped":
        return this.#caches.observe(event, node => [...this.#jobs.values()].find(nodes => nodes.has(node))?.get(node));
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

  #endTask(draft: Draft, event: EventOf<"task-ended">): void {
    const { stage, task, partition, attempt, executor, timeMs } = event;
    this.#running.delete(task);
    if (event.status === "withdrawn") return;
    this.#rows.add(event);
    if (event.status === "succeeded") {
      const { loops, hotKeys, runMs } = event.metrics;
      if (loops) draft.compiled.add(stage);
      if (event.accumulators.length > 0) this.#accumulators.taskSucceeded(event);
      if (hotKeys && runMs >= LEAST_MS_FOR_HOT_KEYS) {
        const keys = hotKeys.map(({ key, records }) => ({ key: this.#label(key), records }));
        this.#add({ type: "keys-sampled", stage, partition, runMs, keys }, timeMs);
      }
    } else if (event.status !== "killed" && draft.errors++ < MAX_ERRORS_PER_BATCH) {
      const error = this.#shown(event.status === "failed" ? event.error : { name: "Lost", message: event.reason });
      this.#add(
        { type: "task-troubled", stage, task, partition, attempt, executor, status: event.status, error },
        timeMs,
      );
    }
    if (this.#rows.count >= MAX_TASKS_PER_BATCH) this.#flush();
  }
}
