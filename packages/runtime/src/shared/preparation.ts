import { type Change, PackageState } from "#closures";
import type { BlobId, SetUpPlan } from "#plan";
import type { Shipments } from "./shipments.ts";

/** Sets a slot up as the driver was: calls what was given to `sc.setup`, and puts packages in a task's state. */
export class Preparation {
  readonly #shipments: Shipments;
  readonly #packages = new PackageState();
  readonly #called = new Set<number>();
  #state: BlobId | undefined;

  constructor(shipments: Shipments) {
    this.#shipments = shipments;
  }

  async prepare(plan: SetUpPlan | undefined, available: ReadonlySet<BlobId>): Promise<void> {
    const calls = plan?.calls.filter(({ id }) => !this.#called.has(id)) ?? [];
    // A state finds its way about packages that the calls have not changed yet.
    if (calls.length > 0) await this.enter(plan!.state, available);
    for (const { id, fn, state } of calls) {
      await this.enter(state, available);
      const { roots } = await this.#shipments.instantiate(fn, available);
      await (roots[0] as () => unknown)();
      this.#called.add(id);
    }
    await this.enter(plan?.state, available);
  }

  get state(): BlobId | undefined {
    return this.#state;
  }

  async enter(state: BlobId | undefined, available: ReadonlySet<BlobId>): Promise<void> {
    if (state === this.#state) return;
    this.#packages.undo();
    this.#state = undefined;
    if (!state) return;
    this.#packages.apply((await this.#shipments.instantiate(state, available)).roots as Change[]);
    this.#state = state;
  }
}
