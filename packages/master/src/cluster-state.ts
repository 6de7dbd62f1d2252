import { EventEmitter } from "node:events";
import type { Logger } from "pino";
import type { ApplicationSummary, ExecutorSummary } from "#plan";
import { RESUME_WITHIN_MS } from "#protocol";
import type { MasterSettings } from "#settings";
import { Registry, type RegistryCommand, type RegistryEvent } from "./registry.ts";
import { ApplicationStore } from "./store.ts";

interface ClusterEvents {
  executor: [ExecutorSummary];
  application: [ApplicationSummary];
  /** The log of the application with this id has grown. */
  log: [string];
  /** The application with this id is no longer remembered. */
  forgotten: [string];
}

const MAX_HEARTBEAT_MS = 1000;

/** The registry's shell: gives it the time, saves and logs what it decides, and tells whoever listens. */
export class ClusterState extends EventEmitter<ClusterEvents> {
  readonly registry: Registry;
  readonly store: ApplicationStore;
  readonly log: Logger;
  readonly heartbeatMs: number;
  readonly #ticker: NodeJS.Timeout;
  #closed = false;

  constructor(workDir: string, settings: MasterSettings, log: Logger) {
    super();
    this.log = log;
    this.store = new ApplicationStore(workDir, log);
    const silenceMs = settings["spark.network.timeout"];
    const retainedApplications = settings["spark.deploy.retainedApplications"];
    const options = { silenceMs, retainedApplications, driverGraceMs: RESUME_WITHIN_MS };
    this.registry = new Registry(options, this.store.load(log), Date.now());
    this.heartbeatMs = Math.min(MAX_HEARTBEAT_MS, Math.ceil(silenceMs / 5));
    this.#ticker = setInterval(() => this.dispatch({ type: "tick" }), this.heartbeatMs / 2);
  }

  dispatch(event: RegistryEvent): void {
    if (this.#closed) return;
    const commands = this.registry.handle(event, Date.now());
    // Everything is saved before anyone is told, so that no restart can take back an order.
    for (const command of commands) this.#record(command);
    for (const command of commands) {
      if (command.type === "executor-changed") this.emit("executor", command.executor);
      if (command.type === "application-changed") this.emit("application", command.application);
      if (command.type === "application-forgotten") this.emit("forgotten", command.application);
    }
  }

  /** The connections that close with the master are not losses: everyone carries on, and finds its next run. */
  close(): void {
    this.#closed = true;
    clearInterval(this.#ticker);
    this.store.close();
  }

  /** A full disk must not take the cluster down with it. */
  tryToStore(application: string, write: () => void): void {
    try {
      write();
    } catch (error) {
      this.log.error({ application, cause: (error as Error).message }, "cannot write to the work folder");
    }
  }

  #record(command: RegistryCommand): void {
    switch (command.type) {
      case "executor-changed": {
        const { id, address, cores, state, reason } = command.executor;
        const level = state === "lost" ? "warn" : "info";
        return this.log[level]({ executor: id, address, cores, reason }, `executor ${state}`);
      }
      case "application-changed": {
        const { id, name, state, executor, exitCode, reason } = command.application;
        this.tryToStore(id, () => this.store.save(command.application));
        return this.log.info({ application: id, title: name, executor, exitCode, reason }, `application ${state}`);
      }
      case "application-forgotten":
        return this.tryToStore(command.application, () => this.store.forget(command.application));
      default:
        command satisfies never;
    }
  }
}
