import type { AccumulatorUpdate, ExecutorId, NodeId } from "#plan";
import type { Settings } from "#settings";
import { stopWaitingForSlowRivals } from "./cache-races.ts";
import { addExecutor, drainExecutor, evict, loseExecutor, setShare } from "./executors.ts";
import { readmitExecutors } from "./health.ts";
import { settle } from "./inputs.ts";
import type { ActionId, Command, Input } from "./interface.ts";
import { createJob, endJob, explainStarvation, finishIfDone, handOver, reportSkippedStages } from "./jobs.ts";
import { handleOutcome } from "./outcomes.ts";
import { dispatch, recallStuckAttempts } from "./placement.ts";
import { copyEnded, isHandingOver } from "./replication.ts";
import { resultLost, resultRead } from "./results.ts";
import { findStragglers } from "./speculation.ts";
import { State } from "./state.ts";
import { sweepShuffles, uncache } from "./storage.ts";

const SHORT_TICK_MS = 25;
const LONG_TICK_MS = 100;

/**
 * Decides what runs where, and what to do when something fails. It has no clock, timer or socket: give it facts with
 * `handle`, and then carry out the commands that `flush` returns, in order.
 */
export class Scheduler {
  protected readonly state: State;

  constructor(settings: Settings) {
    this.state = new State(settings);
  }

  /** Whether to give out `event` commands. */
  set observed(observed: boolean) {
    const { state } = this;
    state.report = observed
      ? event => state.commands.push({ type: "event", event: Object.assign(event, { timeMs: state.nowMs }) })
      : undefined;
  }

  /** How soon it wants a `tick`, if it does. */
  get tickInMs(): number | undefined {
    const { jobs, queuedAttempts, turns, idle } = this.state;
    if (jobs.size === 0) return undefined;
    return queuedAttempts > 0 || (turns.size > 0 && idle.size > 0) ? SHORT_TICK_MS : LONG_TICK_MS;
  }

  isCached(node: NodeId): boolean {
    return this.state.caches.get(node)?.missing === 0;
  }

  isHandingOver(id: ExecutorId): boolean {
    const executor = this.state.executors.get(id);
    return executor !== undefined && isHandingOver(executor);
  }

  /** Cancels the action's jobs, forgets it, and returns what it added to accumulators. */
  endAction(id: ActionId, nowMs: number): AccumulatorUpdate[] {
    const { state } = this;
    const action = state.actions.get(id);
    if (!action) return [];
    state.nowMs = nowMs;
    for (const job of action.jobs) endJob(state, job, { kind: "cancelled" });
    state.actions.delete(id);
    return action.ledger.inOrder();
  }

  handle(input: Input, nowMs: number): void {
    const { state } = this;
    state.nowMs = nowMs;
    switch (input.type) {
      case "job-submitted": {
        readmitExecutors(state);
        const job = createJob(state, input.job);
        settle(state);
        reportSkippedStages(state, job);
        return finishIfDone(state, job);
      }
      case "job-cancelled":
      case "stream-begun": {
        const job = state.jobs.get(input.job);
        if (!job) return;
        return input.type === "stream-begun" ? handOver(job) : endJob(state, job, { kind: "cancelled" });
      }
      case "result-read":
        return resultRead(state, input);
      case "result-lost":
        return resultLost(state, input, input.message);
      case "uncached":
        return uncache(state, input.node);
      case "shuffle-forgotten":
        state.forgotten.add(input.node);
        return sweepShuffles(state);
      case "executor-joined":
        return addExecutor(state, input.executor);
      case "tick":
        readmitExecutors(state);
        recallStuckAttempts(state);
        stopWaitingForSlowRivals(state);
        for (const job of state.jobs.values()) explainStarvation(state, job);
        if (state.settings["spark.speculation"]) for (const stage of state.stages) findStragglers(state, stage);
        return;
      default:
        return this.#handleFromExecutor(input);
    }
  }

  /** Places what can be placed, and returns every command since the last call. */
  flush(nowMs: number): Command[] {
    const { state } = this;
    state.nowMs = nowMs;
    dispatch(state);
    const { commands } = state;
    state.commands = [];
    return commands;
  }

  #handleFromExecutor(input: Extract<Input, { executor: string }>): void {
    const { state } = this;
    const executor = state.executors.get(input.executor);
    if (!executor) return;
    switch (input.type) {
      case "outcome": {
        const attempt = state.attempts.get(input.task);
        if (attempt?.executor === executor) handleOutcome(state, attempt, input.outcome);
        return;
      }
      case "executor-draining":
        return drainExecutor(state, executor);
      case "executor-lost":
        return loseExecutor(state, executor, input.reason);
      case "share":
        return setShare(state, executor, input.cores);
      case "replicated":
        return copyEnded(state, executor, input.block, true);
      case "evicted":
        for (const block of input.blocks) evict(state, executor, block);
        return;
    }
  }
}
