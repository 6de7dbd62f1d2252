import assert from "node:assert/strict";
import type { BlockLocation, DriverMessage, TaskFailure, TaskOutcome, TaskSuccess } from "#plan";
import type { Command, Input } from "../../src/index.ts";
import { derive, isShuffle, type ModelNode, narrowParents, type Value } from "./lineage.ts";
import type { Random } from "./random.ts";

export type Delivery = Extract<Command, { executor: string }>;
export type Launch = Extract<Command, { type: "launch" }>;
type Assignment = Launch & { tables: Map<number, BlockLocation[]> };

export interface Cluster {
  random: Random;
  nodes: ModelNode[];
  executors: Map<string, ModelExecutor>;
}

export const encode = (value: Value) => Buffer.from(JSON.stringify(value));
export const decode = (frames: Uint8Array): Value => JSON.parse(frames.toString());

class Failed {
  outcome: TaskFailure;
  constructor(outcome: TaskFailure) {
    this.outcome = outcome;
  }
}

export const failure = (message: string): TaskFailure => ({
  status: "failed",
  error: { name: "Error", message },
  retryable: true,
});

/** Keeps to the protocol, and computes a `Value` where a real executor computes records. */
export class ModelExecutor {
  alive = true;
  /** Peers cannot reach it, nor it them, though the driver can. */
  cutOff = false;
  readonly inbox: Delivery[] = [];
  readonly outbox: Input[] = [];
  /** In the order of arrival. The first `cores` are running. */
  readonly tasks: Assignment[] = [];
  readonly blocks = new Map<string, { value: Value; cacheOf?: ModelNode }>();
  readonly stages = new Set<number>();
  readonly tables = new Map<number, { version: number; outputs: BlockLocation[] }>();
  readonly id: string;
  readonly cores: number;
  readonly #cluster: Cluster;
  /** Tasks that wait for the map tasks that they were sent after. */
  readonly #followers: Assignment[] = [];
  readonly #outcomes = new Map<number, TaskOutcome>();

  constructor(cluster: Cluster, id: string, cores: number) {
    this.#cluster = cluster;
    this.id = id;
    this.cores = cores;
  }

  receiveNext() {
    const delivery = this.inbox.shift()!;
    if (delivery.type === "send") this.#receive(delivery.message);
    else if (delivery.type === "send-stage") this.stages.add(delivery.stage.id);
    else {
      assert.ok(this.stages.has(delivery.task.stage), "a task came before its stage");
      const tables = delivery.task.shuffles.map(({ node, version }) => {
        assert.equal(this.tables.get(node)?.version, version, "a task came before its table of map outputs");
        return [node, this.tables.get(node)!.outputs] as const;
      });
      const assignment = { ...delivery, tables: new Map(tables) };
      if (delivery.task.follows) this.#followers.push(assignment);
      else this.tasks.push(assignment);
      this.#moveFollowers();
    }
  }

  /** Ends one of the running tasks, in its natural way unless an outcome is given. */
  finishOne(outcome?: TaskOutcome) {
    const [task] = this.tasks.splice(this.#cluster.random.below(Math.min(this.cores, this.tasks.length)), 1);
    this.#report(task, outcome ?? this.#run(task));
  }

  evict(block: string) {
    this.blocks.delete(block);
    this.outbox.push({ type: "evicted", executor: this.id, blocks: [block] });
  }

  #report({ task }: Assignment, outcome: TaskOutcome) {
    this.outbox.push({ type: "outcome", executor: this.id, task: task.id, outcome });
    this.#outcomes.set(task.id, outcome);
    this.#moveFollowers();
  }

