import { resolve } from "node:path";
import { copyRecord } from "#records";
import { hideSecrets } from "#settings";
import { runAction } from "../application/action.ts";
import { Application, type MonitorFactory } from "../application/application.ts";
import { reportUncaughtErrorsPlainly } from "../application/errors.ts";
import { LOG_LEVELS, type LogLevel } from "../application/log.ts";
import {
  badArgument,
  type Optional,
  requireFunction,
  requireInteger,
  requireIterable,
  requireText,
} from "../arguments.ts";
import { library, userFunction } from "../lineage/closure.ts";
import { mapPartitions } from "../lineage/narrow.ts";
import { contexts } from "../rdd/base.ts";
import { RDD } from "../rdd/rdd.ts";
import type { Records, Tupled } from "../rdd/types.ts";
import { SharedVariables } from "./shared-variables.ts";
import type { StatusTracker } from "./status-tracker.ts";

const optionalText = (subject: string, given: Optional<string>): string | undefined =>
  given === undefined || given === null ? undefined : requireText(subject, given);

/**
 * Makes RDDs and shared variables, and controls the jobs of one application.
 * @example const sc = (await SparkSession.builder().getOrCreate()).sparkContext;
 */
export class SparkContext extends SharedVariables {
  /** @internal */
  constructor(application: Application) {
    if (!(application instanceof Application)) {
      const cure = "Write: const sc = (await SparkSession.builder().getOrCreate()).sparkContext;";
      throw badArgument("A SparkContext", "made by a SparkSession", application, cure);
    }
    super(application);
    contexts.set(application, this);
  }

  /**
   * The settings that were given, with secrets hidden.
   * @example sc.getConf().get("spark.app.name")
   */
  getConf(): Map<string, string> {
    return new Map(
      Object.entries({
        ...hideSecrets(this.application.config.conf),
        "spark.master": this.master,
        "spark.app.name": this.appName,
      }),
    );
  }

  /**
   * How much the driver writes to standard error. The default is `WARN`; `INFO` adds jobs and stages.
   * @example sc.setLogLevel("ERROR");
   */
  setLogLevel(level: LogLevel | Lowercase<LogLevel>): void {
    const known = LOG_LEVELS.find(name => name === String(level).toUpperCase());
    if (!known) throw badArgument("setLogLevel's level", `one of ${LOG_LEVELS.join(", ")}`, level);
    this.application.log.level = known;
  }

  /**
   * The folder under which `checkpoint` saves RDDs.
   * @example sc.setCheckpointDir("s3://bucket/checkpoints");
   */
  setCheckpointDir(path: string): void {
    const isUrl = /^\w{2,}:\//.test(requireText("setCheckpointDir's path", path));
    this.application.checkpointDirectory = isUrl ? path : resolve(path);
  }

  /**
   * What `setCheckpointDir` set, or null.
   * @example sc.getCheckpointDir()
   */
  getCheckpointDir(): string | null {
    return this.application.checkpointDirectory;
  }

  /**
   * Puts the actions that start from now on in a group, which can be cancelled as one. Null ends that.
   * Where several flows of a program run at once, use `withJobGroup`.
   * @example sc.setJobGroup("nightly", "Rebuild the index");
   */
  setJobGroup(id: string | null, description?: Optional<string>): void {
    const group = optionalText("setJobGroup's id", id);
    Object.assign(this.application.jobs.current, { group, description: optionalText("A description", description) });
  }

  /**
   * Calls `work`, and puts in the group every action that it starts, even after an `await`, and no other.
   * @example await sc.withJobGroup(request.id, () => answer(request));
   */
  withJobGroup<R>(id: string, work: () => R): R {
    const group = requireText("withJobGroup's id", id);
    return this.application.jobs.within({ group }, requireFunction("withJobGroup's second argument", work));
  }

  /**
   * Describes the actions that start from now on. Null ends that.
   * @example sc.setJobDescription(`Iteration ${i}`);
   */
  setJobDescription(description: string | null): void {
    this.application.jobs.current.description = optionalText("A description", description);
  }

  /**
   * Kills the running actions of a group, which reject with a `JobCancelledError`. Later actions are not affected.
   * @example sc.cancelJobGroup("nightly");
   */
  cancelJobGroup(id: string): void {
    this.application.jobs.cancel(requireText("cancelJobGroup's id", id));
  }

  /**
   * Kills all the running actions.
   * @example process.once("SIGUSR2", () => sc.cancelAllJobs());
   */
  cancelAllJobs(): void {
    this.application.jobs.cancel();
  }

  /**
   * Applies `f` to the chosen partitions, or to all, and gives everything that it yields, in that order.
   * @example await sc.runJob(sc.range(0, 6, 1, 3), items => items, [2, 0]) // [4, 5, 0, 1]
   */
  async runJob<T, U>(
    rdd: RDD<T>,
    f: (records: Iterable<T>) => Records<Tupled<U>>,
    partitions?: Optional<Iterable<number>>,
  ): Promise<U[]> {
    const parent = RDD.lineageOf("runJob", rdd, this.application);
    const results = mapPartitions("runJob", [parent], library("withoutIndex", userFunction("runJob", f)));
    const chosen =
      partitions === undefined || partitions === null
        ? undefined
        : [...requireIterable("runJob's partitions", partitions)];
    return runAction("runJob", results, [], async action => {
      if (!chosen) return action.collect<U>();
      const last = (await action.partitions()) - 1;
      const distinct = [...new Set(chosen.map(index => requireInteger("Each of runJob's partitions", index, 0, last)))];
      const parts = await action.run<U>({ kind: "collect" }, { partitions: distinct });
      const byIndex = new Map(distinct.map((index, position) => [index, parts[position]]));
      return chosen.flatMap(index => copyRecord(byIndex.get(index)!));
    });
  }

  /**
   * The progress of jobs and stages.
   * @example sc.statusTracker().getActiveJobIds()
   */
  statusTracker(): StatusTracker {
    return this.application.status;
  }

  /**
   * Ends the application, as `spark.stop()` does.
   * @example await sc.stop();
   */
  stop(): Promise<void> {
    return this.application.stop();
  }
}

/** Starts an application. `conf` holds what the builder was given. */
export async function startContext(conf: Record<string, unknown>, monitorsFor: MonitorFactory): Promise<SparkContext> {
  reportUncaughtErrorsPlainly();
  const application = await Application.start(conf, monitorsFor);
  return new SparkContext(application);
}
