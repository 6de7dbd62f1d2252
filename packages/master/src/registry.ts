import { type ApplicationSummary, type ClusterSummary, type ExecutorInfo, type ExecutorSummary, hasEnded } from "#plan";
import { DriverHosts } from "./driver-hosts.ts";

export interface RegistryOptions {
  /** How long an executor may be silent, and how long a restarted master waits for everyone to come back. */
  silenceMs: number;
  /** How long a driver whose session broke has to open another. */
  driverGraceMs: number;
  retainedApplications: number;
}

export type RegistryEvent =
  | { type: "executor-registered"; executor: ExecutorInfo; maxDrivers: number; draining: boolean }
  | { type: "heartbeat"; executor: string; draining: boolean; cachedBytes: number; coresInUse: Record<string, number> }
  | { type: "executor-disconnected"; executor: string }
  | { type: "driver-attached"; application: string; name: string }
  | { type: "driver-disconnected"; application: string }
  | { type: "driver-left"; application: string; exitCode: number }
  | { type: "submitted"; application: string; name: string }
  /** The process of a submitted application has ended. */
  | { type: "driver-exited"; application: string; executor: string; exitCode: number; reason?: string }
  | { type: "kill"; application: string }
  /** Must come several times within `silenceMs`. */
  | { type: "tick" };

/** What the shell must act on, in this order. */
export type RegistryCommand =
  | { type: "executor-changed"; executor: ExecutorSummary }
  | { type: "application-changed"; application: ApplicationSummary }
  | { type: "application-forgotten"; application: string };

interface ExecutorRecord {
  summary: ExecutorSummary;
  maxDrivers: number;
  coresInUse: Map<string, number>;
  /** When it is lost, unless it is heard from. */
  deadlineMs: number;
}

interface ApplicationRecord {
  summary: ApplicationSummary;
  /** Set while its driver, or the executor that runs its driver, is awaited. */
  deadlineMs?: number;
}

const RETAINED_LOST_EXECUTORS = 100;

function setMember(set: Set<string>, id: string, isMember: boolean): void {
  if (isMember) set.add(id);
  else set.delete(id);
}

/** Who is in the cluster. A pure state machine: events and the time go in, and commands come out. */
export class Registry {
  readonly #options: RegistryOptions;
  readonly #executors = new Map<string, ExecutorRecord>();
  readonly #applications = new Map<string, ApplicationRecord>();
  // Indexes, so that no event but a tick looks at every executor or application. The sets are oldest first.
  readonly #alive = new Set<string>();
  readonly #lost = new Set<string>();
  readonly #waiting = new Set<string>();
  readonly #ended = new Set<string>();
  readonly #hosts = new DriverHosts();
  readonly #coresByApplication = new Map<string, number>();
  #commands: RegistryCommand[] = [];
  #nowMs: number;
  /** Until then, a broken connection may be the master's own fault. */
  #lenientUntilMs = 0;

  /** `remembered` is what an earlier run of the master saved. */
  constructor(options: RegistryOptions, remembered: ApplicationSummary[], nowMs: number) {
    this.#options = options;
    this.#nowMs = nowMs;
    const deadlineMs = nowMs + Math.max(options.silenceMs, options.driverGraceMs);
    for (const summary of remembered.toSorted((a, b) => a.submittedMs - b.submittedMs)) {
      const awaited = summary.state === "running";
      this.#applications.set(summary.id, { summary, deadlineMs: awaited ? deadlineMs : undefined });
      if (!hasEnded(summary)) this.#index(summary);
    }
    for (const summary of remembered.filter(hasEnded).sort((a, b) => a.endedMs! - b.endedMs!)) this.#index(summary);
  }

  handle(event: RegistryEvent, nowMs: number): RegistryCommand[] {
    this.#advanceTo(nowMs);
    this.#apply(event);
    this.#assignDrivers();
    const commands = this.#commands;
    this.#commands = [];
    return commands;
  }

  executor(id: string): ExecutorSummary | undefined {
    return this.#executors.get(id)?.summary;
  }

