// Which work goes to which executor. Free slots are filled first, with jobs taking turns. Then tasks that are known to be
// short are queued behind the busy slots, and recalled if they wait there too long. For a free slot, a retry comes first,
// then work whose input is cached there, then other work, and last a speculative copy.
import type { Task } from "#plan";
import { addAttempt, recall } from "./attempts.ts";
import { followerOf, runsTogether } from "./brief-stages.ts";
import { yieldToRival } from "./cache-races.ts";
import { retryFit, stageAvoids } from "./health.ts";
import { claimInputs, type Inputs, settle } from "./inputs.ts";
import type { Executor, Job, Leaders, Stage, State, Work } from "./state.ts";
import { shareTable } from "./storage.ts";

/** How long a partition waits for an executor that has it cached, while another is idle. */
const LOCALITY_WAIT_MS = 200;
/** Each slot is sent about this much work ahead, so that tiny tasks do not each cost a round trip. */
const QUEUE_MS = 20;
const MAX_QUEUE_DEPTH = 256;
/** A task that has been queued for this long is behind something slow, and is taken back. */
const RECALL_MS = 60;
/** The same for a task that was queued although other executors were idle. */
const BRIEF_RECALL_MS = 10;
/** How many jobs, or retries, are compared for one slot. It keeps the cost of a choice constant. */
const CANDIDATES = 8;

function hasWork({ ready, retries, stragglers, attempts, pipeline }: Stage): boolean {
  return ready.size + retries.size + stragglers.size > 0 && attempts.size < pipeline.maxTasks;
}

/** The next few jobs in the round that have work: first those with the fewest running tasks, then the longest unserved. */
function jobsInTurn(state: State): Job[] {
  const jobs: Job[] = [];
  while (jobs.length < Math.min(CANDIDATES, state.turns.size)) {
    const { value: job } = state.round.next();
    if (!job) state.round = state.turns.values();
    else {
      for (const stage of job.runnable) {
        if (hasWork(stage)) break;
        job.runnable.delete(stage);
      }
      if (job.runnable.size === 0) state.turns.delete(job);
      else jobs.push(job);
    }
  }
  return jobs.length > 1 ? jobs.sort((a, b) => a.running - b.running || a.lastTask - b.lastTask) : jobs;
}

function takeRetry(state: State, stage: Stage, executor: Executor, fit: "good" | "fallback"): Work | undefined {
  let looked = 0;
  for (const work of stage.retries) {
    if (looked++ === CANDIDATES) break;
    if (retryFit(state, stage, work, executor) !== fit) continue;
    stage.retries.delete(work);
    return work;
  }
  return undefined;
}

function takeStraggler(state: State, stage: Stage, executor: Executor): Work | undefined {
  for (const work of stage.stragglers) {
    if (work.attempts[0].executor === executor && state.usable.length > 1) continue;
    stage.stragglers.delete(work);
    work.attempts[0].copied = true;
    return work;
  }
  return undefined;
}

function takeForSlot(state: State, stage: Stage, executor: Executor): Work | undefined {
  return (
    takeRetry(state, stage, executor, "good") ??
    stage.ready.take(executor, state.nowMs - stage.ready.sinceMs >= LOCALITY_WAIT_MS) ??
    takeRetry(state, stage, executor, "fallback") ??
    takeStraggler(state, stage, executor)
  );
}

/** How many of the stage's tasks may wait behind each slot. A stage that has not been timed yet risks one. */
function queueDepth({ meanMs, pipeline }: Stage): number {
  // A queued task would use up the limit without running.
  if (Number.isFinite(pipeline.maxTasks)) return 0;
  return meanMs === undefined ? 1 : Math.min(MAX_QUEUE_DEPTH, Math.floor(QUEUE_MS / meanMs));
}

function takeForQueue(state: State, stage: Stage, executor: Executor): Work | undefined {
  if (executor.queued.size >= executor.slots * queueDepth(stage) || stage.strikes.has(executor)) return undefined;
  return takeRetry(state, stage, executor, "good") ?? stage.ready.take(executor, false);
}

