/** Resolves when `work` settles, however it does, or when `signal` is aborted. */
function endOf(work: Promise<void>, signal: AbortSignal | undefined): Promise<void> {
  return new Promise(resolve => {
    const end = (): void => {
      signal?.removeEventListener("abort", end);
      resolve();
    };
    signal?.addEventListener("abort", end);
    work.then(end, end);
  });
}

/** Work that several actions may need at once. One does it; if it fails or is cancelled, the next takes over. */
export class SharedWork {
  #running?: Promise<void>;

  async ensure(isDone: () => boolean, work: () => Promise<void>, signal?: AbortSignal): Promise<void> {
    while (!isDone()) {
      signal?.throwIfAborted();
      if (this.#running) await endOf(this.#running, signal);
      else await (this.#running = work().finally(() => (this.#running = undefined)));
    }
  }
}
