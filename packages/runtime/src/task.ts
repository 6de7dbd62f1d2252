import fs from "node:fs";
import path from "node:path";
import { setImmediate } from "node:timers/promises";
import type { BlockId, LocalTask, PlanNode, Shipped, Split, TaskFailure, TaskMetrics, TaskSuccess } from "#plan";
import { BlockWriter, type ClassRegistry } from "#records";
import { MemoryGauge } from "./memory.ts";
import { AccumulatorScopes, NO_SCOPE } from "./shared/accumulators.ts";
import { ClassState } from "./shared/class-state.ts";
import type { Preparation } from "./shared/preparation.ts";
import type { Shipments } from "./shared/shipments.ts";
import type { TaskContext } from "./shared/task-context.ts";
import type { SlotSetup } from "./slot-setup.ts";
import type { Stage } from "./stage.ts";
import { InputBlocks } from "./store/input-blocks.ts";
import type { Stored } from "./store/stored.ts";

/** A shipped function, and a key that is equal for functions that reach the same code. */
export interface Callback {
  fn: (...args: unknown[]) => unknown;
  fingerprint: string;
}

/** How long a task computes before it lets the event loop deliver a cancellation. */
const TURN_MS = 50;

const keyOf = (node: number, partition: number): string => `${node} ${partition}`;

/** The state of one attempt: its inputs, its copies of the closures, and all that must be undone when it ends. */
export class RunningTask {
  readonly slot: SlotSetup;
  readonly stage: Stage;
  readonly spec: LocalTask;
  readonly signal: AbortSignal;
  readonly classes: ClassRegistry;
  readonly program: Shipments["program"];
  readonly classState: ClassState;
  readonly context: TaskContext;
  readonly memory: MemoryGauge;
  readonly accumulators: AccumulatorScopes = new AccumulatorScopes();
  readonly metrics: TaskMetrics = { runMs: 0, inputBytes: 0, shuffleReadBytes: 0, spilledBytes: 0, records: 0 };
  readonly cached: TaskSuccess["cached"] = [];
  /** The rows of the last query to end, if its records were not rows but pieces, batches or a report. */
  queryRows: number | undefined;
  /** Whose user code is running, for accumulators. Set before each call into it. */
  scope: number = NO_SCOPE;
  /** These two are kept here as well as thrown, since user code around an iterator may swallow what is thrown. */
  lostInput: TaskFailure | undefined;
  upstreamError: { thrown: unknown } | undefined;

  readonly #cached = new Map<string, Stored>();
  readonly #shuffled = new Map<string, Stored>();
  readonly #splits = new Map<string, Split>();
  readonly #cleanUps = new Set<() => unknown>();
  readonly #blockPaths: string[] = [];
  #scratchFiles = 0;
  #turnEnds = performance.now() + TURN_MS;

  constructor(
    slot: SlotSetup,
    shipments: Shipments,
    setUp: Preparation,
    stage: Stage,
    spec: LocalTask,
    signal: AbortSignal,
  ) {
    this.slot = slot;
    this.stage = stage;
    this.spec = spec;
    this.signal = signal;
    this.classes = shipments.classes;
    this.program = shipments.program;
    this.memory = new MemoryGauge(slot);
    this.context = {
      partitionId: spec.partition,
      stageId: spec.stage,
      attemptNumber: spec.attempt,
      executorId: slot.executorId,
      signal,
    };
    this.classState = new ClassState(shipments, stage.blobs, setUp);
    for (const { node, partition, cached, pieces } of spec.inputs) {
      const inputs = cached ? this.#cached : this.#shuffled;
      inputs.set(keyOf(node, partition), new InputBlocks(this, stage.node(node), pieces));
    }
    for (const { node, partition, split } of spec.splits) this.#splits.set(keyOf(node, partition), split);
  }

  cachedFrames(node: PlanNode, partition: number): Stored | undefined {
    return this.#cached.size === 0 ? undefined : this.#cached.get(keyOf(node.id, partition));
  }

  shuffledFrames(node: PlanNode, partition: number): Stored | undefined {
    return this.#shuffled.size === 0 ? undefined : this.#shuffled.get(keyOf(node.id, partition));
  }

  addCached(block: TaskSuccess["cached"][number], stored: Stored): void {
    this.cached.push(block);
    this.#cached.set(keyOf(block.node, block.partition), stored);
  }

  split(node: PlanNode, partition: number): Split {
    return this.#splits.get(keyOf(node.id, partition))!;
  }

  /** The task's own copy of a shipped function or value. */
  async callback({ shipment, index }: Shipped): Promise<Callback> {
    const instance = await this.classState.instanceOf(shipment);
    return { fn: instance.roots[index] as Callback["fn"], fingerprint: instance.fingerprints[index] };
  }

  async value(shipped: Shipped): Promise<unknown> {
    return (await this.callback(shipped)).fn;
  }

  callDriver(method: string, argument: unknown): Promise<unknown> {
    return this.slot.callDriver(this.spec.id, method, argument);
  }

  /** Whether it is time to `await rest()`. */
  get restDue(): boolean {
    return performance.now() > this.#turnEnds;
  }

  async rest(): Promise<void> {
    await setImmediate();
    this.signal.throwIfAborted();
    this.#turnEnds = performance.now() + TURN_MS;
  }

  /** Runs `cleanUp` when the task ends, unless the function returned is called first. */
  defer(cleanUp: () => unknown): () => void {
    this.#cleanUps.add(cleanUp);
    return () => void this.#cleanUps.delete(cleanUp);
  }

  /** A block that outlives the task, if it succeeds. */
  createBlock(name: string, parts: number): { block: BlockId; path: string; writer: BlockWriter } {
    const block = `${name}-${this.spec.id}`;
    const file = path.join(this.slot.blocksDir, block);
    const writer = new BlockWriter(file, parts);
    this.#blockPaths.push(file);
    this.defer(() => writer.close());
    return { block, path: file, writer };
  }

  createScratch(parts: number): { path: string; writer: BlockWriter } {
    const file = path.join(this.slot.scratchDir, `spill-${this.#scratchFiles++}-${this.spec.id}`);
    const writer = new BlockWriter(file, parts);
    this.defer(() => {
      writer.close();
      this.metrics.spilledBytes += writer.bytes;
      fs.rmSync(file, { force: true });
    });
    return { path: file, writer };
  }

  /** Closes all that is open, consumers before what they read. A failure to close fails the task. */
  async close(): Promise<void> {
    for (const cleanUp of [...this.#cleanUps].reverse()) {
      try {
        await cleanUp();
      } catch (thrown) {
        this.upstreamError ??= { thrown };
      }
    }
  }

  removeBlocks(): void {
    for (const file of this.#blockPaths) fs.rmSync(file, { force: true });
  }
}
