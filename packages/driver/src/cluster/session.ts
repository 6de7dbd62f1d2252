import { setTimeout as sleep } from "node:timers/promises";
import { HibanaError } from "#base";
import type { ExecutorId, ExecutorInfo } from "#plan";
import {
  Backoff,
  batchFormat,
  type CallError,
  type DriverNews,
  dialMaster,
  executorAlias,
  executorOfAlias,
  followCall,
  type MasterClient,
  type Membership,
  masterPatience,
  refusalOf,
  unreachableMaster,
} from "#protocol";
import { EventQueue } from "./event-queue.ts";
import { ExecutorRoute, type RouteContext } from "./executor-route.ts";
import type { FromThread, ThreadOptions } from "./thread-messages.ts";

/** Past this, executors are made to wait for the main thread. */
const MAX_UNCONSUMED_BYTES = 16 * 2 ** 20;
/** A session starts without an executor that takes longer than this to answer. It joins when it does. */
const FIRST_JOIN_MS = 3000;
const FAREWELL_MS = 5000;
/** Keeps an executor that refuses every link from being dialled in a tight loop. */
const REJOIN_DELAY_MS = 250;
const TRIES_BEFORE_WARNING = 3;

/** A driver's session with the master, and a route to each executor that the master names. */
export class ClusterSession {
  readonly events: EventQueue = new EventQueue();
  readonly #options: ThreadOptions;
  readonly #post: (message: FromThread) => void;
  readonly #context: RouteContext;
  readonly #stopping = new AbortController();
  /** By the executor's own id. */
  readonly #routes = new Map<ExecutorId, ExecutorRoute>();
  readonly #losses = new Map<ExecutorId, number>();
  readonly #failedTries = new Map<ExecutorId, number>();
  /** Those that take new applications, by the master's word. */
  #listed = new Map<ExecutorId, ExecutorInfo>();
  #attachment: { call: ReturnType<MasterClient["attach"]>; ended: Promise<CallError> } | undefined;
  #everAttached = false;
  #unconsumedBytes = 0;

  constructor(options: ThreadOptions, post: (message: FromThread) => void) {
    this.#options = options;
    this.#post = post;
    this.#context = { ...options, master: undefined, post: message => this.#forward(message) };
  }

  start(): void {
    this.#stayAttached().catch(error => this.#fail(error));
  }

  send(alias: ExecutorId, batch: Uint8Array): void {
    void this.#routeOf(alias)?.link.send(batch);
  }

  consumed(bytes: number): void {
    this.#countUnconsumed(-bytes);
  }

  release(alias: ExecutorId): void {
    void this.#routeOf(alias)?.close("it has drained");
  }

  async stop(exitCode: number): Promise<void> {
    this.#stopping.abort();
    const attachment = this.#context.master && this.#attachment;
    this.events.drain();
    this.events.connect(undefined);
    attachment?.call.write({ goodbye: { exitCode } });
    const closings = [...this.#routes.values()].map(route => route.close("the driver stopped"));
    await Promise.race([Promise.all([attachment?.ended, ...closings]), sleep(FAREWELL_MS)]);
  }

  #fail(error: Error): void {
    if (!(error instanceof HibanaError)) throw error;
    this.#post({ type: "ended", message: error.message });
  }

