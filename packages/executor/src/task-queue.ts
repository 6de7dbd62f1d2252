import type { BlobId, StagePlan, Task, TaskFailure } from "#plan";
import { failedToPrepare } from "./failures.ts";
import type { BlobStore } from "./storage/blob-store.ts";
import type { TaskInputs } from "./transfer/task-inputs.ts";

/** A batch should take about this long: enough to hide the trip to the slot, and too little to be unfair. */
const BATCH_MS = 4;
const MAX_BATCH_TASKS = 64;
/** Less work than this is done sooner by one slot than by waking a second, which must also load the stage. */
export const WORTH_SHARING_MS = 1;
/** The first guess for the tasks of a brief stage, by which they all make one batch. */
export const BRIEF_TASK_MS = 0.05;

export interface OpenStage {
  plan: StagePlan;
  /** Every blob that each of its tasks needs. */
  blobs: BlobId[];
  /** A running mean of its tasks' times. Until one has succeeded, a guess from the application's earlier tasks. */
  taskMs: number;
  /** How many of its tasks have been launched here, and have no outcome yet. */
  unfinished: number;
}

/** A task from its launch to its outcome. */
export interface Attempt {
  task: Task;
  stage: OpenStage;
  blobs: BlobId[];
  inputs: TaskInputs;
  /** How often the application's folders had been made again when it was launched. */
  remakes: number;
  state: "new" | "gathering" | "ready" | "in-slot" | "done";
  /** Set when the driver takes back a task that a slot already has. */
  unwanted?: "recalled" | "killed";
}

export interface QueueListener {
  becameReady(): void;
  failed(attempt: Attempt, failure: TaskFailure): void;
}

/** One application's waiting tasks, in order. It gathers the inputs of the first few while others compute. */
export class TaskQueue {
  #attempts: Attempt[] = [];
  readonly #blobs: BlobStore;
  readonly #lookAhead: number;
  readonly #listener: QueueListener;

  constructor(blobs: BlobStore, lookAhead: number, listener: QueueListener) {
    this.#blobs = blobs;
    this.#lookAhead = lookAhead;
    this.#listener = listener;
  }

  get length(): number {
    return this.#attempts.length;
  }

  add(attempt: Attempt): void {
    this.#attempts.push(attempt);
  }

  /** For tasks that a slot did not start. */
  putBack(attempts: Attempt[]): void {
    for (const attempt of attempts) attempt.state = "ready";
    this.#attempts.unshift(...attempts);
  }

  remove(attempt: Attempt): void {
    const index = this.#attempts.indexOf(attempt);
    if (index >= 0) this.#attempts.splice(index, 1);
  }

  removeAll(): Attempt[] {
    return this.#attempts.splice(0);
  }

  /** Starts gathering for the first tasks, and tells whether one of them can run. */
  prepare(): boolean {
    let ready = false;
    for (let i = 0; i < this.#lookAhead && i < this.length; i++) ready = this.#isReady(this.#attempts[i]) || ready;
    return ready;
  }

  /** The first task that is ready and, if its stage's tasks are tiny, some that follow, leaving enough for the other slots. */
  takeBatch(slots: number): Attempt[] {
    const attempts = this.#attempts;
    const start = attempts.findIndex(attempt => attempt.state === "ready");
    const { stage } = attempts[start];
    const sharers = attempts.length * stage.taskMs < WORTH_SHARING_MS ? 1 : slots;
    const most = Math.min(MAX_BATCH_TASKS, BATCH_MS / stage.taskMs, attempts.length / sharers);
    let count = 1;
    while (count + 1 <= most && attempts[start + count]?.stage === stage && this.#isReady(attempts[start + count]))
      count++;
    const batch = attempts.splice(start, count);
    for (const attempt of batch) attempt.state = "in-slot";
    return batch;
  }

  #isReady(attempt: Attempt): boolean {
    if (attempt.state === "new") this.#gather(attempt);
    return attempt.state === "ready";
  }

  #gather(attempt: Attempt): void {
    const arrivals: Promise<TaskFailure | undefined>[] = [];
    try {
      for (const blob of attempt.blobs) if (!this.#blobs.has(blob)) arrivals.push(this.#blobs.request(blob));
      if (!attempt.inputs.locate()) arrivals.push(attempt.inputs.fetch());
    } catch (error) {
      arrivals.push(Promise.resolve(failedToPrepare(error)));
    }
    let awaited = arrivals.length;
    attempt.state = awaited ? "gathering" : "ready";
    for (const arrival of arrivals) {
      void arrival.then(failure => {
        if (attempt.state !== "gathering") return;
        if (failure) this.#listener.failed(attempt, failure);
        else if (--awaited === 0) {
          attempt.state = "ready";
          this.#listener.becameReady();
        }
      });
    }
  }
}
