import path from "node:path";
import { type Resolvers, withResolvers } from "#base";
import type { ApplicationSpec, ExecutorId } from "#plan";
import { Application, type Host } from "./application.ts";
import type { Attachment, ExecutorOptions, ExecutorStatus, FetchRequest, SendToDriver } from "./contract.ts";
import { MemoryPlan } from "./memory.ts";
import { Reaper } from "./reaper.ts";
import type { Slot } from "./slot/slot.ts";
import { Spares } from "./slot/spares.ts";
import { MAX_SPARES, Supervisor } from "./slot/supervisor.ts";
import { BlockCache } from "./storage/block-cache.ts";
import { discardFolder, makePrivateFolder } from "./storage/files.ts";
import { PackageCache } from "./storage/package-cache.ts";
import { clearLeftovers, makeWorkFolder } from "./storage/work-folder.ts";
import { serveItems } from "./transfer/serve.ts";

/** Runs the tasks of any number of applications in slots, and keeps their blocks. It runs no user code and knows no transport. */
export class Executor {
  readonly #host: Host;
  readonly #embedded: boolean;
  readonly #folder: string;
  readonly #reaper: Reaper;
  readonly #supervisor: Supervisor;
  /** Those that are closing too, since their tasks still hold cores. Oldest first. */
  readonly #applications = new Set<Application>();
  readonly #closing = new Map<Application, Promise<void>>();
  #lastApplication = 0;
  #lastTurn = 0;
  #drained: Resolvers | undefined;
  #stopped: Promise<void> | undefined;

  constructor({ id, cores, memoryBytes, workDir, peers, log, embedded = false }: ExecutorOptions) {
    this.#embedded = embedded;
    this.#folder = makeWorkFolder(workDir);
    this.#reaper = new Reaper(this.#folder, log);
    const memory = new MemoryPlan(memoryBytes, cores, embedded);
    const spares = new Spares({ memory: memory.slot(1), env: {} }, this.#reaper, log);
    this.#host = {
      id,
      cores,
      memory,
      cache: new BlockCache(memory.cacheBytes),
      spares,
      peers,
      log,
      packages: new PackageCache(makePrivateFolder(this.#folder, "packages")),
      schedule: () => this.#schedule(),
    };
    this.#supervisor = new Supervisor({ cores, memoryBytes, embedded, spares, log, slots: () => this.#slots() });
    void clearLeftovers(workDir);
  }

  /** `id` is the name by which this driver knows the executor. One that has lost its link comes back under another. */
  attach(send: SendToDriver, id: ExecutorId = this.#host.id): Attachment {
    let application: Application | undefined;
    let closed: Promise<void> | undefined;
    return {
      receive: messages => {
        if (closed || this.#stopped) return;
        for (const message of messages) {
          if (message.type === "open") application ??= this.#open(message.application, send, id);
          else if (application) application.receive(message);
          else throw new Error('A driver must send "open" first');
        }
        this.#schedule();
      },
      close: () => (closed ??= application ? this.#close(application) : Promise.resolve()),
    };
  }

  /** Answers a peer. A request reaches only the files of the application that it names. */
  async *serve({ application: id, items }: FetchRequest): AsyncGenerator<Uint8Array> {
    const application = [...this.#applications].findLast(candidate => candidate.id === id);
    yield* serveItems(items, item => application?.pathOf(item));
  }

  /** Takes no more tasks, and resolves when those that are running have ended. Blocks are still served. */
  drain(): Promise<void> {
    if (!this.#drained) {
      this.#drained = withResolvers();
      for (const application of this.#applications) application.refuseTasks();
      this.#schedule();
    }
    return this.#drained.promise;
  }

  /** Resolves when every process and file is gone. */
  stop(): Promise<void> {
    this.#stopped ??= this.#stop();
    return this.#stopped;
  }

  status(): ExecutorStatus {
    const { cache, spares } = this.#host;
    const applications = Array.from(this.#applications, application => application.status());
    return {
      draining: this.#drained !== undefined,
      coresInUse: applications.reduce((sum, { coresInUse }) => sum + coresInUse, 0),
      slots: [...this.#slots().map(slot => slot.process), ...spares.processes].flatMap(process => process.pid ?? []),
      cachedBytes: cache.usedBytes,
      cacheBudgetBytes: cache.budgetBytes,
      applications,
    };
  }

  #slots(): Slot[] {
    return [...this.#applications].flatMap(application => [...application.slots.all]);
  }

  #open(spec: ApplicationSpec, send: SendToDriver, id: ExecutorId): Application {
    const application = new Application(
      { ...this.#host, id },
      spec,
      path.join(this.#folder, `app${++this.#lastApplication}`),
      send,
    );
    this.#applications.add(application);
    if (this.#drained) application.refuseTasks();
    // They start while the driver prepares its first job.
    if (this.#embedded) application.startSlots(MAX_SPARES);
    return application;
  }

  #close(application: Application): Promise<void> {
    let closing = this.#closing.get(application);
    if (!closing) {
      closing = application.close().then(async () => {
        this.#applications.delete(application);
        this.#schedule();
        this.#supervisor.wake();
        if (!this.#stopped) {
          await application.removeFiles();
          this.#prunePackages();
        }
        this.#closing.delete(application);
      });
      this.#closing.set(application, closing);
      this.#schedule();
    }
    return closing;
  }

  #prunePackages(): void {
    const [oldest] = this.#applications;
    this.#host.packages
      .prune(oldest?.openedAt ?? Date.now())
      .catch(error => this.#host.log.debug({ err: error }, "The package cache changed while it was pruned"));
  }

  async #stop(): Promise<void> {
    this.#supervisor.stop();
    await Promise.all([
      this.#host.spares.clear(),
      ...Array.from(this.#applications, application => this.#close(application)),
    ]);
    await this.#reaper.finish();
    await discardFolder(this.#folder);
  }

  /** Each free core goes to the application that holds the fewest, and among equals to the one that has waited longest. */
  #schedule(): void {
    for (;;) {
      let free = this.#host.cores;
      let next: Application | undefined;
      for (const application of this.#applications) {
        free -= application.coresInUse;
        if (application.prepare() && (!next || goesBefore(application, next))) next = application;
      }
      if (free === this.#host.cores) this.#drained?.resolve();
      // Cores are left free for a task that needs several, or smaller tasks would pass it for ever.
      if (!next || next.cpus > free) break;
      next.lastTurn = ++this.#lastTurn;
      next.runNext();
      this.#supervisor.wake();
    }
    this.#announceShares();
  }

  #announceShares(): void {
    let active = 0;
    for (const application of this.#applications) if (application.hasTasks) active++;
    for (const application of this.#applications) {
      application.setShare(Math.ceil(this.#host.cores / (application.hasTasks ? active : active + 1)));
    }
  }
}

function goesBefore(a: Application, b: Application): boolean {
  return (a.coresInUse - b.coresInUse || a.lastTurn - b.lastTurn) < 0;
}
