import { AsyncLocalStorage } from "node:async_hooks";
import { HibanaError } from "#base";
import { LocalBackend } from "#executor";
import type { ApplicationSpec, Backend, NodeId } from "#plan";
import { findToken } from "#protocol";
import { type ClassRegistry, decodeRecords, encodeRecords } from "#records";
import { resolveSession, SecretMask, type SessionConfig, type Settings, secretsIn } from "#settings";
import { StatusTracker } from "../context/status-tracker.ts";
import { Engine } from "../engine/index.ts";
import { Progress } from "../monitoring/progress.ts";
import { QueryLog } from "../monitoring/query-log.ts";
import { type Monitor, Recorder } from "../monitoring/recorder.ts";
import { AddedFiles } from "../shared/added-files.ts";
import { AccumulatorRegistry } from "./accumulator-registry.ts";
import { type HeldId, holdApplicationId } from "./application-id.ts";
import { Cleaner } from "./cleaner.ts";
import { JobControl } from "./job-control.ts";
import { Log } from "./log.ts";
import { Shipping } from "./shipping.ts";

export type MonitorFactory = (application: Application) => Promise<Monitor[]>;

type WatchedBackend = Backend & Partial<Monitor> & { uiUrl?: string };

async function backendFor({ master, connection }: SessionConfig, log: Log): Promise<WatchedBackend> {
  if (master.kind === "local") return new LocalBackend({ cores: master.cores });
  const { ClusterBackend } = await import("../cluster/backend.ts");
  return new ClusterBackend(master.address, connection, message => log.write("WARN", message));
}

async function startEngine(
  backend: Backend,
  id: string,
  { name, settings, env, master }: SessionConfig,
): Promise<Engine> {
  const spec: ApplicationSpec = { id, name, settings, env };
  const starting = Engine.start(backend, spec);
  // Local slots inherit it. It is slow to find, and not needed before an executor joins, so the connecting starts first.
  if (master.kind !== "local") spec.region = ownRegion();
  return starting;
}

function ownRegion(): ApplicationSpec["region"] {
  const { timeZone, locale } = new Intl.DateTimeFormat().resolvedOptions();
  // A zone that is given as a POSIX rule has no name.
  return { timeZone: timeZone ?? process.env.TZ ?? "UTC", locale };
}

/** Everything that one session's context, RDDs and shared variables have in common. Users never see it. */
export class Application {
  readonly id: string;
  readonly config: SessionConfig;
  readonly startTimeMs: number = Date.now();
  readonly engine: Engine;
  readonly cleaner: Cleaner;
  readonly shipping: Shipping;
  readonly accumulators: AccumulatorRegistry;
  readonly addedFiles: AddedFiles;
  readonly jobs: JobControl = new JobControl();
  readonly status: StatusTracker;
  readonly queries: QueryLog = new QueryLog();
  readonly log: Log;
  /** For whatever of the program's is kept or shown outside this process. */
  readonly secrets: SecretMask;
  checkpointDirectory: string | null = null;
  /** Set by whatever serves the application's pages. */
  uiWebUrl: string | null = null;
  readonly #ids = { rdd: 0, node: 0, blob: 0, variable: 0 };
  readonly #sessionSettings = new AsyncLocalStorage<Settings>();
  readonly #releaseId: () => void;
  readonly #progress?: Progress;
  #recorder?: Recorder;
  #stopping?: Promise<void>;

  private constructor({ id, release }: HeldId, config: SessionConfig, engine: Engine, log: Log) {
    this.id = id;
    this.#releaseId = release;
    this.config = config;
    this.engine = engine;
    this.log = log;
    this.secrets = new SecretMask(secretsIn(config.conf, process.env));
    this.cleaner = new Cleaner(engine);
    this.shipping = new Shipping(engine, this.cleaner, config);
    this.accumulators = new AccumulatorRegistry(frames => this.decode(frames)[0]);
    this.addedFiles = new AddedFiles(engine);
    this.status = new StatusTracker(engine, stack => this.shipping.mapStack(stack));
    if (config.settings["spark.ui.showConsoleProgress"]) this.#progress = new Progress(this.status, config.settings);
    engine.subscribe(event => {
      log.observe(event);
      this.queries.observe(event);
      this.#progress?.observe(event);
    });
  }

  /** `conf` holds what the builder was given. */
  static async start(conf: Record<string, unknown>, monitorsFor: MonitorFactory): Promise<Application> {
    const config = resolveSession(conf);
    const { settings } = config;
    const log = new Log(settings["spark.log.level"]);
    for (const warning of config.warnings) log.write("WARN", warning);
    const backend = await backendFor(config, log);
    const held = holdApplicationId(config.master);
    const engine = await startEngine(backend, held.id, config).catch(error => {
      held.release();
      throw error;
    });
    const application = new Application(held, config, engine, log);
    try {
      const monitors = await monitorsFor(application);
      // The pages of local mode may just have made the token.
      if (config.master.kind !== "local" || application.uiWebUrl) application.secrets.add(findToken(config.connection));
      if (backend.report && settings["spark.ui.enabled"] !== false) {
        monitors.push({ report: backend.report.bind(backend) });
        if (backend.uiUrl) application.uiWebUrl = `${backend.uiUrl}/applications/${encodeURIComponent(held.id)}`;
      }
      if (monitors.length > 0) application.#recorder = new Recorder(application, monitors);
      for (const path of settings["spark.files"]) await application.addedFiles.add(path);
    } catch (error) {
      await application.stop();
      throw error;
    }
    return application;
  }

  get settings(): Settings {
    return this.#sessionSettings.getStore() ?? this.config.settings;
  }

  /** Runs work for a SQL session. All that it starts sees the session's settings as `settings`. */
  withSettings<T>(settings: Settings, work: () => T): T {
    return this.#sessionSettings.run(settings, work);
  }

  get classes(): ClassRegistry {
    return this.shipping.classes;
  }

  get defaultParallelism(): number {
    const least = this.config.master.kind === "local" ? 1 : 2;
    return this.settings["spark.default.parallelism"] ?? Math.max(this.engine.totalCores, least);
  }

  get isStopped(): boolean {
    return this.#stopping !== undefined;
  }

  nextId(kind: "rdd" | "node" | "blob" | "variable"): number {
    return this.#ids[kind]++;
  }

  encode(records: unknown[]): Uint8Array {
    return encodeRecords(records, this.classes);
  }

  decode<T>(frames: Uint8Array): T[] {
    return decodeRecords(frames, this.classes) as T[];
  }

  /** For the pages, which otherwise learn a name only from the next job. */
  noteName(node: NodeId, name: string): void {
    this.#recorder?.rename(node, name);
  }

  requireRunning(): void {
    if (!this.isStopped) return;
    throw new HibanaError("The session has been stopped. Start another with SparkSession.builder().getOrCreate().");
  }

  stop(): Promise<void> {
    this.cleaner.stop();
    this.addedFiles.forget();
    return (this.#stopping ??= this.engine.stop(() => this.#stopWatching()).finally(this.#releaseId));
  }

  #stopWatching(): void {
    this.#progress?.stop();
    this.#recorder?.stop();
  }
}
