import { HibanaError } from "#base";
import type {
  ApplicationSpec,
  Backend,
  BackendListener,
  BlobId,
  EngineEvent,
  ExecutorId,
  ExecutorInfo,
  ExecutorMessage,
  JobId,
  NodeId,
  StagePlan,
} from "#plan";
import { type ActionId, type Command, type Graph, type Input, Scheduler, type StageSpec } from "#scheduler";
import { JobCancelledError } from "../application/errors.ts";
import { BlobStore } from "./blob-store.ts";
import { Calls } from "./calls.ts";
import { errorOf, reportOf } from "./errors.ts";
import { gatherResults, type JobHost, type JobWatcher, streamResult } from "./job-runs.ts";
import { Outbox } from "./outbox.ts";
import { planStage, summarize } from "./plans.ts";
import { RateLimiter, type RateRequest } from "./rate-limiter.ts";
import { ResultReader } from "./result-reader.ts";
import type { Action, CallHandler, JobRequest } from "./types.ts";

/** Counts from the epoch, but does not jump when the system's clock is set. */
const nowMs = (): number => performance.timeOrigin + performance.now();

/** The shell around the scheduler: it owns the clock, the timer and the backend, and decides nothing. */
export class Engine {
  readonly blobs: BlobStore;
  readonly #backend: Backend;
  readonly #scheduler: Scheduler;
  readonly #outbox: Outbox;
  readonly #calls: Calls;
  readonly #reader: ResultReader;
  readonly #jobs = new Map<JobId, { watcher: JobWatcher; cleanUp(): void }>();
  /** A stage can outlive the job that it came from, and then keeps that job's request alive through its graph. */
  readonly #requests = new WeakMap<Graph, JobRequest>();
  readonly #plans = new WeakMap<StageSpec, StagePlan>();
  readonly #listeners = new Set<(event: EngineEvent) => void>();
  readonly #draining = new Set<ExecutorId>();
  #nextAction = 0;
  #nextJob = 0;
  #busy = 0;
  #flushDue = false;
  #tick?: { timer: NodeJS.Timeout; inMs: number };
  /** Why no job can run any more. */
  #closedBy?: Error;
  /** Told why, once no job can run any more. */
  onClosed?: (reason: Error) => void;

