import path from "node:path";
import type { ApplicationSummary, EncodedBatch, ExecutorSummary, JobId } from "#plan";
import { findOrCreateToken } from "#protocol";
import type { SessionConfig } from "#settings";
import { EVENT_LOG_SUFFIX, EventLogReader, EventLogWriter } from "./event-log.ts";
import { prepareLogFolder } from "./history.ts";
import { type RunningUi, serveUi } from "./http/server.ts";
import { Metrics } from "./metrics.ts";
import type { ApplicationState } from "./model/state.ts";
import type { Source } from "./source.ts";

const USUAL_PORT = 4040;

export interface WatchedApplication {
  id: string;
  config: SessionConfig;
  startTimeMs: number;
  cancelJob(job: JobId): void;
  warn(message: string): void;
}

/** Writes a driver's own event log, and can serve the pages from it. */
export class LocalMonitor {
  readonly #application: WatchedApplication;
  readonly #file: string;
  readonly #reader = new EventLogReader();
  readonly #writer: EventLogWriter;
  #served?: { ui: RunningUi; metrics: Metrics };
  #hasWritten = false;
  #hasWarned = false;

  constructor(application: WatchedApplication) {
    const { id, config } = application;
    const { name, settings, connection } = config;
    this.#application = application;
    this.#file = path.join(prepareLogFolder(settings["spark.eventLog.dir"], connection), id + EVENT_LOG_SUFFIX);
    this.#writer = new EventLogWriter(this.#file, { id, name }, settings["hibana.eventLog.maxSize"], this.#reader);
  }

  /** Serves on loopback, without keeping the program alive. */
  async serve(): Promise<RunningUi> {
    const { id, config, cancelJob } = this.#application;
    const metrics = new Metrics(() => ({ executors: this.#executors(), applications: [this.#summary()] }));
    const source: Source = {
      kind: "local",
      title: config.masterUrl,
      metrics,
      executors: () => this.#executors(),
      applications: () => [this.#summary()],
      application: wanted => (wanted === id ? this.#summary() : undefined),
      stateOf: () => this.#state(),
      cancelJob: (_id, job) => {
        cancelJob(job);
        return true;
      },
    };
    const endpoint = { host: "127.0.0.1", token: findOrCreateToken(config.connection) };
    const port = config.settings["spark.ui.port"];
    const ui = await serveUi(source, endpoint, port ?? USUAL_PORT).catch(error => {
      if (port !== undefined) throw error;
      return serveUi(source, endpoint, 0);
    });
    ui.unref();
    this.#served = { ui, metrics };
    return ui;
  }

  report({ sequence, json }: EncodedBatch): void {
    this.#served?.metrics.observe(JSON.parse(json));
    this.#tryToWrite(() => {
      this.#writer.append({ sessionMs: this.#application.startTimeMs, sequence }, json);
      this.#hasWritten = true;
    });
  }

  close(exitCode: number): void {
    this.#served?.ui.close();
    this.#tryToWrite(() =>
      this.#writer.end({ state: exitCode === 0 ? "finished" : "failed", exitCode, endedMs: Date.now() }),
    );
  }

  /** A full disk must not end the jobs that are being watched. */
  #tryToWrite(write: () => void): void {
    try {
      write();
    } catch (error) {
      if (!this.#hasWarned)
        this.#application.warn(`Cannot write the event log ${this.#file}: ${(error as Error).message}`);
      this.#hasWarned = true;
    }
  }

  #state(): ApplicationState | undefined {
    return this.#hasWritten ? this.#reader.read(this.#file) : undefined;
  }

  #summary(): ApplicationSummary {
    const { id, config, startTimeMs } = this.#application;
    const coresInUse = this.#executors().reduce((sum, executor) => sum + executor.coresInUse, 0);
    return { id, name: config.name, state: "running", deployMode: "client", coresInUse, submittedMs: startTimeMs };
  }

  /** Local mode has one, so whatever runs or is cached is there. */
  #executors(): ExecutorSummary[] {
    const { executors = {}, running = [], caches = {} } = this.#state() ?? {};
    const blocks = Object.values(caches).flatMap(rdd => (rdd.policy?.memory ? rdd.executors : []));
    return Object.values(executors).map(({ tasks: _tasks, busyMs: _busyMs, ...executor }) => ({
      ...executor,
      coresInUse: running.length * this.#application.config.settings["spark.task.cpus"],
      cachedBytes: blocks.reduce((sum, { bytes }) => sum + bytes, 0),
      joinedMs: this.#application.startTimeMs,
    }));
  }
}