  executorSummaries(): ExecutorSummary[] {
    return [...this.#executors.values()].map(({ summary }) => summary);
  }

  application(id: string): ApplicationSummary | undefined {
    const summary = this.#applications.get(id)?.summary;
    if (!summary || hasEnded(summary)) return summary;
    const coresInUse = this.#coresByApplication.get(id) ?? 0;
    if (this.#alive.size === 0 && !coresInUse && !summary.executor) {
      return { ...summary, state: "waiting", reason: "The cluster has no executors." };
    }
    if (summary.state === "running") return { ...summary, coresInUse };
    return { ...summary, reason: "Every executor runs as many drivers as hibana.executor.maxDrivers allows." };
  }

  summary(): ClusterSummary {
    const applications = [...this.#applications.keys()].map(id => this.application(id)!);
    return { executors: this.executorSummaries(), applications };
  }

  /** The submitted applications whose drivers this executor should be running. */
  driversOn(executor: string): string[] {
    return this.#hosts.driversOn(executor);
  }

  /** How many submitted applications have no executor for their drivers yet. */
  get waitingCount(): number {
    return this.#waiting.size;
  }

  /** A long gap between events means that the master itself stood still, which is no one else's silence. */
  #advanceTo(nowMs: number): void {
    const gapMs = nowMs - this.#nowMs;
    this.#nowMs = nowMs;
    if (gapMs < this.#options.silenceMs / 2) return;
    this.#lenientUntilMs = nowMs + this.#options.silenceMs;
    for (const record of [...this.#executors.values(), ...this.#applications.values()]) {
      if (record.deadlineMs !== undefined) record.deadlineMs = Math.max(record.deadlineMs, this.#lenientUntilMs);
    }
  }

  #apply(event: RegistryEvent): void {
    switch (event.type) {
      case "executor-registered":
        return this.#register(event.executor, event.maxDrivers, event.draining);
      case "heartbeat": {
        const record = this.#living(event.executor);
        if (!record) return;
        record.deadlineMs = this.#nowMs + this.#options.silenceMs;
        this.#setCores(record, new Map(Object.entries(event.coresInUse)));
        const coresInUse = [...record.coresInUse.values()].reduce((sum, cores) => sum + cores, 0);
        record.summary = { ...record.summary, coresInUse, cachedBytes: event.cachedBytes };
        if (event.draining && record.summary.state === "alive") this.#changeExecutor(record, { state: "draining" });
        return;
      }
      case "executor-disconnected": {
        const record = this.#living(event.executor);
        if (!record || this.#nowMs < this.#lenientUntilMs) return;
        return this.#lose(
          record,
          record.summary.state === "draining" ? "it drained and left" : "its connection closed",
        );
      }
      case "driver-attached":
        return this.#attach(event.application, event.name);
      case "driver-disconnected": {
        const record = this.#unended(event.application, "client");
        if (record) record.deadlineMs = this.#nowMs + this.#options.driverGraceMs;
        return;
      }
      case "driver-left":
        return this.#exit(this.#unended(event.application, "client"), event.exitCode);
      case "submitted":
        if (!this.#applications.has(event.application)) this.#add(event.application, event.name, "cluster");
        return;
      case "driver-exited": {
        const record = this.#unended(event.application, "cluster");
        if (record?.summary.executor === event.executor) this.#exit(record, event.exitCode, event.reason);
        return;
      }
      case "kill": {
        const record = this.#applications.get(event.application);
        if (record && !hasEnded(record.summary)) this.#end(record, { state: "killed" });
        return;
      }
      case "tick":
        return this.#expire();
      default:
        event satisfies never;
    }
  }

  #living(id: string): ExecutorRecord | undefined {
    const record = this.#executors.get(id);
    return record?.summary.state === "lost" ? undefined : record;
  }

  #unended(id: string, deployMode: ApplicationSummary["deployMode"]): ApplicationRecord | undefined {
    const record = this.#applications.get(id);
    return record?.summary.deployMode === deployMode && !hasEnded(record.summary) ? record : undefined;
  }

  #register(executor: ExecutorInfo, maxDrivers: number, draining: boolean): void {
    const known = this.executor(executor.id);
    if (known?.state === "lost") return;
    if (known) this.#setCores(this.#executors.get(executor.id)!, new Map());
    const state = draining ? "draining" : "alive";
    const record: ExecutorRecord = {
      summary: { ...executor, state, coresInUse: 0, cachedBytes: 0, joinedMs: known?.joinedMs ?? this.#nowMs },
      maxDrivers,
      coresInUse: new Map(),
      deadlineMs: this.#nowMs + this.#options.silenceMs,
    };
    this.#executors.set(executor.id, record);
    this.#changeExecutor(record, {});
    for (const id of this.driversOn(executor.id)) this.#applications.get(id)!.deadlineMs = undefined;
  }

  #changeExecutor(record: ExecutorRecord, change: Partial<ExecutorSummary>): void {
    record.summary = { ...record.summary, ...change };
    const { id, state } = record.summary;
    setMember(this.#alive, id, state === "alive");
    this.#hosts.setLimit(id, state === "alive" ? record.maxDrivers : 0);
    this.#commands.push({ type: "executor-changed", executor: record.summary });
  }

  #setCores(record: ExecutorRecord, coresInUse: Map<string, number>): void {
    const add = (application: string, cores: number): void => {
      const total = (this.#coresByApplication.get(application) ?? 0) + cores;
      if (total > 0) this.#coresByApplication.set(application, total);
      else this.#coresByApplication.delete(application);
    };
    for (const [application, cores] of record.coresInUse) add(application, -cores);
    for (const [application, cores] of coresInUse) add(application, cores);
    record.coresInUse = coresInUse;
  }

  #lose(record: ExecutorRecord, reason: string): void {
    const { id } = record.summary;
    this.#setCores(record, new Map());
    this.#changeExecutor(record, { state: "lost", reason, coresInUse: 0, cachedBytes: 0 });
    for (const application of this.driversOn(id)) {
      const failure = `The executor that ran its driver was lost: ${reason}.`;
      this.#end(this.#applications.get(application)!, { state: "failed", reason: failure });
    }
    if (this.#lost.add(id).size <= RETAINED_LOST_EXECUTORS) return;
    const [oldest] = this.#lost;
    this.#lost.delete(oldest);
    this.#executors.delete(oldest);
  }

  #attach(id: string, name: string): void {
    const record = this.#applications.get(id);
    if (!record) return this.#add(id, name, "client");
    // A submitted program may give itself a name.
    if (name !== record.summary.name && !hasEnded(record.summary)) this.#changeApplication(record, { name });
    if (record.summary.deployMode === "cluster" || record.summary.state === "killed") return;
    record.deadlineMs = undefined;
    // A driver that was given up for lost may only have been asleep.
    if (hasEnded(record.summary)) {
      this.#changeApplication(record, { state: "running", endedMs: undefined, exitCode: undefined, reason: undefined });
    }
  }

  #add(id: string, name: string, deployMode: ApplicationSummary["deployMode"]): void {
    const state = deployMode === "client" ? "running" : "waiting";
    const record: ApplicationRecord = {
      summary: { id, name, state, deployMode, coresInUse: 0, submittedMs: this.#nowMs },
    };
    this.#applications.set(id, record);
    this.#changeApplication(record, {});
  }

  #changeApplication(record: ApplicationRecord, change: Partial<ApplicationSummary>): void {
    record.summary = { ...record.summary, ...change };
    this.#index(record.summary);
    this.#commands.push({ type: "application-changed", application: record.summary });
  }

