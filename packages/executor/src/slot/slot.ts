// Tiny tasks go to a slot in a batch, with a deadline after which none of them may start. The slot reports each outcome in
// order, so the first task with none is the one that is running, and the one that is charged if the process dies. Past the
// deadline the rest are taken back, so that one slow task does not hold them up.
import { monotonicMs } from "#base";
import type { BlobId, ConsoleText, ErrorReport, LocalTask, StageId, StagePlan, TaskId, TaskOutcome } from "#plan";
import { describeSlotEnd, failed } from "../failures.ts";
import type { Attempt } from "../task-queue.ts";
import type { FromSlot, SlotSetup, ToSlot } from "./channel.ts";
import { splitAtTaskMarks } from "./console-lines.ts";
import type { SlotEnd, SlotProcess } from "./process.ts";

/** This long after twice its expected time, the tasks of a batch that wait behind a slow one are taken back. */
const LEASE_SLACK_MS = 3;
/** How long news that can wait does so for a task to travel with. */
const NEWS_DELAY_MS = 100;
const DISPOSE_GRACE_MS = 5000;

export interface SlotOwner {
  finished(attempt: Attempt, outcome: TaskOutcome): void;
  /** These never started. */
  returned(attempts: Attempt[]): void;
  called(slot: Slot, call: Extract<FromSlot, { type: "call" }>): void;
  printed(output: ConsoleText): boolean;
  /** Called after any of the above but `printed`, once the slot's state is settled. */
  changed(): void;
  /** `interrupted` is the task that was running. */
  ended(slot: Slot, end: SlotEnd, interrupted: Attempt | undefined): void;
}

/** A slot process that belongs to one application, and the tasks that it has been given. */
export class Slot {
  readonly process: SlotProcess;
  readonly scratchDir: string;
  /** On the `monotonicMs` clock. */
  lastUsed = monotonicMs();
  readonly #owner: SlotOwner;
  readonly #killGraceMs: number;
  readonly #stages = new Map<StageId, StagePlan>();
  /** See `SetUpPlan.marks`. */
  readonly #marks = new Set<string>();
  /** The first is running. */
  #batch: Attempt[] = [];
  /** The task that each stream last named. Its output can be read before the outcomes of those ahead of it. */
  readonly #printing: Partial<Record<ConsoleText["stream"], TaskId>> = {};
  #startBy = 0;
  #news: ToSlot[] = [];
  #newsTimer: NodeJS.Timeout | undefined;
  #leaseTimer: NodeJS.Timeout | undefined;
  #killTimer: NodeJS.Timeout | undefined;
  #closeTimer: NodeJS.Timeout | undefined;
  #used = false;
  #closing = false;
  #finishedAny = false;
  #fatal: { error: ErrorReport; inTask: boolean } | undefined;

  constructor(process: SlotProcess, setup: SlotSetup, owner: SlotOwner) {
    this.process = process;
    this.scratchDir = setup.scratchDir;
    this.#owner = owner;
    this.#killGraceMs = setup.settings["hibana.task.killGrace"];
    process.listener = {
      received: messages => this.#receive(messages),
      printed: (stream, text) => this.#print(stream, text),
      ended: end => this.#ended(end),
    };
    process.send([{ type: "open", setup }]);
  }

  get busy(): boolean {
    return this.#batch.length > 0;
  }

  /** By then it has made its scratch folder. */
  get hasFinishedTask(): boolean {
    return this.#finishedAny;
  }

  get idle(): boolean {
    return !this.busy && !this.#closing && this.process.usable;
  }

  /** Whether its earlier tasks may have set a package up in a way that those of this stage would not. */
  hasOtherSetUpThan({ setUp }: StagePlan): boolean {
    return this.#marks.size > 0 && [...this.#marks].some(mark => !setUp?.marks.some(({ name }) => name === mark));
  }

  /** The tasks are all of one stage. */
  run(batch: Attempt[]): void {
    const { plan, taskMs } = batch[0].stage;
    if (this.#stages.get(plan.id) !== plan) {
      this.#stages.set(plan.id, plan);
      this.#news.push({ type: "stage", stage: plan });
    }
    for (const { name } of plan.setUp?.marks ?? []) this.#marks.add(name);
    this.#batch = batch;
    this.#used = true;
    const startBy = monotonicMs() + 2 * taskMs * batch.length + LEASE_SLACK_MS;
    this.#startBy = startBy;
    this.#send({ type: "run", tasks: batch.map(localTask), startBy });
    if (batch.length > 1) this.#takeBackAfter(startBy, batch);
  }

