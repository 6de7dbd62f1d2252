/** Thrown by `Deferred.now`, so that synchronous code can be run again once the value is there. */
class NotReady {
  readonly ready: Promise<unknown>;

  constructor(ready: Promise<unknown>) {
    this.ready = ready;
  }
}

/** A value that takes I/O or a job to find, such as the schema of a file. It is found once, on first need. */
export class Deferred<T> {
  /** Dropped once it has succeeded, since it may hold a long chain of DataFrames. */
  #find?: () => Promise<T>;
  #finding?: Promise<T>;
  #found?: { value: T };

  constructor(find: () => Promise<T>) {
    this.#find = find;
  }

  /** A failure is not remembered: the file may be there next time. */
  get(): Promise<T> {
    return (this.#finding ??= this.#find!().then(
      value => {
        this.#find = undefined;
        return (this.#found = { value }).value;
      },
      error => {
        this.#finding = undefined;
        throw error;
      },
    ));
  }

  /** The value, for code that runs under `untilReady`. */
  now(): T {
    if (this.#found) return this.#found.value;
    throw new NotReady(this.get());
  }
}

/** Runs `attempt`, which must have no effects, again each time that it needs a `Deferred` not yet found. */
export async function untilReady<T>(attempt: () => T): Promise<T> {
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof NotReady)) throw error;
      await error.ready;
    }
  }
}
