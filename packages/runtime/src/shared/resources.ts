export interface ResourceData {
  create(): unknown;
  dispose?(value: unknown): unknown;
}

/** The resources of one slot. Each is made when first asked for, and outlives the task that asked. */
export class Resources {
  readonly #made = new Map<string, { value: Promise<unknown>; data: ResourceData }>();

  get(id: string, data: ResourceData): Promise<unknown> {
    let made = this.#made.get(id);
    if (!made) {
      this.#made.set(id, (made = { value: Promise.resolve().then(() => data.create()), data }));
      // Forgotten on failure, so that a retry makes it again.
      made.value.catch(() => this.#made.delete(id));
    }
    return made.value;
  }

  /** The last made goes first, as it may use the others. */
  async dispose(): Promise<void> {
    const made = [...this.#made.values()].reverse();
    this.#made.clear();
    for (const { value, data } of made) {
      try {
        await data.dispose?.(await value);
      } catch (error) {
        console.error("A resource could not be disposed:", error);
      }
    }
  }
}
