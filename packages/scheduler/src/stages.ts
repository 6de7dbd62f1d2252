import type { Ending, NodeId } from "#plan";
import { killAttempts } from "./attempts.ts";
import { judgeStage } from "./brief-stages.ts";
import { type Graph, Pipeline, shuffledParent } from "./pipeline.ts";
import { ReadyQueue } from "./ready-queue.ts";
import type { Job, Shuffle, Stage, State, Work } from "./state.ts";
import { addWork } from "./work.ts";

const UNNUMBERED = -1;

export function createStage(
  state: State,
  job: Job,
  graph: Graph,
  root: NodeId,
  partitions: Iterable<number>,
  shuffle?: Shuffle,
): Stage {
  const pipeline = new Pipeline(graph, root);
  const stage: Stage = {
    spec: { id: UNNUMBERED, graph, root, nodes: [...pipeline.nodes.keys()], shuffle: shuffle?.node },
    pipeline,
    shuffle,
    job,
    live: true,
    works: new Map(),
    remaining: 0,
    unchecked: [],
    ready: new ReadyQueue(),
    retries: new Set(),
    stragglers: new Set(),
    written: new Set(),
    attempts: new Set(),
    waiters: new Map(),
    awaited: new Set(),
    sentTo: new Set(),
    totalMs: 0,
    durationsMs: [],
    strikes: new Map(),
    lastFailureMs: 0,
    recoveries: 0,
    recoveredFrom: 0,
    leastRemaining: Number.POSITIVE_INFINITY,
  };
  for (const partition of partitions) addWork(state, stage, partition);
  judgeStage(state, stage);
  job.stages.add(stage);
  state.stages.add(stage);
  state.unnumbered.push(stage);
  return stage;
}

/** Stages are found from the last to the first, but people count them in the order in which they run. */
export function numberStages(state: State): void {
  for (const { spec, live, job, remaining, shuffle } of state.unnumbered.splice(0).reverse()) {
    if (!live) continue;
    spec.id = state.nextStage++;
    state.report?.({
      type: "stage-submitted",
      stage: spec.id,
      job: job.spec.id,
      tasks: remaining,
      recomputed: Boolean(shuffle?.pieces.size),
      root: spec.root,
      nodes: spec.nodes,
      shuffle: spec.shuffle,
    });
  }
}

/** Has the shuffle's missing outputs made, and returns the list in which `stage` parks work until they are. */
export function awaitShuffle(state: State, stage: Stage, shuffle: Shuffle): Work[] {
  if (!shuffle.stage) {
    const { graph } = stage.spec;
    const root = graph.get(shuffledParent(graph.get(shuffle.node)!)!)!;
    const missing = [...Array(root.partitions).keys()].filter(index => !shuffle.pieces.get(index)?.block);
    shuffle.stage = createStage(state, stage.job, graph, root.id, missing, shuffle);
  }
  const parent = shuffle.stage;
  if (!stage.awaited.has(parent)) {
    stage.awaited.add(parent);
    parent.waiters.set(stage, []);
    if (parent.job !== stage.job && parent.spec.id !== UNNUMBERED) {
      state.report?.({ type: "stage-shared", stage: parent.spec.id, job: stage.job.spec.id });
    }
  }
  return parent.waiters.get(stage)!;
}

/** Has the work that is parked on this stage looked at again. */
export function unpark(state: State, parent: Stage): void {
  for (const [waiter, works] of parent.waiters) for (const work of works.splice(0)) state.recheck(waiter, work);
}

const UNWANTED: Ending = { status: "cancelled", error: { name: "AbortError", message: "No job needs the stage." } };

/** Ends a stage, and with it every ancestor that nothing else waits for. `culprit` is the one that failed. */
export function endStage(state: State, first: Stage, ending: Ending, culprit?: Stage): void {
  const ended = [first];
  for (const stage of ended) {
    stage.live = false;
    if (stage.shuffle) stage.shuffle.stage = undefined;
    state.stages.delete(stage);
    state.unsettled.delete(stage);
    stage.job.stages.delete(stage);
    stage.job.runnable.delete(stage);
    for (const { work } of stage.attempts) killAttempts(state, work, "its stage has ended");
    for (const executor of stage.sentTo) state.send(executor, { type: "drop-stage", stage: stage.spec.id });
    for (const waiter of stage.waiters.keys()) waiter.awaited.delete(stage);
    for (const parent of stage.awaited) {
      parent.waiters.delete(stage);
      if (parent.waiters.size === 0) ended.push(parent);
    }
    if (stage.spec.id === UNNUMBERED) continue;
    const told = stage === first || stage === culprit ? ending : UNWANTED;
    state.report?.({ type: "stage-ended", stage: stage.spec.id, ...told });
  }
}

/** The jobs that cannot finish without the stage. */
export function jobsNeeding(stage: Stage): Job[] {
  const below = new Set([stage]);
  for (const { waiters } of below) for (const waiter of waiters.keys()) below.add(waiter);
  return [...below].filter(({ shuffle }) => !shuffle).map(({ job }) => job);
}

/** Gives the stages that outlive their job to jobs that still wait for them. */
export function passOnStages(state: State, ended: Job): void {
  for (const orphan of ended.stages) {
    const path: Stage[] = [];
    let stage = orphan;
    for (; stage.job === ended; [stage] = stage.waiters.keys()) path.push(stage);
    for (const shared of path) {
      ended.stages.delete(shared);
      shared.job = stage.job;
      stage.job.stages.add(shared);
      state.markRunnable(shared);
    }
  }
}
