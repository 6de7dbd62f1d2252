import { setImmediate } from "node:timers/promises";
import { onTestFinished } from "vitest";
import type { Backend, BackendListener, DriverMessage, ExecutorMessage, TaskSuccess } from "#plan";
import { DEFAULT_SETTINGS } from "#settings";
import { Engine, type JobRequest } from "../src/engine/index.ts";

type Sent<Type> = Extract<DriverMessage, { type: Type }> & { to: string };

/** Executors whose every word is given by the test. */
export class ScriptedBackend implements Backend {
  busy = false;
  listener!: BackendListener;
  /** What is in each result block. Reads of them are answered without being asked. */
  readonly blocks = new Map<string, Uint8Array>();
  readonly log: Sent<DriverMessage["type"]>[] = [];
  readonly #taken = new Set<unknown>();

  async start(_: unknown, listener: BackendListener) {
    this.listener = listener;
  }

  async stop() {}

  setBusy(busy: boolean) {
    this.busy = busy;
  }

  send(to: string, messages: DriverMessage[]) {
    for (const message of messages) {
      this.log.push({ ...message, to });
      if (message.type !== "read-result") continue;
      const { request, block, offset, length } = message;
      const read = () => this.blocks.get(block)?.subarray(offset, offset + length);
      void setImmediate().then(() => this.say(to, { type: "result-piece", request, bytes: read() }));
    }
  }

  say(executor: string, message: ExecutorMessage) {
    this.listener.received(executor, [message]);
  }

  sent<Type extends DriverMessage["type"]>(type: Type) {
    return this.log.filter(message => message.type === type) as Sent<Type>[];
  }

  /** Waits for a message of that type that no earlier call has returned. */
  async next<Type extends DriverMessage["type"]>(type: Type) {
    for (; ; await setImmediate()) {
      const message = this.sent(type).find(sent => !this.#taken.has(sent));
      if (message && this.#taken.add(message)) return message;
    }
  }

  /** Has the next task succeed with a result that is left in a block. */
  async succeedNext(frames: Uint8Array, { digest = 0, stored = frames } = {}) {
    const { to, task } = await this.next("launch");
    const block = `result-${task.id}`;
    this.blocks.set(block, stored);
    const outcome: TaskSuccess = {
      status: "succeeded",
      output: { block, bytes: frames.length, records: 0, digest },
      cached: [],
      accumulators: [],
      metrics: { runMs: 1, inputBytes: 0, shuffleReadBytes: 0, spilledBytes: 0, records: 0 },
    };
    this.say(to, { type: "outcome", task: task.id, outcome });
    return { executor: to, block };
  }
}

export async function startEngine(...executors: string[]) {
  const backend = new ScriptedBackend();
  const engine = await Engine.start(backend, { id: "app", name: "test", settings: DEFAULT_SETTINGS, env: {} });
  for (const id of executors) backend.listener.executorJoined({ id, address: "", cores: 1, memoryBytes: 0 });
  onTestFinished(() => engine.stop());
  return { engine, backend };
}

export function request(fields: Partial<JobRequest> = {}): JobRequest {
  return {
    label: "collect",
    nodes: [{ id: 0, partitions: 2, dependencies: [], operator: { kind: "given" }, label: "range", blobs: [] }],
    root: 0,
    partitions: [0],
    sink: { kind: "collect" },
    sinkBlobs: [],
    classes: [],
    files: {},
    splitOf: () => ({ kind: "range", start: 0, step: 1, count: 1 }),
    ...fields,
  };
}
