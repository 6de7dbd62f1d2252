import { deserialize, serialize } from "node:v8";
import { Worker } from "node:worker_threads";
import { entryFile, HibanaError } from "#base";
import type { ApplicationSpec, Backend, BackendListener, DriverMessage, EncodedBatch, ExecutorId } from "#plan";
import type { ConnectionSettings } from "#settings";
import { type FromThread, movable, type ThreadOptions, type ToThread } from "./thread-messages.ts";

const REPORT_CONSUMED_BYTES = 2 ** 20;
const FAREWELL_AT_EXIT_MS = 1000;

/**
 * A driver's way to a cluster. The connections live in a thread of their own, so a program that holds the main thread
 * for any length of time is not taken for dead, and gRPC loads while the program carries on.
 */
export class ClusterBackend implements Backend {
  /** The master's web UI, by the name under which this driver reaches the master. */
  uiUrl?: string;
  readonly #masterAddress: string;
  readonly #connection: ConnectionSettings;
  readonly #warn: (message: string) => void;
  readonly #farewell = new Int32Array(new SharedArrayBuffer(4));
  #thread: Worker | undefined;
  #exited: Promise<unknown> = Promise.resolve();
  #state: "starting" | "running" | "stopping" = "starting";
  #busy = false;
  #consumedBytes = 0;

  constructor(masterAddress: string, connection: ConnectionSettings, warn: (message: string) => void) {
    this.#warn = warn;
    this.#masterAddress = masterAddress;
    this.#connection = connection;
  }

  start(application: ApplicationSpec, listener: BackendListener): Promise<void> {
    const masterAddress = this.#masterAddress;
    const connection = this.#connection;
    const farewell = this.#farewell;
    const { id, name, settings } = application;
    const route = settings["hibana.driver.route"];
    const workerData: ThreadOptions = { masterAddress, connection, route, application: { id, name }, farewell };
    // The program's loaders and flags are not for this thread.
    const env = { ...process.env, NODE_OPTIONS: "" };
    const thread = (this.#thread = new Worker(entryFile("cluster-thread"), { workerData, env, execArgv: [] }));
    this.#exited = new Promise(resolve => thread.on("exit", resolve));
    process.on("exit", this.#leaveAtExit);

    return new Promise((resolve, reject) => {
      const fail = (error: Error): void => {
        const state = this.#state;
        const stopped = this.#leave(1);
        if (state === "starting") void stopped.then(() => reject(error));
        else if (state === "running") listener.ended(error);
      };
      thread.on("error", fail).on("message", (message: FromThread) => {
        switch (message.type) {
          case "ready":
            if (this.#state === "starting") this.#state = "running";
            this.setBusy(this.#busy);
            return resolve();
          case "ui": {
            const { protocol, port } = new URL(message.url);
            this.uiUrl = `${protocol}//${masterAddress.replace(/:\d+$/, port && `:${port}`)}`;
            return;
          }
          case "warning":
            return this.#warn(message.message);
          case "cancel":
            return listener.cancelRequested(message.job);
          case "ended":
            return fail(new HibanaError(message.message));
          case "stopped":
            return void thread.terminate();
          default:
            if (this.#state !== "stopping") this.#handOver(message, application, listener);
        }
      });
    });
  }

  send(executor: ExecutorId, messages: DriverMessage[]): void {
    const batch = serialize(messages);
    this.#post({ type: "send", executor, batch }, movable(batch));
  }

  /** Passes events on to the master. */
  report(batch: EncodedBatch): void {
    this.#post({ type: "events", batch });
  }

  setBusy(busy: boolean): void {
    this.#busy = busy;
    if (busy || this.#state !== "running") this.#thread?.ref();
    else this.#thread?.unref();
  }

  release(executor: ExecutorId): void {
    this.#post({ type: "release", executor });
  }

  stop(): Promise<void> {
    return this.#leave(Number(process.exitCode ?? 0));
  }

  async #leave(exitCode: number): Promise<void> {
    process.off("exit", this.#leaveAtExit);
    if (this.#state !== "stopping") this.#post({ type: "stop", exitCode });
    this.#state = "stopping";
    this.#thread?.ref();
    await this.#exited;
  }

  /** So that a script that never calls `stop()` frees its cores at once, and is listed as finished. */
  readonly #leaveAtExit = (exitCode: number): void => {
    this.#post({ type: "stop", exitCode });
    Atomics.wait(this.#farewell, 0, 0, FAREWELL_AT_EXIT_MS);
  };

  #post(message: ToThread, moved?: ArrayBuffer[]): void {
    this.#thread?.postMessage(message, moved);
  }

  #handOver(
    message: Extract<FromThread, { executor: unknown }>,
    application: ApplicationSpec,
    listener: BackendListener,
  ): void {
    switch (message.type) {
      case "joined":
        this.send(message.executor.id, [{ type: "open", application }]);
        return listener.executorJoined(message.executor);
      case "draining":
        return listener.executorDraining(message.executor);
      case "lost":
        return listener.executorLost(message.executor, message.reason);
      case "batch":
        listener.received(message.executor, deserialize(message.batch));
        this.#consumedBytes += message.batch.length;
        if (this.#consumedBytes >= REPORT_CONSUMED_BYTES) this.#reportConsumed();
        return;
      default:
        message satisfies never;
    }
  }

  /** Tasks print no faster than whoever reads the driver's own output. */
  #reportConsumed(): void {
    const message: ToThread = { type: "consumed", bytes: this.#consumedBytes };
    this.#consumedBytes = 0;
    const full = [process.stdout, process.stderr].find(stream => stream.writableNeedDrain);
    if (full) full.write("", () => this.#post(message));
    else this.#post(message);
  }
}