  #moveFollowers() {
    for (const follower of [...this.#followers]) {
      const { node, tasks } = follower.task.follows!;
      const outcomes = tasks.map(task => this.#outcomes.get(task));
      const isStranded = outcomes.some(outcome => outcome && outcome.status !== "succeeded");
      if (!this.#followers.includes(follower) || !(isStranded || outcomes.every(Boolean))) continue;
      this.#followers.splice(this.#followers.indexOf(follower), 1);
      if (isStranded) this.#report(follower, { status: "withdrawn" });
      else {
        const outputs = outcomes.map(outcome => ({ executor: this.id, block: (outcome as TaskSuccess).output!.block }));
        this.tasks.push({ ...follower, tables: follower.tables.set(node, outputs) });
      }
    }
  }

  #receive(message: DriverMessage) {
    switch (message.type) {
      case "kill":
      case "recall": {
        const waiting = this.#followers.findIndex(({ task }) => task.id === message.task);
        if (waiting >= 0) return this.#report(this.#followers.splice(waiting, 1)[0], { status: "withdrawn" });
        const index = this.tasks.findIndex(({ task }) => task.id === message.task);
        // A running task may finish before it notices that it was killed.
        const stops =
          index >= this.cores || (index >= 0 && message.type === "kill" && this.#cluster.random.chance(0.5));
        if (stops) this.#report(this.tasks.splice(index, 1)[0], { status: "withdrawn" });
        return;
      }
      case "replicate": {
        const stored = this.#reaches(message.from.executor)?.blocks.get(message.from.block);
        if (!stored) return this.evict(message.from.block);
        this.blocks.set(message.from.block, stored);
        return this.outbox.push({ type: "replicated", executor: this.id, block: message.from.block });
      }
      case "map-outputs":
        return this.tables.set(message.shuffle, message);
      case "drop-shuffle":
        return this.tables.delete(message.shuffle);
      case "drop-stage":
        return this.stages.delete(message.stage);
      case "drop-blocks":
        for (const block of message.blocks) this.blocks.delete(block);
        return;
      default:
        assert.fail(`the scheduler sent ${message.type}`);
    }
  }

  #reaches(id: string) {
    const peer = this.#cluster.executors.get(id)!;
    return peer === this || (peer.alive && !peer.cutOff && !this.cutOff) ? peer : undefined;
  }

  #fetch(node: number, from: BlockLocation) {
    const peer = this.#reaches(from.executor);
    const stored = peer?.blocks.get(from.block);
    if (!stored) throw new Failed({ status: "input-lost", node, from, unreachable: !peer, message: "no such block" });
    return stored.value;
  }

  #run({ task, stage, sources, tables }: Assignment): TaskOutcome {
    const { random, nodes } = this.#cluster;
    const metrics = {
      runMs: random.pick([0.1, 2, 100]),
      inputBytes: 0,
      shuffleReadBytes: 0,
      spilledBytes: 0,
      records: 1,
    };
    const success: TaskSuccess = { status: "succeeded", cached: [], accumulators: [], metrics };
    const written: typeof this.blocks = new Map();
    const write = (name: string, value: Value, cacheOf?: ModelNode) => {
      written.set(`${task.id}-${name}`, { value, cacheOf });
      return { block: `${task.id}-${name}`, bytes: 1, records: 1, digest: value.hash };
    };
    const known = new Map<string, Value>();
    const compute = (id: number, partition: number): Value => {
      const node = nodes[id];
      const key = `${id}/${partition}`;
      const isThis = (other: { node: number; partition: number }) => other.node === id && other.partition === partition;
      const cached = task.cached.find(isThis);
      if (cached) return this.#fetch(id, cached.location);
      if (known.has(key)) return known.get(key)!;
      if (node.poisoned === partition) throw new Failed(failure("poisoned"));
      if (node.dependencies.length === 0) assert.ok(sources.some(isThis), "a task lacks a split");
      const isFollowed = task.follows?.node === id && task.follows.partitions.includes(partition);
      if (isShuffle(node)) assert.ok(isFollowed || task.shuffles.some(isThis), "a task lacks a shuffle partition");
      const inputs = isShuffle(node)
        ? tables.get(id)!.map(from => this.#fetch(id, from))
        : narrowParents(node, partition).map(([parent, index]) => compute(parent, index));
      const value = derive(node, partition, inputs, node.unstable === "cache" ? task.id + 1 : undefined);
      known.set(key, value);
      success.accumulators.push({ accumulator: 0, node: id, partition, value: new Uint8Array() });
      if (node.cache) success.cached.push({ node: id, partition, ...write(key, value, node) });
      return value;
    };

    try {
      const value = compute(stage.root, task.partition);
      if (stage.shuffle !== undefined) {
        const reader = nodes[stage.shuffle];
        const draw = reader.unstable === "writer" ? task.id + 1 : undefined;
        success.output = write("map", derive(reader, task.partition, [value], draw));
      } else if (random.chance(0.3)) success.output = write("result", value);
      else success.result = encode(value);
    } catch (error) {
      if (error instanceof Failed) return error.outcome;
      throw error;
    }
    for (const [block, stored] of written) this.blocks.set(block, stored);
    return success;
  }
}
