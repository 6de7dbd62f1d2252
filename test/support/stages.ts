import type { SparkContext } from "hibana";

let groups = 0;

/** The result of `work`, and each of its stages as "tasks: name". */
export async function watched<T>(sc: SparkContext, work: () => Promise<T>): Promise<{ result: T; stages: string }> {
  const group = `watched ${groups++}`;
  const result = await sc.withJobGroup(group, work);
  const tracker = sc.statusTracker();
  const ids = tracker.getJobIdsForGroup(group).flatMap(job => tracker.getJobInfo(job)!.stageIds);
  const stages = ids.map(id => tracker.getStageInfo(id)!).map(({ numTasks, name }) => `${numTasks}: ${name}`);
  return { result, stages: stages.join("\n") };
}
