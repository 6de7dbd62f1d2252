// A program that runs tiny jobs in a loop spends its time on messages and files, not on tasks. A stage is *brief* if
// the same lines of the program have made many, and lately one that took next to no time. Its tasks then go to one executor
// together, with those of the brief stage that reads their output, and what they need and make travels in messages. It
// is only a guess: tasks that turn out slow are taken back and spread, and large outputs go to files as usual.
import type { Attempt, Leaders, Stage, State, Work } from "./state.ts";

/** Tasks that add up to less than this are done before a second executor would have made much difference. */
const BRIEF_MS = 3;
const MAX_BRIEF_TASKS = 16;
/** Fewer runs may be trials on a little data, and gain too little to be worth a wrong guess. */
export const MIN_RUNS = 10;
export const REMEMBERED_STAGES = 256;

/** Marks a new stage as brief, if it is likely to be. One pause of a process says nothing, so two runs are looked at. */
export function judgeStage({ stageHistory }: State, stage: Stage): void {
  const { job, pipeline, shuffle, remaining } = stage;
  if (job.spec.callSite === undefined || remaining > MAX_BRIEF_TASKS) return;
  stage.signature = [job.spec.callSite, pipeline.root.callSite, pipeline.nodes.size, remaining, !shuffle].join();
  const past = stageHistory.get(stage.signature);
  if (past && past.runs >= MIN_RUNS && past.totalsMs.some(ms => ms < BRIEF_MS)) stage.spec.brief = true;
}

/** Takes note of a stage whose tasks have all succeeded. */
export function rememberStage({ stageHistory }: State, { signature, totalMs }: Stage): void {
  if (signature === undefined) return;
  const { runs, totalsMs } = stageHistory.get(signature) ?? { runs: 0, totalsMs: [] };
  stageHistory.delete(signature);
  stageHistory.set(signature, { runs: runs + 1, totalsMs: [totalMs, ...totalsMs.slice(0, 1)] });
  if (stageHistory.size > REMEMBERED_STAGES) stageHistory.delete(stageHistory.keys().next().value!);
}

/** Whether all its tasks should go to one executor. Cached partitions stay spread, for the jobs that will read them. */
export function runsTogether({ spec, pipeline, sentTo }: Stage): boolean {
  return spec.brief === true && sentTo.size === 0 && !pipeline.isCached && !Number.isFinite(pipeline.maxTasks);
}

/** The stage that may be sent after a map stage whose tasks have just been launched together, for the first time. */
export function followerOf(leader: Stage): { stage: Stage; parked: Work[]; leaders: Leaders } | undefined {
  const { shuffle, waiters, attempts, job, live } = leader;
  if (!live || !shuffle || shuffle.pieces.size > 0 || attempts.size !== shuffle.missing || waiters.size !== 1) return;
  const [[stage, parked]] = waiters;
  if (stage.job !== job || stage.awaited.size !== 1 || !runsTogether(stage)) return;
  const tasks: number[] = [];
  for (const { work, id } of attempts) tasks[work.partition] = id;
  return { stage, parked, leaders: { shuffle, tasks } };
}

/** Whether it was sent after map tasks whose outputs have not all been accepted. Whatever it did is then void. */
export function isStranded({ leaders }: Attempt): boolean {
  return leaders?.tasks.some((task, partition) => leaders.shuffle.pieces.get(partition)?.madeBy !== task) ?? false;
}
