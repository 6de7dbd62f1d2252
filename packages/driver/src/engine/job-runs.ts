import type { JobId, TaskId } from "#plan";
import { DamagedBlockError } from "#records";
import type { Input, Result } from "#scheduler";
import { DataChangedError, LineageNeededError } from "./errors.ts";
import type { ResultReader } from "./result-reader.ts";
import type { JobRequest } from "./types.ts";

/** Whoever waits for a job. */
export interface JobWatcher {
  result(result: Result): void;
  succeeded(): void;
  failed(error: unknown): void;
}

/** What a job's run needs of the engine. */
export interface JobHost {
  reader: ResultReader;
  /** The watcher is not called before this returns. */
  submit(request: JobRequest, streamed: boolean, watcher: JobWatcher): JobId;
  /** Ends the job if it still runs, and fails its watcher with `reason`. */
  cancel(job: JobId, reason: unknown): void;
  tell(input: Input): void;
  /** Keeps the process alive until the promise settles. */
  whileBusy<T>(promise: Promise<T>): Promise<T>;
}

/** Has a result that was damaged or gone computed again. Any other error is thrown on. */
function reportLoss(host: JobHost, { job, partition, task }: Result, error: unknown): void {
  if (!(error instanceof DamagedBlockError)) throw error;
  host.tell({ type: "result-lost", job, partition, task, message: error.message });
}

export function gatherResults(host: JobHost, request: JobRequest): Promise<Uint8Array[]> {
  const gathered = new Map<number, Uint8Array>();
  /** The attempt whose result is wanted for each partition that is being read. */
  const reading = new Map<number, TaskId>();

  function keep({ job, partition, task }: Result, frames: Uint8Array): void {
    gathered.set(partition, frames);
    try {
      request.onResult?.({ partition, task, frames });
    } catch (error) {
      host.cancel(job, error);
    }
  }

  async function read(result: Extract<Result, { written: unknown }>): Promise<void> {
    const { job, partition, task, location, written } = result;
    const isWanted = (): boolean => reading.get(partition) === task;
    reading.set(partition, task);
    try {
      const frames = await host.reader.readAll(location, written.bytes, isWanted);
      if (isWanted()) keep(result, frames);
      host.tell({ type: "result-read", job, partition, task });
    } catch (error) {
      reportLoss(host, result, error);
    }
  }

  return host.whileBusy(
    new Promise((resolve, reject) => {
      host.submit(request, false, {
        result(result) {
          reading.delete(result.partition);
          if ("frames" in result) keep(result, result.frames);
          else read(result).catch(error => host.cancel(result.job, error));
        },
        succeeded: () => resolve(request.partitions.map(partition => gathered.get(partition)!)),
        failed(error) {
          reading.clear();
          reject(error);
        },
      });
    }),
  );
}

/** Holds the latest result of a job of one partition, for a reader who comes for it when ready. */
class Mailbox implements JobWatcher {
  #latest?: Result;
  #ended = false;
  #failure?: { error: unknown };
  #wake?: () => void;

  result(result: Result): void {
    this.#latest = result;
    this.#wake?.();
  }

  succeeded(): void {
    this.#ended = true;
    this.#wake?.();
  }

  failed(error: unknown): void {
    this.#failure = { error };
    this.succeeded();
  }

  throwIfFailed(): void {
    if (this.#failure) throw this.#failure.error;
  }

  /** Resolves to nothing once the job has succeeded. */
  async next(): Promise<Result | undefined> {
    if (!this.#latest && !this.#ended) await new Promise<void>(resolve => (this.#wake = resolve));
    this.throwIfFailed();
    const result = this.#latest;
    this.#latest = undefined;
    return result;
  }
}

async function* framesOf(host: JobHost, result: Result): AsyncGenerator<Uint8Array, void> {
  if ("frames" in result) {
    yield result.frames;
    return;
  }
  const { job, partition, task, location, written } = result;
  const pieces = host.reader.readInTurn(location, written.bytes);
  try {
    for (let piece: IteratorResult<Uint8Array>; !(piece = await host.whileBusy(pieces.next())).done; )
      yield piece.value;
    host.tell({ type: "result-read", job, partition, task });
  } catch (error) {
    reportLoss(host, result, error);
  }
}

export async function* streamResult<T>(
  host: JobHost,
  request: JobRequest,
  decode: (frames: Uint8Array) => T[],
  delivered = 0,
  deliveredDigest?: number,
): AsyncGenerator<T[], void> {
  const mailbox = new Mailbox();
  const job = host.submit(request, true, mailbox);
  try {
    for (let result: Result | undefined; (result = await host.whileBusy(mailbox.next())); ) {
      const digest = "written" in result ? result.written.digest : undefined;
      if (delivered > 0 && (digest === undefined || digest !== deliveredDigest)) throw new DataChangedError();
      deliveredDigest = digest;
      // Equal records need not be cut into equal frames, so a second attempt is resumed by record and not by byte.
      let decoded = 0;
      for await (const frames of framesOf(host, result)) {
        mailbox.throwIfFailed();
        const records = decode(frames);
        decoded += records.length;
        if (decoded <= delivered) continue;
        if (delivered === 0) host.tell({ type: "stream-begun", job });
        const fresh = records.slice(delivered - decoded);
        delivered = decoded;
        yield fresh;
      }
    }
  } catch (error) {
    // It shared a stage with a job that had only the end of the lineage.
    if (!(error instanceof LineageNeededError)) throw error;
    yield* streamResult(host, request, decode, delivered, deliveredDigest);
  } finally {
    host.cancel(job, undefined);
  }
}
