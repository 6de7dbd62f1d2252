// A link numbers what it sends, so it can go on over any call: one straight to the executor, or one that the master relays.
// A route opens one call after another, and prefers the direct way. The executor is lost to this driver when it no longer
// knows the link, or when no call has carried the link for a while.
import { randomUUID } from "node:crypto";
import { setTimeout as sleep } from "node:timers/promises";
import { status } from "@grpc/grpc-js";
import { type Resolvers, withResolvers } from "#base";
import type { ExecutorId, ExecutorInfo } from "#plan";
import {
  Backoff,
  type CallError,
  dialExecutor,
  type ExecutorClient,
  type Frame,
  failureCause,
  followCall,
  isConnected,
  Link,
  type MasterClient,
  RESUME_WITHIN_MS,
} from "#protocol";
import type { FromThread, ThreadOptions } from "./thread-messages.ts";

export interface RouteContext extends Pick<ThreadOptions, "application" | "connection" | "route"> {
  /** Set while the driver is attached to it. */
  master: MasterClient | undefined;
  post(message: FromThread): void;
}

type LinkCall = ReturnType<ExecutorClient["link"]>;

/** An address that drops packets fails slowly, so the link starts relayed after this, and moves if it answers. */
const DIRECT_HEAD_START_MS = 150;

/** Keeps one link to one executor going, over whichever way is open, until the executor is lost. */
export class ExecutorRoute {
  readonly alias: ExecutorId;
  readonly link: Link;
  /** Resolves when the executor has joined, or has failed to once. */
  readonly firstTry: Resolvers = withResolvers();
  everJoined = false;
  /** Why the last try failed. */
  failure: string | undefined;

  readonly #executor: ExecutorInfo;
  readonly #context: RouteContext;
  readonly #id = randomUUID();
  readonly #over = new AbortController();
  #attempt = 0;
  #direct: ExecutorClient | undefined;
  #dialling: Promise<void> | undefined;
  #current: { call: LinkCall; relayed: boolean; ended: Promise<CallError> } | undefined;
  #wasRelayed = false;
  #draining = false;
  #expiry: NodeJS.Timeout | undefined;

  constructor(executor: ExecutorInfo, alias: ExecutorId, context: RouteContext) {
    this.#executor = executor;
    this.alias = alias;
    this.#context = context;
    this.link = new Link(batch => context.post({ type: "batch", executor: alias, batch }));
  }

  get joined(): boolean {
    return this.everJoined && !this.#over.signal.aborted;
  }

  /** Resolves when the route is over. One that never joined is over after one try. */
  async run(): Promise<void> {
    const { signal } = this.#over;
    const backoff = new Backoff();
    while (!signal.aborted) {
      await this.#dialDirect();
      const ending = signal.aborted ? undefined : await this.#carry();
      const wasCarried = this.link.attached;
      this.link.detach();
      if (signal.aborted) break;
      if (ending) this.failure = failureCause(ending);
      // The call was cancelled here, to make way for a direct one.
      const moving = this.#current?.relayed && this.#direct;
      this.#current = undefined;
      if (ending?.code === status.NOT_FOUND || ending?.code === status.DATA_LOSS || !(this.everJoined || moving)) {
        this.abandon(this.failure ?? "it cannot be reached");
      } else if (wasCarried) {
        backoff.reset();
        this.#startExpiry();
      } else if (!moving) await backoff.wait(signal);
    }
    this.#direct?.close();
  }

  masterChanged(): void {
    if (this.joined && !this.link.attached && this.#wasRelayed) this.#startExpiry();
  }

  /** Gives the executor up without a word to it. */
  abandon(reason: string): void {
    this.#end(reason);
    this.#current?.call.cancel();
  }

  /** Resolves when the executor has ended the application's slots and deleted its files. */
  async close(reason: string): Promise<void> {
    if (this.#over.signal.aborted) return;
    const current = this.#current;
    this.#end(reason);
    current?.call.write({ closing: true });
    await current?.ended;
  }

  #end(reason: string): void {
    if (this.joined) this.#context.post({ type: "lost", executor: this.alias, reason });
    this.#over.abort();
    clearTimeout(this.#expiry);
    this.link.close();
    this.firstTry.resolve();
  }

  #startExpiry(): void {
    const { master, connection } = this.#context;
    const waitMs = this.#wasRelayed && !master ? connection["hibana.master.outageTimeout"] : RESUME_WITHIN_MS;
    clearTimeout(this.#expiry);
    this.#expiry = setTimeout(() => this.abandon(`its connection broke (${this.failure})`), waitMs);
  }

  async #dialDirect(): Promise<void> {
    const { route, connection } = this.#context;
    if (route === "relay" || (this.#direct && isConnected(this.#direct))) return;
    this.#direct = undefined;
    this.#dialling ??= dialExecutor(this.#executor, connection)
      .then(
        client => {
          if (this.#over.signal.aborted) return client.close();
          this.#direct = client;
          this.#current?.call.cancel();
        },
        error => void (this.failure = error.message),
      )
      .finally(() => (this.#dialling = undefined));
    await Promise.race([this.#dialling, ...(route === "auto" ? [sleep(DIRECT_HEAD_START_MS)] : [])]);
  }

  /** Carries the link on one call, and resolves with the reason for its end, or with nothing if no way is open. */
  #carry(): Promise<CallError> | undefined {
    const { application, connection, route, master } = this.#context;
    const direct = this.#direct && isConnected(this.#direct) ? this.#direct : undefined;
    const call = direct ? direct.link() : route === "direct" ? undefined : master?.relay();
    if (!call) return undefined;
    const relayed = !direct;
    const opening = {
      executor: this.#executor.id,
      alias: this.alias,
      application: application.id,
      link: this.#id,
      attempt: ++this.#attempt,
      resuming: this.everJoined,
      relayed,
    };
    call.write({ opening, acknowledged: this.link.received });
    const ended = followCall(call, connection["spark.network.timeout"], (frame: Frame) => {
      if (this.#over.signal.aborted) return;
      if (!this.link.attached) this.#opened(call, frame, relayed);
      if (frame.draining && !this.#draining) {
        this.#draining = true;
        this.#context.post({ type: "draining", executor: this.alias });
      }
      this.link.accept(frame);
    });
    this.#current = { call, relayed, ended };
    return ended;
  }

  #opened(call: LinkCall, { acknowledged }: Frame, relayed: boolean): void {
    clearTimeout(this.#expiry);
    this.#wasRelayed = relayed;
    this.link.attach(call, acknowledged);
    if (this.everJoined) return;
    this.everJoined = true;
    this.#context.post({ type: "joined", executor: { ...this.#executor, id: this.alias } });
    this.firstTry.resolve();
  }
}
