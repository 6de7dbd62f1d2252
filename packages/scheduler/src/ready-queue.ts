interface Queued {
  state: string;
}

/** Work may stand in several lines at once, so a line skips whatever is no longer ready. */
class Line<Work extends Queued> {
  #works: Work[] = [];
  #head = 0;

  push(work: Work): void {
    this.#works.push(work);
  }

  take(): Work | undefined {
    while (this.#head < this.#works.length) {
      const work = this.#works[this.#head++];
      if (work.state === "ready") return work;
    }
    this.#works.length = 0;
    this.#head = 0;
    return undefined;
  }
}

/** A stage's partitions whose inputs are all there, by where they had best run. */
export class ReadyQueue<Work extends Queued, Executor> {
  size = 0;
  /** When the queue was last empty. */
  sinceMs = 0;
  readonly #anywhere = new Line<Work>();
  readonly #withPreference = new Line<Work>();
  readonly #local = new Map<Executor, Line<Work>>();

  add(work: Work, preferred: readonly Executor[], nowMs: number): void {
    work.state = "ready";
    if (this.size++ === 0) this.sinceMs = nowMs;
    (preferred.length > 0 ? this.#withPreference : this.#anywhere).push(work);
    for (const executor of preferred) {
      if (!this.#local.has(executor)) this.#local.set(executor, new Line<Work>());
      this.#local.get(executor)!.push(work);
    }
  }

  take(executor: Executor, mayTakeOthers: boolean): Work | undefined {
    const work =
      this.#local.get(executor)?.take() ??
      this.#anywhere.take() ??
      (mayTakeOthers ? this.#withPreference.take() : undefined);
    if (work) this.size--;
    return work;
  }
}
