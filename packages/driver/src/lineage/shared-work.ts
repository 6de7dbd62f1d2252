import { once } from "node:events";

/** Work that several actions may need at once. One does it; if it fails or is cancelled, the next takes over. */
export class SharedWork {
  #running?: Promise<void>;

  async ensure(isDone: () => boolean, work: () => Promise<void>, signal?: AbortSignal): Promise<void> {
    while (!isDone()) {
      signal?.throwIfAborted();
      if (this.#running) {
        await Promise.race([this.#running.catch(() => {}), ...(signal ? [once(signal, "abort")] : [])]);
        continue;
      }
      await (this.#running = work().finally(() => (this.#running = undefined)));
    }
  }
}