  #routeOf(alias: ExecutorId): ExecutorRoute | undefined {
    const route = this.#routes.get(executorOfAlias(alias));
    return route?.alias === alias ? route : undefined;
  }

  #forward(message: FromThread): void {
    if (message.type === "batch") this.#countUnconsumed(message.batch.length);
    this.#post(message);
  }

  #countUnconsumed(bytes: number): void {
    const wasHolding = this.#unconsumedBytes > MAX_UNCONSUMED_BYTES;
    this.#unconsumedBytes += bytes;
    const holding = this.#unconsumedBytes > MAX_UNCONSUMED_BYTES;
    if (holding !== wasHolding) for (const route of this.#routes.values()) route.link.hold(holding);
  }

  /** Once started, a driver that still has executors needs no master, and waits for it for as long as it takes. */
  async #stayAttached(): Promise<void> {
    const { masterAddress, connection } = this.#options;
    const { signal } = this.#stopping;
    const backoff = new Backoff();
    let giveUpMs = Date.now() + masterPatience(connection).retryMs;
    while (!signal.aborted) {
      const master = dialMaster(masterAddress, connection);
      const ending = await this.#attach(master);
      this.events.connect(undefined);
      if (signal.aborted) return;
      if (this.#context.master) {
        backoff.reset();
        giveUpMs = Date.now() + connection["hibana.master.outageTimeout"];
        this.#setMaster(undefined);
      }
      const refusal = refusalOf(ending, masterAddress, connection);
      if (refusal) throw refusal;
      master.close();
      if (Date.now() >= giveUpMs && ![...this.#routes.values()].some(route => route.joined)) {
        throw unreachableMaster(ending, masterAddress, connection);
      }
      await backoff.wait(signal);
    }
  }

  #attach(master: MasterClient): Promise<CallError> {
    const { application, connection } = this.#options;
    const call = master.attach();
    call.write({ hello: { application: application.id, name: application.name, batchFormat: batchFormat() } });
    const ended = followCall(call, masterPatience(connection).answerMs, (news: DriverNews) => {
      const { membership, executorChanged, eventsStored, cancelJob } = news;
      if (executorChanged) this.#change(executorChanged);
      if (eventsStored) this.events.confirm(eventsStored.sequence);
      if (cancelJob) this.#post({ type: "cancel", job: cancelJob.job });
      if (!membership) return;
      if (!this.#context.master) {
        this.#setMaster(master);
        if (!this.#stopping.signal.aborted) this.events.connect(events => call.write({ events }));
      }
      if (URL.canParse(membership.uiUrl)) this.#post({ type: "ui", url: membership.uiUrl });
      this.#update(membership);
      if (!this.#everAttached) this.#awaitFirstExecutors().catch(error => this.#fail(error));
      this.#everAttached = true;
    });
    this.#attachment = { call, ended };
    return ended;
  }

  #setMaster(master: MasterClient | undefined): void {
    this.#context.master = master;
    for (const route of this.#routes.values()) route.masterChanged();
  }

  #update({ executors, lost }: Membership): void {
    this.#listed = new Map(executors.map(executor => [executor.id, executor]));
    for (const [id, reason] of Object.entries(lost)) this.#routes.get(id)?.abandon(reason);
    for (const id of this.#listed.keys()) this.#openRoute(id);
  }

  #change({ id, address, cores, memoryBytes, state, reason }: NonNullable<DriverNews["executorChanged"]>): void {
    if (state === "alive") this.#listed.set(id, { id, address, cores, memoryBytes });
    else this.#listed.delete(id);
    if (state === "lost") this.#routes.get(id)?.abandon(reason!);
    this.#openRoute(id);
  }

  /** An executor that this driver lost, but the master did not, joins again under a new name with nothing stored. */
  #openRoute(id: ExecutorId): void {
    const executor = this.#listed.get(id);
    if (!executor || this.#routes.has(id) || this.#stopping.signal.aborted || !this.#context.master) return;
    const losses = this.#losses.get(id) ?? 0;
    const route = new ExecutorRoute(executor, executorAlias(id, losses), this.#context);
    route.link.hold(this.#unconsumedBytes > MAX_UNCONSUMED_BYTES);
    this.#routes.set(id, route);
    void route.run().then(async () => {
      if (route.everJoined) this.#losses.set(id, losses + 1);
      await sleep(REJOIN_DELAY_MS);
      this.#routes.delete(id);
      this.#countRefusal(id, route);
      this.#openRoute(id);
    });
  }

  /** An executor that the master lists but that cannot be used would otherwise look like one that is not there. */
  #countRefusal(id: ExecutorId, { everJoined, failure }: ExecutorRoute): void {
    const tries = everJoined ? 0 : (this.#failedTries.get(id) ?? 0) + 1;
    this.#failedTries.set(id, tries);
    if (tries !== TRIES_BEFORE_WARNING || !this.#listed.has(id)) return;
    this.#post({ type: "warning", message: `Cannot use ${id} (${failure}). Check its --host and --advertise-host.` });
  }

  async #awaitFirstExecutors(): Promise<void> {
    const routes = [...this.#routes.values()];
    await Promise.race([Promise.all(routes.map(route => route.firstTry.promise)), sleep(FIRST_JOIN_MS)]);
    if (
      this.#options.route === "direct" &&
      routes.length &&
      routes.every(route => !route.everJoined && route.failure)
    ) {
      throw new HibanaError(`${routes[0].failure}. Leave hibana.driver.route at auto to go through the master.`);
    }
    this.#post({ type: "ready" });
  }
}
