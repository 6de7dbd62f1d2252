import type { CompilerNote, EngineEvent, ExecutorInfo, NodeId } from "#plan";
import type { Engine } from "../engine/index.ts";
import { addReports, type StackMapper } from "../monitoring/compiler-notes.ts";

/** How many jobs, and how many stages, are remembered after they end. */
const RETAINED = 1000;

export interface JobInfo {
  jobId: number;
  /** The stages that had work to do. One whose output was there already is not among them. */
  stageIds: number[];
  /** A cancelled job has failed. */
  status: "RUNNING" | "SUCCEEDED" | "FAILED";
  group: string | null;
  description: string | null;
}

export interface StageInfo {
  stageId: number;
  /** A stage that runs again gets a new id, so this is always 0. */
  currentAttemptId: number;
  name: string;
  numTasks: number;
  numActiveTasks: number;
  numCompletedTasks: number;
  numFailedTasks: number;
  /** What was compiled, once a task has met enough records for the compiler to try. */
  compilerNotes?: CompilerNote[];
}

/** Entries that are kept while they are active, and for a while after. */
class Ledger<Entry> {
  readonly entries = new Map<number, Entry>();
  readonly active = new Set<number>();
  readonly #ended: number[] = [];

  start(id: number, entry: Entry): void {
    this.entries.set(id, entry);
    this.active.add(id);
  }

  end(id: number): void {
    if (this.active.delete(id) && this.#ended.push(id) > RETAINED) this.entries.delete(this.#ended.shift()!);
  }
}

/**
 * The progress of the running jobs and stages, and of the last thousand of each.
 * @example const tracker = sc.statusTracker(); tracker.getActiveStageIds().map(id => tracker.getStageInfo(id))
 */
export class StatusTracker {
  readonly #engine: Engine;
  readonly #mapStack: StackMapper;
  readonly #jobs = new Ledger<JobInfo>();
  readonly #stages = new Ledger<StageInfo>();
  readonly #nodeNames = new Map<number, (node: number) => string>();

  /** @internal */
  constructor(engine: Engine, mapStack: StackMapper) {
    this.#engine = engine;
    this.#mapStack = mapStack;
    engine.subscribe(event => this.#observe(event));
  }

  /**
   * The jobs of a group, or those of no group, oldest first.
   * @example tracker.getJobIdsForGroup("nightly")
   */
  getJobIdsForGroup(group: string | null = null): number[] {
    return [...this.#jobs.entries.values()].filter(job => job.group === group).map(job => job.jobId);
  }

  /**
   * The jobs that are running.
   * @example tracker.getActiveJobIds().length
   */
  getActiveJobIds(): number[] {
    return [...this.#jobs.active];
  }

  /** `getActiveJobIds`, as PySpark spells it. */
  getActiveJobsIds(): number[] {
    return this.getActiveJobIds();
  }

  /**
   * The stages that are running, or waiting for their parents.
   * @example tracker.getActiveStageIds()
   */
  getActiveStageIds(): number[] {
    return [...this.#stages.active];
  }

  /**
   * A job as it is now, or null if it is not known.
   * @example tracker.getJobInfo(0)?.status // "SUCCEEDED"
   */
  getJobInfo(jobId: number): JobInfo | null {
    return structuredClone(this.#jobs.entries.get(jobId) ?? null);
  }

  /**
   * A stage as it is now, or null if it is not known.
   * @example tracker.getStageInfo(0)?.numCompletedTasks
   */
  getStageInfo(stageId: number): StageInfo | null {
    return structuredClone(this.#stages.entries.get(stageId) ?? null);
  }

  /**
   * The executors that the application can use now.
   * @example tracker.getExecutorInfos().map(executor => executor.cores)
   */
  getExecutorInfos(): ExecutorInfo[] {
    return this.#engine.executors.map(executor => ({ ...executor }));
  }

  /** @internal For each node, the note of the last stage that has one. */
  latestCompilerNotes(): Map<NodeId, CompilerNote> {
    const notes = [...this.#stages.entries.values()].flatMap(stage => stage.compilerNotes ?? []);
    return new Map(notes.map(note => [note.node, note]));
  }

  #observe(event: EngineEvent): void {
    switch (event.type) {
      case "job-started": {
        const { job: jobId, group = null, description = null, nodes } = event;
        this.#jobs.start(jobId, { jobId, stageIds: [], status: "RUNNING", group, description });
        this.#nodeNames.set(jobId, id => {
          const { label, callSite } = id === event.root ? event : (nodes.findLast(node => node.id === id) ?? event);
          return callSite ? `${label} at ${callSite}` : label;
        });
        return;
      }
      case "job-ended": {
        const job = this.#jobs.entries.get(event.job);
        if (job) job.status = event.status === "succeeded" ? "SUCCEEDED" : "FAILED";
        this.#nodeNames.delete(event.job);
        return this.#jobs.end(event.job);
      }
      case "stage-submitted":
        this.#jobs.entries.get(event.job)?.stageIds.push(event.stage);
        return this.#stages.start(event.stage, {
          stageId: event.stage,
          currentAttemptId: 0,
          name: this.#nodeNames.get(event.job)?.(event.shuffle ?? event.root) ?? "",
          numTasks: event.tasks,
          numActiveTasks: 0,
          numCompletedTasks: 0,
          numFailedTasks: 0,
        });
      case "stage-shared":
        return void this.#jobs.entries.get(event.job)?.stageIds.push(event.stage);
      case "stage-ended":
        return this.#stages.end(event.stage);
      case "stage-grew":
      case "task-started":
      case "task-ended":
        return this.#count(event);
    }
  }

  #count(event: Extract<EngineEvent, { type: "stage-grew" | "task-started" | "task-ended" }>): void {
    const stage = this.#stages.entries.get(event.stage);
    if (!stage) return;
    if (event.type === "stage-grew" && event.again) stage.numCompletedTasks -= event.tasks;
    else if (event.type === "stage-grew") stage.numTasks += event.tasks;
    else if (event.type === "task-started") stage.numActiveTasks++;
    else {
      stage.numActiveTasks--;
      if (event.status === "succeeded") stage.numCompletedTasks++;
      if (event.status === "failed") stage.numFailedTasks++;
      if (event.status === "succeeded" && event.metrics.loops)
        addReports((stage.compilerNotes ??= []), event.metrics.loops, this.#mapStack);
    }
  }
}
