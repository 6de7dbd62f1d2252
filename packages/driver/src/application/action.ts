import { setMaxListeners } from "node:events";
import { callSite } from "#closures";
import type { AccumulatorUpdate, JobLabels, PlanNode, ResultSink } from "#plan";
import {
  DataChangedError,
  type Action as EngineAction,
  type JobRequest,
  LineageNeededError,
  TaskError,
} from "../engine/index.ts";
import { captureLineage } from "../lineage/capture.ts";
import { Closure } from "../lineage/closure.ts";
import type { Lineage } from "../lineage/lineage.ts";
import type { Snapshot } from "../lineage/plan.ts";
import { snapshotOf } from "../lineage/snapshot.ts";
import type { Application } from "./application.ts";
import { JobFailedError, withQueryErrorClass } from "./errors.ts";
import { HeapGuard } from "./heap.ts";
import { blobsOf, withClasses } from "./node-classes.ts";
import { withSetUps } from "./node-set-up.ts";

/** How often an action starts again because a lost input came back with other records. */
const MAX_RESTARTS = 3;

export interface RunOptions<R> {
  /** An RDD derived from the action's own, to run in its place. */
  of?: Lineage;
  /** Distinct partitions. By default, all. */
  partitions?: number[];
  /** What this job does for the action, to show after its name. */
  purpose?: string;
  onResult?(partition: number, results: R[]): void;
}

const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** One call of an action by the user, with all the jobs that it takes. Making it fixes the RDD's closures. */
export class Action {
  readonly labels: JobLabels;
  readonly #application: Application;
  readonly #lineage: Lineage;
  readonly #captured: Promise<void>;
  readonly #controller = new AbortController();
  #scope: EngineAction;
  #updatesBeforeRestart: AccumulatorUpdate[] = [];
  /** Whatever the jobs used. It may be all that keeps an accumulator alive until its updates are merged. */
  readonly #used: unknown[] = [];

  constructor(label: string, lineage: Lineage, closures: Closure[]) {
    const { application } = lineage;
    application.requireRunning();
    // Each running job listens, and a query may run any number at once.
    setMaxListeners(0, this.signal);
    this.#application = application;
    this.#lineage = lineage;
    this.labels = { label, callSite: callSite(), ...application.jobs.current };
    this.#captured = captureLineage(lineage, closures, this.labels);
    // An action that ends early, as `take(0)` does, never awaits it.
    this.#captured.catch(() => {});
    this.#used.push(closures);
    this.#scope = application.engine.startAction();
    application.jobs.running.add(this);
  }

  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** Kills its tasks, and makes it reject with `reason`. */
  cancel(reason: Error): void {
    this.#controller.abort(reason);
  }

  /** Resolves once `shipped` can be read of the action's closures. */
  captured(): Promise<void> {
    return this.#captured;
  }