  private constructor(backend: Backend, application: ApplicationSpec) {
    this.#backend = backend;
    this.#scheduler = new Scheduler(application.settings);
    this.#outbox = new Outbox(backend, () => this.#flushSoon());
    this.blobs = new BlobStore(this.#outbox);
    this.#calls = new Calls(this.#outbox);
    this.#reader = new ResultReader(this.#outbox);
    const limiter = new RateLimiter();
    this.handleCalls("rate", (request: RateRequest, caller) => limiter.turn(request, caller));
  }

  /** Resolves once the executors that are there now have joined. */
  static async start(backend: Backend, application: ApplicationSpec): Promise<Engine> {
    const engine = new Engine(backend, application);
    await backend.start(application, engine.#listen());
    return engine;
  }

  /** Rejects the running jobs, and gives up the executors. */
  async stop(afterLastEvent?: () => void): Promise<void> {
    this.#close(new HibanaError("The session has been stopped. Await every action before calling stop()."));
    afterLastEvent?.();
    await this.#backend.stop();
  }

  get executors(): readonly ExecutorInfo[] {
    return this.#outbox.executors;
  }

  get totalCores(): number {
    return this.executors.reduce((total, { cores }) => total + cores, 0);
  }

  startAction(): Action {
    const action = this.#nextAction++;
    let ended = false;
    const host: JobHost = {
      reader: this.#reader,
      submit: (request, streamed, watcher) => {
        if (ended) throw new HibanaError("The action has ended, and can run no more jobs.");
        return this.#submit(action, request, streamed, watcher);
      },
      cancel: (job, reason) => this.#cancel(job, reason),
      tell: input => this.#tell(input),
      whileBusy: promise => this.#whileBusy(promise),
    };
    return {
      runJob: request => gatherResults(host, request),
      streamJob: (request, decode) => streamResult(host, request, decode),
      end: () => {
        ended = true;
        this.#flushSoon();
        return this.#scheduler.endAction(action, nowMs());
      },
    };
  }

  /** What Cancel on a job's page does. The job's action rejects. */
  cancelFromUi(job: JobId): void {
    if (this.#jobs.has(job)) this.#cancel(job, new JobCancelledError(`Job ${job} was cancelled from the web UI.`));
  }

  /** Deletes the node's cached blocks. */
  uncache(node: NodeId): void {
    this.#tell({ type: "uncached", node });
  }

  /** Deletes the map outputs that the node reads, once no running job can need them. */
  forgetShuffle(node: NodeId): void {
    this.#tell({ type: "shuffle-forgotten", node });
  }

  /** Whether every partition of the node is in a cache. */
  isCached(node: NodeId): boolean {
    return this.#scheduler.isCached(node);
  }

  handleCalls(method: string, handler: CallHandler): void {
    this.#calls.handlers.set(method, handler);
  }

  /** The listener first hears of the executors that are there already. Returns the way to unsubscribe. */
  subscribe(listener: (event: EngineEvent) => void): () => void {
    for (const executor of this.executors) listener({ type: "executor-joined", executor, timeMs: nowMs() });
    this.#listeners.add(listener);
    this.#scheduler.observed = true;
    return () => {
      this.#listeners.delete(listener);
      this.#scheduler.observed = this.#listeners.size > 0;
    };
  }

  #listen(): BackendListener {
    return {
      executorJoined: executor => {
        if (this.#closedBy) return;
        this.#outbox.add(executor);
        this.#tell({ type: "executor-joined", executor });
      },
      executorDraining: executor => {
        this.#draining.add(executor);
        this.#tell({ type: "executor-draining", executor });
      },
      executorLost: (executor, reason) => {
        this.#tell({ type: "executor-lost", executor, reason });
        this.#disconnect(executor);
      },
      received: (executor, messages) => {
        const timeMs = nowMs();
        if (this.#outbox.has(executor)) for (const message of messages) this.#receive(executor, message, timeMs);
      },
      ended: error => this.#close(error),
      cancelRequested: job => this.cancelFromUi(job),
    };
  }

  #receive(executor: ExecutorId, message: ExecutorMessage, timeMs: number): void {
    switch (message.type) {
      case "outcome":
        this.#calls.taskEnded(message.task);
        return this.#tell({ type: "outcome", executor, task: message.task, outcome: message.outcome }, timeMs);
      case "share":
      case "evicted":
      case "replicated":
        return this.#tell({ ...message, executor }, timeMs);
      case "need-blob":
        return this.blobs.needed(executor, message.blob, message.fromDriver);
      case "has-blob":
        return this.blobs.arrived(executor, message.blob);
      case "result-piece":
        return this.#reader.received(message.request, message.bytes);
      case "console":
        process[message.stream].write(message.text);
        return this.#emit({ ...message, type: "printed", executor, timeMs });
      case "call":
        return void this.#calls.answer(executor, message);
    }
  }

  #disconnect(executor: ExecutorId): void {
    this.#outbox.remove(executor);
    this.blobs.executorLost(executor);
    this.#calls.executorLost(executor);
    this.#reader.executorLost(executor);
  }

  #close(reason: Error): void {
    if (this.#closedBy) return;
    this.#closedBy = reason;
    for (const job of this.#jobs.keys()) this.#cancel(job, reason);
    this.#flush();
    for (const { id } of this.executors) this.#disconnect(id);
    this.onClosed?.(reason);
  }

  #submit(action: ActionId, request: JobRequest, streamed: boolean, watcher: JobWatcher): JobId {
    const { nodes, root, partitions, signal, label, callSite, description, group } = request;
    if (this.#closedBy) throw this.#closedBy;
    signal?.throwIfAborted();
    const id = this.#nextJob++;
    const graph = new Map(nodes.map(node => [node.id, node]));
    this.#requests.set(graph, request);

    const needed = new Set<BlobId>([...request.sinkBlobs, ...nodes.flatMap(node => node.blobs)]);
    const retained = [...needed].filter(blob => this.blobs.retain(blob));
    const abort = (): void => this.#cancel(id, signal!.reason);
    signal?.addEventListener("abort", abort);
    const cleanUp = (): void => {
      signal?.removeEventListener("abort", abort);
      for (const blob of retained) this.blobs.release(blob);
    };
    this.#jobs.set(id, { watcher, cleanUp });

    if (this.#listeners.size > 0) {
      const labels = { label, callSite, description, group };
      this.#emit({ type: "job-started", timeMs: nowMs(), job: id, root, nodes: nodes.map(summarize), ...labels });
    }
    const results = streamed ? "streamed" : request.sink.kind === "sample" ? "sample" : "gathered";
    this.#tell({ type: "job-submitted", job: { id, action, graph, root, partitions, results, callSite } });
    return id;
  }

  #cancel(job: JobId, reason: unknown): void {
    this.#tell({ type: "job-cancelled", job });
    this.#takeWatcher(job)?.failed(reason);
  }

  #takeWatcher(id: JobId): JobWatcher | undefined {
    const job = this.#jobs.get(id);
    this.#jobs.delete(id);
    job?.cleanUp();
    return job?.watcher;
  }

  async #whileBusy<T>(promise: Promise<T>): Promise<T> {
    if (this.#busy++ === 0) this.#backend.setBusy(true);
    try {
      return await promise;
    } finally {
      if (--this.#busy === 0) this.#backend.setBusy(false);
      if (this.#draining.size > 0) this.#flushSoon();
    }
  }

  #tell(input: Input, timeMs: number = nowMs()): void {
    this.#scheduler.handle(input, timeMs);
    this.#flushSoon();
  }

  /** All that happens in one turn of the event loop is answered together, with one batch for each executor. */
  #flushSoon(): void {
    if (this.#flushDue) return;
    this.#flushDue = true;
    queueMicrotask(() => this.#flush());
  }

  #flush(): void {
    for (let commands: Command[]; (commands = this.#scheduler.flush(nowMs())).length > 0; ) {
      for (const command of commands) this.#carryOut(command);
    }
    this.#flushDue = false;
    this.#outbox.flush();
    this.#releaseDrained();

    const inMs = this.#scheduler.tickInMs;
    if (inMs === undefined || (this.#tick && this.#tick.inMs <= inMs)) return;
    clearTimeout(this.#tick?.timer);
    const tick = (): void => {
      this.#tick = undefined;
      this.#tell({ type: "tick" });
    };
    this.#tick = { inMs, timer: setTimeout(tick, inMs).unref() };
  }

  /** A draining executor stays for the jobs that may read its blocks, and until its cached blocks are safe. */
  #releaseDrained(): void {
    if (this.#busy > 0 || this.#jobs.size > 0) return;
    for (const executor of this.#draining) {
      if (this.#scheduler.isHandingOver(executor)) continue;
      this.#draining.delete(executor);
      this.#backend.release?.(executor);
    }
  }

  #carryOut(command: Command): void {
    switch (command.type) {
      case "send":
        return this.#outbox.send(command.executor, command.message);
      case "send-stage":
        return this.#sendStage(command.executor, command.stage);
      case "launch":
        return this.#launch(command);
      case "result":
        return this.#jobs.get(command.result.job)?.watcher.result(command.result);
      case "job-ended": {
        const watcher = this.#takeWatcher(command.job);
        return command.failure ? watcher?.failed(errorOf(command.failure)) : watcher?.succeeded();
      }
      case "event":
        return this.#emit(command.event);
    }
  }

  #sendStage(executor: ExecutorId, stage: StageSpec): void {
    const plan = this.#plans.get(stage) ?? planStage(stage, this.#requests.get(stage.graph)!);
    this.#plans.set(stage, plan);
    const blobs = [...plan.blobs, ...plan.classes];
    if (plan.brief) plan.carried ??= this.blobs.carry(blobs);
    this.blobs.push(
      executor,
      blobs.filter(blob => !plan.carried?.[blob]),
    );
    this.#outbox.send(executor, { type: "stage", stage: plan });
  }

  #launch({ executor, stage, task, sources }: Extract<Command, { type: "launch" }>): void {
    const request = this.#requests.get(stage.graph)!;
    try {
      const splits = sources.map(({ node, partition }) => ({
        node,
        partition,
        split: request.splitOf(node, partition),
      }));
      this.#outbox.send(executor, { type: "launch", task: Object.assign(task, { splits }) });
    } catch (error) {
      const outcome = { status: "failed", error: reportOf(error), retryable: false } as const;
      this.#tell({ type: "outcome", executor, task: task.id, outcome });
    }
  }

  #emit(event: EngineEvent): void {
    for (const listener of this.#listeners) {
      try {
        listener(event);
      } catch (error) {
        // An observer must not be able to stop the jobs that it watches.
        process.emitWarning(`A listener failed on a ${event.type} event: ${reportOf(error).message}`);
      }
    }
  }
}
