import type { EngineEvent } from "#plan";
import type { Settings } from "#settings";

export type LogLevel = Settings["spark.log.level"];

export const LOG_LEVELS: LogLevel[] = ["ALL", "TRACE", "DEBUG", "INFO", "WARN", "ERROR", "FATAL", "OFF"];

/** The driver's few lines on standard error. A structured log would cost every program its start-up time. */
export class Log {
  level: LogLevel;

  constructor(level: LogLevel) {
    this.level = level;
  }

  write(level: LogLevel, message: string): void {
    if (this.#shows(level)) console.error(`hibana ${level}: ${message}`);
  }

  observe(event: EngineEvent): void {
    switch (event.type) {
      case "job-waiting":
        return this.write("WARN", `Job ${event.job} is waiting: ${event.reason}`);
      case "executor-lost":
        return this.write("WARN", `Executor ${event.executor} was lost: ${event.reason}`);
      case "executor-set-aside":
        return this.write("WARN", `Executor ${event.executor} gets no tasks for now: ${event.reason}`);
      case "executor-joined":
        return this.write("INFO", `Executor ${event.executor.id} joined with ${event.executor.cores} cores`);
      case "job-started":
        return this.write(
          "INFO",
          `Job ${event.job} started: ${event.label} at ${event.callSite ?? "an unknown place"}`,
        );
      case "job-ended":
        return this.write("INFO", `Job ${event.job} ${event.status}`);
      case "stage-submitted":
        return this.write("INFO", `Stage ${event.stage} of job ${event.job} has ${event.tasks} tasks`);
      case "task-ended": {
        const failed = event.status === "failed";
        if (!this.#shows(failed ? "INFO" : "DEBUG")) return;
        const ending = failed ? `failed: ${event.error.message}` : event.status;
        const task = `Partition ${event.partition} of stage ${event.stage}, attempt ${event.attempt}`;
        return this.write(failed ? "INFO" : "DEBUG", `${task}, on ${event.executor}: ${ending}`);
      }
    }
  }

  #shows(level: LogLevel): boolean {
    return LOG_LEVELS.indexOf(level) >= LOG_LEVELS.indexOf(this.level);
  }
}
