// The master's real registry, store and sessions, with calls that encode what is written to them and go nowhere.
import { EventEmitter } from "node:events";
import fs from "node:fs";
import os from "node:os";
import path from "node:path";
import { pino } from "pino";
import { batchFormat } from "#protocol";
import { ClusterState } from "../../packages/master/src/cluster-state.ts";
import { DriverSessions } from "../../packages/master/src/driver-sessions.ts";
import { ExecutorSessions } from "../../packages/master/src/executor-sessions.ts";
import { serviceDefinition } from "../../packages/protocol/src/services.ts";
import { MASTER_SETTINGS } from "../../packages/settings/src/daemons.ts";
import { readSettings } from "../../packages/settings/src/table.ts";

export interface Population {
  executors: number;
  /** Drivers that run outside the cluster. */
  attached: number;
  /** Applications submitted to it. Each executor runs the driver of one, and the rest wait. */
  submitted: number;
}

export interface Cost {
  ms: number;
  /** What all the drivers were sent. */
  messages: number;
  bytes: number;
}

const APPLICATIONS_PER_EXECUTOR = 4;

const upTo = (length: number): number[] => Array.from({ length }, (_, index) => index);

/** Takes a cluster from nothing to full and back, and gives the cost of each step. */
export function runMaster({ executors, attached, submitted }: Population) {
  const folder = fs.mkdtempSync(path.join(os.tmpdir(), "hibana-master-"));
  const settings = readSettings(MASTER_SETTINGS, {}, {});
  const state = new ClusterState(folder, settings, pino({ level: "silent" }));
  const sessions = { Register: new ExecutorSessions(state), Attach: new DriverSessions(state, () => {}) };
  const sent = { Register: { messages: 0, bytes: 0 }, Attach: { messages: 0, bytes: 0 } };

  function open(method: keyof typeof sessions, hello: object): EventEmitter {
    const { responseSerialize } = serviceDefinition("Master")[method];
    const write = (message: unknown): void => {
      sent[method].messages++;
      sent[method].bytes += responseSerialize(message).length;
    };
    const call = Object.assign(new EventEmitter(), { write, end() {}, getPeer: () => "10.0.0.1:1" });
    sessions[method].serve(call.on("error", () => {}) as never);
    call.emit("data", { hello: { ...hello, batchFormat: batchFormat() } });
    return call;
  }

  function measure(step: () => unknown): Cost {
    sent.Attach = { messages: 0, bytes: 0 };
    const start = performance.now();
    step();
    return { ms: performance.now() - start, ...sent.Attach };
  }

  const registered: EventEmitter[] = [];
  function register(index: number): void {
    const address = `10.0.${index >> 8}.${index & 255}:7078`;
    const executor = { id: `exec-${`${index}`.padStart(8, "0")}`, address, cores: 4, memoryBytes: 2 ** 33 };
    registered.push(open("Register", { executor, maxDrivers: 1, draining: false }));
  }

  function beat(call: EventEmitter, index: number): void {
    const users = upTo(APPLICATIONS_PER_EXECUTOR).map(core => [`attached-${(index + core) % attached}`, 1]);
    call.emit("data", { heartbeat: { draining: false, cachedBytes: 0, coresInUse: Object.fromEntries(users) } });
  }

  const each = (count: number, act: (index: number) => unknown): Cost => measure(() => upTo(count).map(act));
  try {
    const costs = {
      attach: each(attached, index => open("Attach", { application: `attached-${index}`, name: "" })),
      join: each(executors, register),
      submit: each(submitted, index => state.dispatch({ type: "submitted", application: `app-${index}`, name: "" })),
      heartbeats: measure(() => registered.map(beat)),
      status: measure(() => state.registry.summary()),
    };
    const full = state.registry.summary();
    return { full, costs: { ...costs, loss: measure(() => registered.map(call => call.emit("close"))) } };
  } finally {
    state.close();
    fs.rmSync(folder, { recursive: true });
  }
}
