import type { ExecutorId, MapOutput, TaskId, TaskOutcome } from "#plan";
import type { Attempt } from "./task-queue.ts";

interface Follower {
  attempt: Attempt;
  /** The table that it reads, filled as the map tasks succeed. */
  outputs: MapOutput[];
  missing: number;
}

export interface FollowerListener {
  ready(attempt: Attempt): void;
  /** A task that it follows has not succeeded. */
  stranded(attempt: Attempt): void;
}

/** Tasks that came together with the map tasks whose outputs they read, and wait for them. */
export class Followers {
  readonly #executor: ExecutorId;
  readonly #listener: FollowerListener;
  readonly #byLeader = new Map<TaskId, { follower: Follower; index: number }[]>();

  constructor(executor: ExecutorId, listener: FollowerListener) {
    this.#executor = executor;
    this.#listener = listener;
  }

  /** The leaders are in map order, and must all be unfinished. */
  add(attempt: Attempt, leaders: TaskId[], outputs: MapOutput[]): void {
    const follower = { attempt, outputs, missing: leaders.length };
    leaders.forEach((leader, index) => {
      this.#byLeader.set(leader, [...(this.#byLeader.get(leader) ?? []), { follower, index }]);
    });
  }

  isFollowed(task: TaskId): boolean {
    return this.#byLeader.has(task);
  }

  taskEnded(task: TaskId, outcome: TaskOutcome): void {
    const output = outcome.status === "succeeded" ? outcome.output : undefined;
    for (const { follower, index } of this.#byLeader.get(task) ?? []) {
      if (follower.attempt.state === "done") continue;
      if (!output) {
        this.#listener.stranded(follower.attempt);
        continue;
      }
      follower.outputs[index] = { executor: this.#executor, block: output.block, parts: output.parts };
      if (--follower.missing === 0) this.#listener.ready(follower.attempt);
    }
    this.#byLeader.delete(task);
  }
}
