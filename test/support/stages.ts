import type { SparkContext } from "hibana";

let groups = 0;

/** The result of `work`, the number of its jobs, and each of its stages as "tasks: name". */
export async function watched<T>(
  sc: SparkContext,
  work: () => Promise<T>,
): Promise<{ result: T; jobs: number; stages: string }> {
  const group = `watched ${groups++}`;
  const result = await sc.withJobGroup(group, work);
  const tracker = sc.statusTracker();
  const jobs = tracker.getJobIdsForGroup(group);
  const ids = jobs.flatMap(job => tracker.getJobInfo(job)!.stageIds);
  const stages = ids.map(id => tracker.getStageInfo(id)!).map(({ numTasks, name }) => `${numTasks}: ${name}`);
  return { result, jobs: jobs.length, stages: stages.join("\n") };
}
