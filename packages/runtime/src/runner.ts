import { HibanaError, monotonicMs } from "#base";
import { BROADCAST_CURE } from "#closures";
import type { BlobId, LocalTask, StageId, StagePlan, TaskFailure, TaskOutcome } from "#plan";
import { encodeThrown, reportError } from "./report-error.ts";
import { AddedFiles } from "./shared/added-files.ts";
import { Preparation } from "./shared/preparation.ts";
import { Shipments } from "./shared/shipments.ts";
import { current } from "./shared/task-context.ts";
import { runSink, type SinkOutput } from "./sinks.ts";
import type { SlotSetup } from "./slot-setup.ts";
import { Stage } from "./stage.ts";
import { damagedFiles } from "./store/blobs.ts";
import { RunningTask } from "./task.ts";

/** What V8 says when strict code changes a frozen object. */
const FROZEN = /^Cannot (assign to read only|delete) property|object is not extensible$/;

function failureOf(task: RunningTask, thrown: unknown, hasBroadcasts: boolean): TaskFailure {
  if (task.signal.aborted) return { status: "withdrawn" };
  if (task.lostInput) return task.lostInput;
  const error = { ...reportError(thrown), thrown: encodeThrown(thrown, task.classes) };
  if (hasBroadcasts && FROZEN.test(error.message)) error.message += `. Is it part of a broadcast? ${BROADCAST_CURE}`;
  return { status: "failed", error, retryable: !(thrown instanceof HibanaError) };
}

/** Runs the tasks of one application in one slot, one at a time. */
export class TaskRunner {
  readonly #slot: SlotSetup;
  readonly #shipments: Shipments;
  readonly #setUp: Preparation;
  #lastEndedMs: number | undefined;
  readonly #addedFiles: AddedFiles;
  readonly #stages = new Map<StageId, Stage>();

  constructor(slot: SlotSetup) {
    this.#slot = slot;
    this.#addedFiles = new AddedFiles(slot);
    this.#shipments = new Shipments(slot);
    this.#setUp = new Preparation(this.#shipments);
  }

  addStage(plan: StagePlan): void {
    this.#stages.set(plan.id, new Stage(plan, this.#addedFiles));
  }

  dropStage(id: StageId): void {
    this.#stages.delete(id);
  }

  dropBlobs(blobs: BlobId[]): void {
    for (const blob of blobs) this.#shipments.drop(blob);
  }

  /** Never rejects. A task that does not succeed leaves no file. */
  async run(spec: LocalTask, signal: AbortSignal): Promise<TaskOutcome> {
    const startedMs = monotonicMs();
    const task = new RunningTask(this.#slot, this.#shipments, this.#setUp, this.#stages.get(spec.stage)!, spec, signal);
    current.task = task;
    try {
      const output = await this.#compute(task);
      this.#checkPackages(task, false);
      if (task.lostInput || task.upstreamError || signal.aborted) throw task.upstreamError?.thrown;
      task.metrics.records = task.queryRows ?? task.metrics.records;
      task.metrics.endedMs = monotonicMs();
      task.metrics.runMs = task.metrics.endedMs - startedMs;
      if (this.#lastEndedMs !== undefined) task.metrics.idleMs = startedMs - this.#lastEndedMs;
      const accumulators = task.accumulators.updates(task.classes);
      return { status: "succeeded", ...output, cached: task.cached, accumulators, metrics: task.metrics };
    } catch (thrown) {
      task.removeBlocks();
      this.#checkPackages(task, true);
      return failureOf(task, thrown, this.#shipments.hasReadOnlyBroadcasts);
    } finally {
      current.task = undefined;
      this.#lastEndedMs = task.metrics.endedMs ?? monotonicMs();
    }
  }

  #checkPackages(task: RunningTask, hasFailed: boolean): void {
    const changed = this.#shipments.changedPackage(hasFailed);
    if (changed) task.lostInput = damagedFiles(`The files of the package ${changed} have changed.`);
  }

  async #compute(task: RunningTask): Promise<SinkOutput> {
    const { plan, blobs } = task.stage;
    try {
      this.#shipments.carry(plan.carried);
      this.#addedFiles.beginTask(plan.files);
      await this.#setUp.prepare(plan.setUp, blobs);
      await task.classState.enter(plan.classes);
      return await runSink(task);
    } finally {
      await task.close();
    }
  }

  dispose(): Promise<void> {
    return this.#shipments.resources.dispose();
  }
}