  /** The number of partitions. It runs no job. */
  async partitions(): Promise<number> {
    return (await this.#lineage.resolveLayout()).partitions;
  }

  /** Runs whatever must come before the action's own jobs: the sampling of sorts, checkpoints and the like. */
  async prepare(lineage: Lineage = this.#lineage): Promise<void> {
    if (lineage !== this.#lineage) await captureLineage(lineage, [], this.labels);
    await lineage.prepare(this);
  }

  /** Runs a job, and gives what the sink made of each partition. */
  async run<R = unknown>(sink: ResultSink, options: RunOptions<R> = {}): Promise<R[][]> {
    return this.#decodeEach(await this.#gather(sink, options));
  }

  async collect<T>(options: RunOptions<T> & { limit?: number } = {}): Promise<T[]> {
    const parts = await this.#gather({ kind: "collect", limit: options.limit }, options);
    return new HeapGuard(this.labels.label).decode(parts, this.#application.classes);
  }

  async count(): Promise<number> {
    return (await this.run<number>({ kind: "count" })).reduce((sum, [count]) => sum + count, 0);
  }

  async runOn<R>(graph: Snapshot, root: PlanNode, sink: ResultSink, options: RunOptions<R> = {}): Promise<R[][]> {
    return this.#decodeEach(await this.#gatherOn(graph, root, sink, options));
  }

  /** Yields all the records, a batch at a time, with one job for each partition. Up to `ahead` more are computed meanwhile. */
  async *stream<T>(ahead = 0): AsyncGenerator<T[], void> {
    await this.#captured;
    await this.prepare();
    const root = this.#lineage.plan!.output;
    const request = await this.#request(snapshotOf([this.#lineage], undefined, false), root, { kind: "collect" }, []);
    const decode = (frames: Uint8Array): T[] => this.#application.decode(frames);
    const begun: { batches: AsyncGenerator<T[], void>; first: Promise<IteratorResult<T[], void>> }[] = [];
    try {
      for (let partition = 0; partition < root.partitions || begun.length > 0; begun.shift()) {
        for (; partition < root.partitions && begun.length <= ahead; partition++) {
          const batches = this.#scope.streamJob({ ...request, partitions: [partition] }, decode);
          begun.push({ batches, first: batches.next() });
          // Its failure is reported in its turn.
          begun.at(-1)!.first.catch(() => {});
        }
        const { done, value } = await begun[0].first;
        if (!done) yield value;
        yield* begun[0].batches;
      }
    } catch (error) {
      throw this.#explain(error);
    } finally {
      for (const { batches } of begun) batches.return().catch(() => {});
    }
  }

  /** Forgets the results so far, so that later jobs may see other data. What accumulators got is kept. */
  restart(): void {
    this.#updatesBeforeRestart = this.#endScope();
    this.#scope = this.#application.engine.startAction();
  }

  /** Must be called once, however the action went. */
  end(): void {
    const { jobs, cleaner, accumulators } = this.#application;
    jobs.running.delete(this);
    cleaner.actionEnded();
    accumulators.merge(this.#endScope());
  }

  #decodeEach<R>(parts: Uint8Array[]): R[][] {
    const guard = new HeapGuard(this.labels.label);
    return parts.map(frames => guard.decode<R>([frames], this.#application.classes));
  }

  async #gather<R>(sink: ResultSink, options: RunOptions<R>): Promise<Uint8Array[]> {
    const lineage = options.of ?? this.#lineage;
    await this.prepare(lineage);
    return this.#gatherOn(snapshotOf([lineage]), lineage.plan!.output, sink, options);
  }

  async #gatherOn<R>(graph: Snapshot, root: PlanNode, sink: ResultSink, options: RunOptions<R>): Promise<Uint8Array[]> {
    const { partitions = upTo(root.partitions), purpose, onResult } = options;
    if (partitions.length === 0) return [];
    const request = await this.#request(graph, root, sink, partitions);
    if (purpose) request.label += `: ${purpose}`;
    if (onResult) request.onResult = ({ partition, frames }) => onResult(partition, this.#decodeEach<R>([frames])[0]);
    try {
      return await this.#scope.runJob(request);
    } catch (error) {
      if (error instanceof LineageNeededError) return this.#gatherOn(graph.whole(), root, sink, options);
      throw this.#explain(error);
    }
  }

  #endScope(): AccumulatorUpdate[] {
    const updates = this.#scope.end();
    if (this.#updatesBeforeRestart.length === 0) return updates;
    const keyOf = ({ accumulator, node, partition }: AccumulatorUpdate): string =>
      `${accumulator} ${node} ${partition}`;
    const repeated = new Set(updates.map(keyOf));
    return [...this.#updatesBeforeRestart.filter(update => !repeated.has(keyOf(update))), ...updates];
  }

  async #request(graph: Snapshot, root: PlanNode, sink: ResultSink, partitions: number[]): Promise<JobRequest> {
    const { shipping, addedFiles } = this.#application;
    const sinkParts = sink.kind === "rehearse" ? sink.loops.flatMap(({ steps }) => steps) : [sink];
    const sinkParcels = sinkParts.flatMap(part => Closure.usedBy(part)).map(({ parcel }) => parcel);
    const parcels = [...graph.parcels, ...sinkParcels];
    const classes = await shipping.classParcels(parcels, graph.classes);
    const setUp = await shipping.setUpFor(parcels, classes.newest.length > 0);
    this.#used.push(graph.plans, classes, setUp.held);
    return {
      ...this.labels,
      nodes: withSetUps(withClasses(graph, classes), graph, setUp.plan).map(node => shipping.withoutDestroyed(node)),
      root: root.id,
      partitions,
      sink,
      sinkBlobs: shipping.withoutDestroyed({ blobs: blobsOf([...sinkParcels, ...classes.newest]) }).blobs,
      classes: classes.newest.map(({ id }) => id),
      setUp: setUp.plan,
      files: addedFiles.blobs,
      splitOf: splitFinder(graph),
      signal: this.signal,
    };
  }

  #explain(error: unknown): unknown {
    if (!(error instanceof TaskError)) return error;
    const stack = this.#application.shipping.mapStack(error.report.stack ?? "");
    return withQueryErrorClass(new JobFailedError(error, stack, this.labels, this.#thrownIn(error)));
  }

  #thrownIn({ report: { thrown } }: TaskError): unknown {
    try {
      return thrown && this.#application.decode(thrown)[0];
    } catch {
      // Its class is one that the driver cannot load. The report still says what happened.
      return undefined;
    }
  }
}

function splitFinder({ plans }: Snapshot): JobRequest["splitOf"] {
  const sources = new Map(plans.flatMap(plan => [...plan.sources]));
  return (node, partition) => sources.get(node)!(partition);
}

/** `body` may be run again from its start, so it must hand nothing to the user's code before its last job is done. */
export async function runAction<R>(
  label: string,
  lineage: Lineage,
  closures: Closure[],
  body: (action: Action) => Promise<R>,
): Promise<R> {
  const action = new Action(label, lineage, closures);
  try {
    await action.captured();
    for (let restarts = 0; ; restarts++) {
      try {
        return await body(action);
      } catch (error) {
        if (!(error instanceof DataChangedError) || restarts === MAX_RESTARTS) throw error;
        action.restart();
      }
    }
  } finally {
    action.end();
  }
}

export function collectAction<T>(label: string, lineage: Lineage): Promise<T[]> {
  return runAction(label, lineage, [], action => action.collect<T>());
}
