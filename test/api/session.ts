import { type SparkContext, SparkSession } from "hibana";
import { afterAll } from "vitest";

/** A local session that lasts for the test file. */
export async function localContext(conf = {}): Promise<SparkContext> {
  const spark = await SparkSession.builder().master("local[2]").config(conf).create();
  afterAll(() => spark.stop());
  return spark.sparkContext;
}

let groups = 0;

/** The number of tasks of each stage that `work` had to run, in the order that they were submitted. */
export async function tasksRunBy(sc: SparkContext, work: () => Promise<unknown>): Promise<number[]> {
  const group = `counted ${groups++}`;
  await sc.withJobGroup(group, work);
  const tracker = sc.statusTracker();
  const stages = tracker.getJobIdsForGroup(group).flatMap(job => tracker.getJobInfo(job)!.stageIds);
  return stages.map(stage => tracker.getStageInfo(stage)!.numTasks);
}

export const add = (a: number, b: number) => a + b;