  /** Aborts the task if it is here, and kills the process if it has not stopped within the grace. */
  abort(attempt: Attempt): void {
    if (!this.#batch.includes(attempt)) return;
    this.#send({ type: "abort", task: attempt.task.id });
    this.#enforceKill();
  }

  reply(message: Extract<ToSlot, { type: "reply" }>): void {
    this.#send(message);
  }

  dropStage(stage: StageId): void {
    if (this.#stages.delete(stage)) this.#sendSoon({ type: "drop-stage", stage });
  }

  dropBlob(blob: BlobId): void {
    this.#sendSoon({ type: "drop-blobs", blobs: [blob] });
  }

  /** Ends the process, once it has had a chance to dispose of the application's resources. */
  close(): void {
    if (this.#closing) return;
    this.#closing = true;
    if (!this.#used) {
      this.process.kill();
      return;
    }
    this.#send({ type: "close" });
    this.#closeTimer = setTimeout(() => this.process.kill(), DISPOSE_GRACE_MS + (this.busy ? this.#killGraceMs : 0));
  }

  #send(message?: ToSlot): void {
    if (message) this.#news.push(message);
    if (this.#news.length) this.process.send(this.#news.splice(0));
  }

  #sendSoon(message: ToSlot): void {
    this.#news.push(message);
    this.#newsTimer ??= setTimeout(() => {
      this.#newsTimer = undefined;
      this.#send();
    }, NEWS_DELAY_MS).unref();
  }

  /**
   * A slot sends each outcome before it looks at the clock for the next task. So once the time is up and its messages
   * are read, only the first task with no outcome can have started, and the rest are safe to run elsewhere.
   */
  #takeBackAfter(startBy: number, batch: Attempt[]): void {
    const check = (): void => {
      if (monotonicMs() <= startBy) {
        this.#takeBackAfter(startBy, batch);
        return;
      }
      this.process.whenCaughtUp(() => {
        if (this.#batch !== batch || batch.length < 2) return;
        this.#owner.returned(batch.splice(1));
        this.#owner.changed();
      });
    };
    this.#leaseTimer = setTimeout(check, Math.max(0, startBy - monotonicMs()) + 1).unref();
  }

  #print(stream: ConsoleText["stream"], marked: string): boolean {
    let hasRoom = true;
    for (const [index, text] of splitAtTaskMarks(marked).entries()) {
      if (index % 2 === 1) this.#printing[stream] = Number(text);
      else if (text) {
        const task = (this.#batch.find(({ task }) => task.id === this.#printing[stream]) ?? this.#batch.at(0))?.task;
        hasRoom = this.#owner.printed({ stream, text, task: task?.id, stage: task?.stage, partition: task?.partition });
      }
    }
    return hasRoom;
  }

  #enforceKill(): void {
    if (this.#batch[0]?.unwanted === "killed")
      this.#killTimer ??= setTimeout(() => this.process.kill(), this.#killGraceMs).unref();
  }

  #receive(messages: FromSlot[]): void {
    for (const message of messages) {
      switch (message.type) {
        case "outcome":
          this.#finishedAny = true;
          // It may have loaded damaged code.
          if (message.outcome.status === "failed" && message.outcome.damaged) this.close();
          if (this.#batch.length === 1) this.process.flushOutput();
          this.#owner.finished(this.#batch.shift()!, message.outcome);
          this.#moveOn();
          break;
        case "too-late":
          // It may be about tasks that were taken back already, and have been given to this slot again.
          if (message.startBy !== this.#startBy) break;
          this.#owner.returned(this.#batch.splice(0));
          this.#moveOn();
          break;
        case "call":
          this.#owner.called(this, message);
          break;
        case "fatal":
          this.#fatal = message;
          this.#closing = true;
          this.process.kill();
          break;
      }
    }
    this.#owner.changed();
  }

  #moveOn(): void {
    clearTimeout(this.#killTimer);
    this.#killTimer = undefined;
    this.#enforceKill();
    if (this.busy) return;
    clearTimeout(this.#leaseTimer);
    this.lastUsed = monotonicMs();
  }

  #ended(end: SlotEnd): void {
    for (const timer of [this.#newsTimer, this.#leaseTimer, this.#killTimer, this.#closeTimer]) clearTimeout(timer);
    this.#closing = true;
    // A new slot that cannot reach its first task is charged to that task, or it would be replaced for ever.
    const diedBetweenTasks = this.#finishedAny && this.#fatal?.inTask === false;
    const interrupted = diedBetweenTasks ? undefined : this.#batch.shift();
    if (interrupted)
      this.#owner.finished(interrupted, failed(this.#fatal?.error ?? describeSlotEnd(end, this.process.shape)));
    this.#owner.returned(this.#batch.splice(0));
    this.#owner.ended(this, end, interrupted);
    this.#owner.changed();
  }
}

function localTask({ task: { id, stage, partition, attempt, splits }, inputs: { inputs } }: Attempt): LocalTask {
  return { id, stage, partition, attempt, splits, inputs };
}
