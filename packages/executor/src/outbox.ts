import type { ExecutorMessage } from "#plan";
import type { SendToDriver } from "./contract.ts";

/** How much console output may be on its way to a driver before tasks wait. */
const MAX_UNSENT_CHARS = 2 ** 20;
/** How long a message waits for those that are expected at any moment. */
const COMPANY_WAIT_MS = 5;

/** Sends a driver everything that one event gave rise to, together. */
export class Outbox {
  readonly #send: SendToDriver;
  readonly #onRoom: () => void;
  #messages: ExecutorMessage[] = [];
  #queuedChars = 0;
  #unsentChars = 0;
  #isFlushDue = false;
  #waitTimer: NodeJS.Timeout | undefined;

  constructor(send: SendToDriver, onRoom: () => void) {
    this.#send = send;
    this.#onRoom = onRoom;
  }

  get full(): boolean {
    return this.#unsentChars > MAX_UNSENT_CHARS;
  }

  add(message: ExecutorMessage): void {
    if (message.type === "console") {
      this.#queuedChars += message.text.length;
      this.#unsentChars += message.text.length;
    }
    this.#messages.push(message);
    if (!this.#isFlushDue) queueMicrotask(() => this.#flush());
    this.#isFlushDue = true;
  }

  /** For a message that others are about to follow. */
  addUnhurried(message: ExecutorMessage): void {
    this.#messages.push(message);
    this.#waitTimer ??= setTimeout(() => this.#flush(), COMPANY_WAIT_MS);
  }

  #flush(): void {
    clearTimeout(this.#waitTimer);
    this.#waitTimer = undefined;
    this.#isFlushDue = false;
    const messages = this.#messages;
    const chars = this.#queuedChars;
    this.#messages = [];
    this.#queuedChars = 0;
    const sending = this.#send(messages);
    if (!chars) return;
    void Promise.resolve(sending).then(() => {
      const wasFull = this.full;
      this.#unsentChars -= chars;
      if (wasFull && !this.full) this.#onRoom();
    });
  }
}
