import type { RunningTask, StageId } from "#plan";
import { type ApplicationState, emptyState, type Span } from "../model/state.ts";
import type { ApplicationListing, Source } from "../source.ts";
import type { ApplicationHead, Timing } from "./shapes.ts";

/** One application at the moment of one request. */
export class Subject {
  readonly state: ApplicationState;
  readonly head: ApplicationHead;
  /** Whether what has not ended is still going on. */
  readonly isLive: boolean;
  /** The present, or the last moment that is known of an application that is over. */
  readonly untilMs: number;

  constructor(source: Source, application: ApplicationListing) {
    const nowMs = Date.now();
    this.state = source.stateOf(application.id) ?? emptyState(application.submittedMs);
    this.head = { kind: source.kind, nowMs, application, incomplete: this.state.incomplete };
    this.isLive = application.state === "running" || application.state === "waiting";
    this.untilMs = Math.max(this.state.updatedMs, this.isLive ? nowMs : (application.endedMs ?? 0));
  }

  get running(): RunningTask[] {
    return this.isLive ? this.state.running : [];
  }

  runningIn(stage: StageId): RunningTask[] {
    return this.running.filter(task => task.stage === stage);
  }

  timing({ status, startedMs, endedMs }: Span, isWaiting: boolean): Timing {
    const unended = !this.isLive ? "unfinished" : isWaiting ? "waiting" : "running";
    const durationMs = Math.max(0, (endedMs ?? this.untilMs) - startedMs);
    return { status: status === "running" ? unended : status, startedMs, durationMs };
  }
}