function launch(state: State, stage: Stage, work: Work, executor: Executor, inputs: Inputs, leaders?: Leaders): void {
  if (!stage.sentTo.has(executor)) {
    stage.sentTo.add(executor);
    state.commands.push({ type: "send-stage", executor: executor.id, stage: stage.spec });
  }
  const shuffles: Task["shuffles"] = [];
  const follows: Task["follows"] = leaders && { node: leaders.shuffle.node, partitions: [], tasks: leaders.tasks };
  for (const { shuffle, partition } of inputs.shuffles) {
    shuffle.consumed = true;
    if (shuffle === leaders?.shuffle) follows!.partitions.push(partition);
    else shuffles.push({ node: shuffle.node, partition, version: shareTable(state, shuffle, executor) });
  }
  const cached = inputs.cached.map(({ of, partition, holders, block }) => {
    const holder = holders.includes(executor) ? executor : (holders.find(({ usable }) => usable) ?? holders[0]);
    return { node: of.node, partition, location: { executor: holder.id, block: block! } };
  });
  const id = state.nextTask++;
  const number = work.launches++;
  stage.job.lastTask = id;
  addAttempt(state, {
    id,
    stage,
    job: stage.job,
    work,
    number,
    executor,
    speculative: work.attempts.length > 0,
    cached,
    shuffles: follows ? inputs.shuffles.map(({ shuffle, partition }) => ({ node: shuffle.node, partition })) : shuffles,
    leaders,
    toCache: inputs.toCache,
    losses: state.losses,
    sinceMs: state.nowMs,
    recalled: false,
    copied: false,
  });
  const task = {
    id,
    stage: stage.spec.id,
    partition: work.partition,
    attempt: number,
    cached,
    shuffles,
    ...(follows && { follows }),
  };
  state.commands.push({ type: "launch", executor: executor.id, stage: stage.spec, task, sources: inputs.sources });
}

/** Gives the job a turn on the executor, and says whether it took any work out of line. */
function serve(state: State, job: Job, executor: Executor, take: typeof takeForSlot): boolean {
  for (const stage of job.runnable) {
    if (!hasWork(stage) || stageAvoids(state, stage, executor)) continue;
    const work = take(state, stage, executor);
    if (!work) continue;
    // The inputs were there when the work became ready, but may have been lost since.
    const inputs = claimInputs(state, stage, work);
    if (inputs && !yieldToRival(state, stage, work, inputs.toCache)) launch(state, stage, work, executor, inputs);
    return true;
  }
  return false;
}

/** Sends the brief stages that come next in line after their first, which saves a round trip for each. */
function launchFollowers(state: State, first: Stage, executor: Executor): void {
  for (let next = followerOf(first); next; next = followerOf(next.stage)) {
    const { stage, parked, leaders } = next;
    for (const work of parked.splice(0)) {
      const inputs = stage.live && claimInputs(state, stage, work, leaders.shuffle);
      if (inputs) launch(state, stage, work, executor, inputs, leaders);
    }
  }
}

/** Launches all the tasks of a brief stage on one idle executor, and says whether the job had such a stage. */
function serveTogether(state: State, job: Job, other: Executor): boolean {
  for (const stage of job.runnable) {
    if (!runsTogether(stage) || stage.ready.size === 0) continue;
    const { briefExecutor } = state;
    const executor = briefExecutor && state.idle.has(briefExecutor) ? briefExecutor : other;
    state.briefExecutor = executor;
    for (let work: Work | undefined; (work = stage.live ? stage.ready.take(executor, true) : undefined); ) {
      const inputs = claimInputs(state, stage, work);
      if (inputs) launch(state, stage, work, executor, inputs);
    }
    launchFollowers(state, stage, executor);
    return true;
  }
  return false;
}

/** An executor that takes a task goes to the back of the set and so comes round again, which spreads the tasks. */
function fillSlots(state: State): void {
  for (const executor of state.idle) {
    const jobs = jobsInTurn(state);
    if (jobs.length === 0) return;
    const served = jobs.some(job => serveTogether(state, job, executor) || serve(state, job, executor, takeForSlot));
    if (served && state.idle.delete(executor)) state.idle.add(executor);
  }
}

/** Only the job whose turn it is may queue: a queue that never empties would keep every other job from the slot. */
function fillQueues(state: State): void {
  for (const executor of state.touched) {
    state.touched.delete(executor);
    if (state.idle.has(executor)) continue;
    const [job] = jobsInTurn(state);
    if (job && serve(state, job, executor, takeForQueue)) state.touched.add(executor);
  }
}

/** Launches all that can be launched. */
export function dispatch(state: State): void {
  do {
    settle(state);
    fillSlots(state);
    fillQueues(state);
  } while (state.unsettled.size > 0);
}

export function recallStuckAttempts(state: State): void {
  for (const { spec, attempts } of state.stages) {
    if (!spec.brief) continue;
    // One that has a slot of its own would keep it for as long as its leaders take.
    for (const attempt of attempts)
      if (attempt.leaders?.shuffle.missing && state.nowMs - attempt.sinceMs >= BRIEF_RECALL_MS) recall(state, attempt);
  }
  if (state.queuedAttempts === 0) return;
  for (const { queued } of state.executors.values()) {
    for (const attempt of queued) {
      const waitedMs = state.nowMs - attempt.sinceMs;
      if (waitedMs < BRIEF_RECALL_MS) break;
      if (attempt.recalled || (waitedMs < RECALL_MS && !attempt.stage.spec.brief)) continue;
      // Or else it would be queued again at once.
      attempt.stage.meanMs = Math.max(attempt.stage.meanMs ?? 0, RECALL_MS);
      recall(state, attempt);
    }
  }
}
