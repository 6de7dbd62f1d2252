// Runs each TPC-H query on two executors, and kills one of them part of the way through it.
//   usage: kill-executors.mjs DIR     DIR holds scale factor 1, from generate.mjs
import fs from "node:fs";
import { setImmediate as nextTurn } from "node:timers/promises";
import { eventually, startCluster } from "../../test/support/cluster.mjs";
import { answerOf, defineTables, QUERIES } from "./queries.mjs";

/** Yields each query's name, its answers without and with a kill, how many more tasks the kill made it run, and its stages' names. */
export async function* answersWithKills(dir, conf = {}) {
  const cluster = await startCluster({ executors: 2, memory: "2g" });
  try {
    // Blocks must cross the network, or those of a dead executor could still be read from its folder.
    const spark = await cluster.session({
      "spark.shuffle.readHostLocalDisk": false,
      "spark.log.level": "ERROR",
      ...conf,
    });
    const sc = spark.sparkContext;
    const tracker = sc.statusTracker();
    const stagesOf = group =>
      tracker
        .getJobIdsForGroup(group)
        .flatMap(job => tracker.getJobInfo(job).stageIds.map(id => tracker.getStageInfo(id)));
    const count = (group, field) => stagesOf(group).reduce((sum, stage) => sum + stage[field], 0);
    defineTables(spark, dir);
    for (const [index, name] of Object.keys(QUERIES).entries()) {
      await eventually(() => tracker.getExecutorInfos().length === 2);
      const calm = await sc.withJobGroup(`calm ${name}`, () => answerOf(spark, name));
      const tasks = count(`calm ${name}`, "numCompletedTasks");

      let isOver = false;
      const answer = sc.withJobGroup(name, () => answerOf(spark, name)).finally(() => (isOver = true));
      answer.catch(() => {});
      const due = 1 + ((index * 7) % Math.max(1, tasks - 3));
      while (!isOver && count(name, "numCompletedTasks") < due) await nextTurn();
      const wasRunning = !isOver;
      await cluster.executors.filter(({ running }) => running)[index % 2].kill();
      const killed = await answer;
      const stages = stagesOf(`calm ${name}`).map(stage => stage.name);
      yield { name, calm, killed, wasRunning, stages, repeated: count(name, "numCompletedTasks") - tasks };
      await cluster.addExecutor();
    }
  } finally {
    await cluster.stop();
  }
}

if (process.argv[1] === import.meta.filename) {
  const suite = JSON.parse(fs.readFileSync(new URL("suite.json", import.meta.url), "utf8"));
  for await (const { name, calm, killed, wasRunning, repeated } of answersWithKills(process.argv[2])) {
    const isRight = [calm, killed].every(answer => String(answer) === String(suite[name].checksum));
    console.log(
      `${name}: ${isRight ? "Spark's answer" : "WRONG"}, ${wasRunning ? `${repeated} tasks repeated` : "KILLED TOO LATE"}`,
    );
    if (!isRight || !wasRunning) process.exitCode = 1;
  }
}
