import fs from "node:fs";
import path from "node:path";
import { type ApplicationSummary, type EventBatch, hasEnded } from "#plan";
import type { MasterSettings } from "#settings";
import { EVENT_LOG_SUFFIX, EventLogReader, EventLogWriter, Metrics, readDriverOutput, type Source } from "#ui";
import type { ClusterState } from "./cluster-state.ts";

/** Keeps what drivers report in event logs. Only the few applications that are being looked at are held in memory. */
export class Monitoring {
  readonly #state: ClusterState;
  readonly #maxLogBytes: number;
  readonly #metrics: Metrics;
  readonly #reader = new EventLogReader();
  readonly #writers = new Map<string, EventLogWriter>();

  constructor(state: ClusterState, settings: MasterSettings) {
    this.#state = state;
    this.#maxLogBytes = settings["hibana.eventLog.maxSize"];
    this.#metrics = new Metrics(() => state.registry.summary());
    state.on("application", application => hasEnded(application) && this.#end(application));
    state.on("forgotten", id => this.#reader.forget(this.#fileOf(id)));
  }

  record(id: string, json: string): void {
    const application = this.#state.registry.application(id);
    if (!application) return;
    this.#state.tryToStore(id, () => {
      const batch: EventBatch = JSON.parse(json);
      if (this.#writerOf(application).append(batch, json)) this.#metrics.observe(batch);
    });
    // A submitted driver's last events can arrive after the news of its exit.
    if (hasEnded(application)) this.#end(application);
  }

  source(url: string, cancelJob: Source["cancelJob"]): Source {
    const { registry } = this.#state;
    return {
      kind: "cluster",
      title: url,
      metrics: this.#metrics,
      executors: () => registry.executorSummaries(),
      applications: () => registry.summary().applications,
      application: id => registry.application(id),
      stateOf: id => (fs.existsSync(this.#fileOf(id)) ? this.#reader.read(this.#fileOf(id)) : undefined),
      driverOutput: id => readDriverOutput(this.#state.store.folderOf(id)),
      cancelJob,
    };
  }

  #fileOf(id: string): string {
    return path.join(this.#state.store.folderOf(id), `driver${EVENT_LOG_SUFFIX}`);
  }

  #writerOf({ id, name }: ApplicationSummary): EventLogWriter {
    if (!this.#writers.has(id)) {
      this.#writers.set(id, new EventLogWriter(this.#fileOf(id), { id, name }, this.#maxLogBytes, this.#reader));
    }
    return this.#writers.get(id)!;
  }

  #end(application: ApplicationSummary): void {
    const { id, state, deployMode, submittedMs, endedMs, exitCode, reason } = application;
    this.#state.tryToStore(id, () =>
      this.#writerOf(application).end({ state, deployMode, submittedMs, endedMs: endedMs!, exitCode, reason }),
    );
    this.#writers.delete(id);
  }
}