  #index(summary: ApplicationSummary): void {
    const { id, state, executor } = summary;
    setMember(this.#waiting, id, state === "waiting");
    setMember(this.#ended, id, hasEnded(summary));
    if (executor) this.#hosts.setRunning(executor, id, state === "running");
  }

  #exit(record: ApplicationRecord | undefined, exitCode: number, reason?: string): void {
    if (record) this.#end(record, { state: exitCode === 0 ? "finished" : "failed", exitCode, reason });
  }

  #end(record: ApplicationRecord, change: Partial<ApplicationSummary>): void {
    record.deadlineMs = undefined;
    this.#changeApplication(record, { ...change, endedMs: this.#nowMs });
    for (const id of this.#ended) {
      if (this.#ended.size <= this.#options.retainedApplications) break;
      this.#ended.delete(id);
      this.#applications.delete(id);
      this.#commands.push({ type: "application-forgotten", application: id });
    }
  }

  #expire(): void {
    for (const record of [...this.#executors.values()]) {
      if (record.summary.state !== "lost" && record.deadlineMs <= this.#nowMs) {
        this.#lose(record, `it sent no heartbeat for ${this.#options.silenceMs / 1000} s`);
      }
    }
    for (const record of this.#applications.values()) {
      if ((record.deadlineMs ?? Infinity) > this.#nowMs) continue;
      const reason = record.summary.executor
        ? "The executor that ran its driver did not come back after the master restarted."
        : "Its driver went away.";
      this.#end(record, { state: "failed", reason });
    }
  }

  /** First come, first served, each on the executor that runs the fewest drivers. */
  #assignDrivers(): void {
    for (const id of this.#waiting) {
      const executor = this.#hosts.leastLoaded();
      if (!executor) return;
      this.#changeApplication(this.#applications.get(id)!, { state: "running", executor });
    }
  }
}
