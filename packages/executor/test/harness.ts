import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { onTestFinished, vi } from "vitest";
import { parseForSlot } from "#closures";
import type { CachePolicy, DriverMessage, StagePlan, Task } from "#plan";
import { decodeRecords, NO_CLASSES } from "#records";
import { DEFAULT_SETTINGS, type Settings } from "#settings";
import type { FetchRequest, Peers } from "../src/contract.ts";
import { Executor } from "../src/executor.ts";

export const eventually = <T>(check: () => T) => vi.waitFor(check, { timeout: 20_000, interval: 5 });

export function temporaryFolder(): string {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "executor-test-"));
  onTestFinished(() => fs.rmSync(folder, { recursive: true, force: true }));
  return folder;
}

export { filesIn } from "../../../test/support/files.mjs";

/** Executors in this process, whose fetches are direct calls. A test may replace `carry` to disturb them. */
export class Network implements Peers {
  readonly executors = new Map<string, Executor>();
  readonly requests: FetchRequest[] = [];
  readonly workDir = temporaryFolder();
  carry = (answer: AsyncIterable<Uint8Array>, _signal: AbortSignal) => answer;

  fetch(peer: { id: string }, request: FetchRequest, signal: AbortSignal) {
    this.requests.push(request);
    return this.carry(this.executors.get(peer.id)!.serve(request), signal);
  }

  add(id: string, { cores = 1, memoryBytes = 2 ** 30 } = {}): Executor {
    const log = { debug() {}, info() {}, warn() {}, error() {} };
    const executor = new Executor({ id, cores, memoryBytes, workDir: this.workDir, peers: this, log });
    this.executors.set(id, executor);
    onTestFinished(() => executor.stop());
    return executor;
  }

  /** A driver's link to one executor. */
  link(executor: string, { application = "app", settings = {} as Partial<Settings> } = {}): Link {
    const link = new Link(this.executors.get(executor)!);
    const all = { ...DEFAULT_SETTINGS, "spark.shuffle.readHostLocalDisk": false, ...settings };
    const executors = [...this.executors.keys()].map(id => ({ id, address: id, cores: 1, memoryBytes: 0 }));
    link.send(
      { type: "open", application: { id: application, name: application, settings: all, env: {} } },
      { type: "peers", joined: executors },
    );
    return link;
  }
}

let lastTask = 0;

export class Link {
  readonly received: any[] = [];
  readonly attachment;

  constructor(executor: Executor) {
    this.attachment = executor.attach(messages => {
      this.received.push(...messages);
      for (const message of messages) {
        if (message.type !== "call" || message.method !== "syntax") continue;
        const value = (message.argument as string[]).map(parseForSlot);
        queueMicrotask(() => this.send({ type: "reply", call: message.call, value }));
      }
    });
  }

  send(...messages: DriverMessage[]) {
    this.attachment.receive(messages);
  }

  all(type: string) {
    return this.received.filter(message => message.type === type);
  }

  next(type: string, matches = (_message: any) => true) {
    return eventually(() => {
      const found = this.all(type).find(matches);
      if (!found) throw new Error(`No ${type} message yet`);
      return found;
    });
  }

  launch(stage: StagePlan, task: Partial<Task>): number {
    const id = ++lastTask;
    const whole = { id, stage: stage.id, partition: 0, attempt: 0, splits: [], cached: [], shuffles: [], ...task };
    if (!this.#stages.has(stage)) this.send({ type: "stage", stage });
    this.#stages.add(stage);
    this.send({ type: "launch", task: whole });
    return id;
  }

  async outcome(task: number) {
    return (await this.next("outcome", message => message.task === task)).outcome;
  }

  run(stage: StagePlan, task: Partial<Task>) {
    return this.outcome(this.launch(stage, task));
  }

  readonly #stages = new Set<StagePlan>();
}

let lastStage = 0;

function stageOf(node: object, sink: StagePlan["sink"]): StagePlan {
  const root = { partitions: 1, dependencies: [], label: "test", blobs: [], ...node } as any;
  return { id: ++lastStage, root: root.id, nodes: [root], sink, blobs: [], classes: [], files: {} };
}

export const SOURCE = 1;
export const SHUFFLE = 2;

/** Stages that need no closures. */
export const sourceStage = (sink: StagePlan["sink"], cache?: CachePolicy) =>
  stageOf({ id: SOURCE, operator: { kind: "given" }, cache }, sink);

export const mapStage = () =>
  sourceStage({ kind: "shuffle", shuffle: SHUFFLE, partitions: 1, partitioner: { kind: "roundRobin" } });

export const reduceStage = (sink: StagePlan["sink"]) =>
  stageOf(
    {
      id: SHUFFLE,
      operator: { kind: "shuffle", partitioner: { kind: "roundRobin" } },
      dependencies: [{ kind: "shuffle", parent: SOURCE }],
    },
    sink,
  );

export const numbers = (start: number, count: number, partition = 0): Partial<Task> => ({
  partition,
  splits: [{ node: SOURCE, partition, split: { kind: "range", start, step: 1, count } }],
});

export const resultOf = (outcome: any) => decodeRecords(outcome.result, NO_CLASSES);
