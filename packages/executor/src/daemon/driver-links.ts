import { deserialize, serialize } from "node:v8";
import { status } from "@grpc/grpc-js";
import type { Logger } from "pino";
import {
  CallError,
  type ExecutorHandlers,
  type Frame,
  failCall,
  Link,
  type Opening,
  onEachMessage,
  RESUME_WITHIN_MS,
} from "#protocol";
import type { Attachment } from "../contract.ts";
import type { Executor } from "../executor.ts";

type LinkCall = Parameters<ExecutorHandlers["Link"]>[0];

interface DriverLink {
  /** That of the latest call. */
  opening: Opening;
  call?: LinkCall;
  link: Link;
  attachment: Attachment;
  /** Resolves when the application's earlier link has left nothing behind. */
  ready: Promise<void>;
  expiry?: NodeJS.Timeout;
}

export interface DriverLinksOptions {
  id: string;
  core: Executor;
  log: Logger;
  outageMs: number;
  linkClosed(): void;
}

/** Serves `Link`: joins each driver's calls to one attachment of the core, and ends it if the driver stays away. */
export class DriverLinks {
  readonly #options: DriverLinksOptions;
  /** By application. */
  readonly #links = new Map<string, DriverLink>();
  readonly #closing = new Map<string, Promise<void>>();
  #masterIsUp = false;
  #draining = false;

  constructor(options: DriverLinksOptions) {
    this.#options = options;
  }

  get size(): number {
    return this.#links.size + this.#closing.size;
  }

  serve(call: LinkCall): void {
    let entry: DriverLink | undefined;
    onEachMessage(call, (frame: Frame) => {
      if (!entry) entry = this.#open(call, frame);
      else if (entry.call !== call) return;
      else if (frame.closing) void this.#close(entry, "its driver stopped");
      else this.#guard(entry, () => entry!.link.accept(frame));
    });
    const broken = (): void => {
      if (entry?.call !== call) return;
      this.#detach(entry);
      this.#awaitDriver(entry);
    };
    call.on("end", broken).on("close", broken);
  }

  setMasterUp(up: boolean): void {
    if (up === this.#masterIsUp) return;
    this.#masterIsUp = up;
    for (const entry of this.#links.values()) if (!entry.call && entry.opening.relayed) this.#awaitDriver(entry);
  }

  drain(): void {
    this.#draining = true;
    for (const { call, link } of this.#links.values()) if (link.attached) call?.write({ draining: true });
  }

  /** Ends every link at once, so that no driver takes the tasks that die with the executor for its own failures. */
  async abandon(reason: string): Promise<void> {
    this.#draining = true;
    for (const entry of this.#links.values()) {
      if (entry.call) failCall(entry.call, new CallError(status.NOT_FOUND, reason));
      entry.link.detach();
      void this.#close(entry, reason);
    }
    await Promise.all(this.#closing.values());
  }

  #open(call: LinkCall, { opening, acknowledged }: Frame): DriverLink {
    if (opening?.executor !== this.#options.id) throw new CallError(status.NOT_FOUND, "it has taken a new identity");
    const known = this.#links.get(opening.application);
    const entry = known?.opening.link === opening.link ? known : this.#create(opening, known);
    if (opening.attempt < entry.opening.attempt) throw new CallError(status.UNAVAILABLE, "a later call came first");
    this.#detach(entry);
    clearTimeout(entry.expiry);
    entry.opening = opening;
    entry.call = call;
    void entry.ready.then(() => {
      if (entry.call !== call) return;
      call.write({ acknowledged: entry.link.received, draining: this.#draining });
      this.#guard(entry, () => entry.link.attach(call, acknowledged));
    });
    return entry;
  }

  #create(opening: Opening, earlier: DriverLink | undefined): DriverLink {
    const { application, alias, relayed } = opening;
    if (opening.resuming) throw new CallError(status.NOT_FOUND, "it had given this driver up for lost");
    if (this.#draining) throw new CallError(status.UNAVAILABLE, "it is draining");
    if (earlier) void this.#close(earlier, "its driver started afresh");
    const link = new Link(batch => attachment.receive(deserialize(batch)));
    const attachment: Attachment = this.#options.core.attach(messages => link.send(serialize(messages)), alias);
    const entry = { opening, link, attachment, ready: this.#closing.get(application) ?? Promise.resolve() };
    this.#links.set(application, entry);
    this.#options.log.info({ application, relayed }, "application joined");
    return entry;
  }

  #guard(entry: DriverLink, step: () => void): void {
    try {
      step();
    } catch (error) {
      this.#options.log.error({ application: entry.opening.application, err: error }, "a driver's link went wrong");
      void this.#close(entry, (error as Error).message);
    }
  }

  #detach(entry: DriverLink): void {
    if (entry.call) failCall(entry.call, new CallError(status.UNAVAILABLE, "the call was given up"));
    entry.call = undefined;
    entry.link.detach();
  }

  #awaitDriver(entry: DriverLink): void {
    clearTimeout(entry.expiry);
    const waitMs = entry.opening.relayed && !this.#masterIsUp ? this.#options.outageMs : RESUME_WITHIN_MS;
    entry.expiry = setTimeout(() => this.#close(entry, "its driver went away"), waitMs);
  }

  #close(entry: DriverLink, reason: string): Promise<void> {
    const { call, link, attachment, ready, opening } = entry;
    const { application } = opening;
    clearTimeout(entry.expiry);
    entry.call = undefined;
    this.#links.delete(application);
    const closed = Promise.all([ready, attachment.close()]).then(() => {
      if (this.#closing.get(application) === closed) this.#closing.delete(application);
      link.close();
      if (call) failCall(call, new CallError(status.NOT_FOUND, reason));
      this.#options.log.info({ application, reason }, "application left");
      this.#options.linkClosed();
    });
    this.#closing.set(application, closed);
    return closed;
  }
}
