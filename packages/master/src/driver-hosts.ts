/** Which executor runs the driver of which submitted application, and which have room for another. */
export class DriverHosts {
  readonly #drivers = new Map<string, Set<string>>();
  readonly #limits = new Map<string, number>();
  /** The executors that have room, by how many drivers they run. */
  readonly #byLoad: Set<string>[] = [];

  driversOn(executor: string): string[] {
    return [...(this.#drivers.get(executor) ?? [])];
  }

  leastLoaded(): string | undefined {
    return this.#byLoad
      .find(executors => executors?.size > 0)
      ?.values()
      .next().value;
  }

  /** With 0, the executor takes no more. */
  setLimit(executor: string, maxDrivers: number): void {
    this.#refile(executor, () =>
      maxDrivers > 0 ? this.#limits.set(executor, maxDrivers) : this.#limits.delete(executor),
    );
  }

  setRunning(executor: string, application: string, running: boolean): void {
    this.#refile(executor, () => {
      const drivers = this.#drivers.get(executor) ?? new Set();
      if (running) drivers.add(application);
      else drivers.delete(application);
      if (drivers.size > 0) this.#drivers.set(executor, drivers);
      else this.#drivers.delete(executor);
    });
  }

  #refile(executor: string, change: () => void): void {
    const load = (): number => this.#drivers.get(executor)?.size ?? 0;
    this.#byLoad[load()]?.delete(executor);
    change();
    if (load() < (this.#limits.get(executor) ?? 0)) (this.#byLoad[load()] ??= new Set()).add(executor);
  }
}
