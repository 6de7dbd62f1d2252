import type { Backend, DriverMessage, ExecutorId, ExecutorInfo } from "#plan";

/** How long a message that only tidies up waits for another to travel with, and so saves waking an executor. */
const TIDY_DELAY_MS = 50;
const TIDYING = new Set<DriverMessage["type"]>(["drop-stage", "drop-shuffle"]);

interface Link {
  info: ExecutorInfo;
  waiting: DriverMessage[];
  /** How many of the recent joiners it has been told of. Unset until it has been told of any peer. */
  joinersTold?: number;
}

/** The live executors, and the messages that wait to go to each in one batch. */
export class Outbox {
  readonly #backend: Backend;
  readonly #onWaiting: () => void;
  readonly #links = new Map<ExecutorId, Link>();
  readonly #due = new Set<Link>();
  /** Those that have joined since the last loss. */
  #joiners: ExecutorInfo[] = [];
  #executors?: ExecutorInfo[];
  #tidyTimer?: NodeJS.Timeout;

  /** `onWaiting` must see to it that `flush` is called soon. */
  constructor(backend: Backend, onWaiting: () => void) {
    this.#backend = backend;
    this.#onWaiting = onWaiting;
  }

  get executors(): ExecutorInfo[] {
    return (this.#executors ??= [...this.#links.values()].map(({ info }) => info));
  }

  has(executor: ExecutorId): boolean {
    return this.#links.has(executor);
  }

  /** The others hear of it with their next message, so that a thousand executors can join one by one. */
  add(info: ExecutorInfo): void {
    this.#links.set(info.id, { info, waiting: [] });
    this.#joiners.push(info);
    this.#executors = undefined;
  }

  /** The others hear of it at once, since they may be waiting for a block from it. */
  remove(executor: ExecutorId): void {
    this.#due.delete(this.#links.get(executor)!);
    if (!this.#links.delete(executor)) return;
    this.#executors = undefined;
    for (const link of this.#links.values()) {
      if (link.joinersTold === undefined) continue;
      this.#touch(link, executor);
      link.joinersTold = 0;
    }
    this.#joiners = [];
  }

  send(executor: ExecutorId, message: DriverMessage): void {
    const link = this.#links.get(executor);
    if (!link) return;
    if (!TIDYING.has(message.type)) this.#touch(link);
    else this.#tidyTimer ??= setTimeout(() => this.#sendLeftovers(), TIDY_DELAY_MS).unref();
    const last = link.waiting.at(-1);
    if (message.type === "drop-blocks" && last?.type === "drop-blocks") last.blocks.push(...message.blocks);
    else link.waiting.push(message);
  }

  flush(): void {
    for (const link of this.#due) {
      this.#due.delete(link);
      this.#backend.send(link.info.id, link.waiting.splice(0));
    }
  }

  #sendLeftovers(): void {
    this.#tidyTimer = undefined;
    for (const link of this.#links.values()) if (link.waiting.length > 0) this.#touch(link);
  }

  #touch(link: Link, left?: ExecutorId): void {
    if (left || link.joinersTold !== this.#joiners.length) {
      const joined = link.joinersTold === undefined ? this.executors : this.#joiners.slice(link.joinersTold);
      link.joinersTold = this.#joiners.length;
      link.waiting.push({ type: "peers", joined, left });
    }
    this.#due.add(link);
    this.#onWaiting();
  }
}
