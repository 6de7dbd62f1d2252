import type { Writable } from "node:stream";
import { status } from "@grpc/grpc-js";
import { CallError, ExecutorPool, type Frame, failCall, type MasterHandlers } from "#protocol";
import type { ConnectionSettings } from "#settings";
import type { ClusterState } from "./cluster-state.ts";

type RelayCall = Parameters<MasterHandlers["Relay"]>[0];

/** Serves `Relay`. It keeps nothing: a link's two ends resume it by themselves, through this master or its next run. */
export class Relay {
  readonly #state: ClusterState;
  readonly #pool: ExecutorPool;

  constructor(state: ClusterState, settings: ConnectionSettings) {
    this.#state = state;
    this.#pool = new ExecutorPool(settings);
    state.on("executor", ({ id, state }) => state === "lost" && this.#pool.drop(id));
  }

  serve(call: RelayCall): void {
    call.once("data", (first: Frame) => {
      call.pause();
      this.#forward(call, first).catch(error => failCall(call, new CallError(status.UNAVAILABLE, error.message)));
    });
  }

  close(): void {
    this.#pool.close();
  }

  async #forward(call: RelayCall, first: Frame): Promise<void> {
    const executor = this.#state.registry.executor(first.opening?.executor ?? "");
    if (!executor || executor.state === "lost") throw new Error("The master does not know this executor.");
    const client = await this.#pool.connect(executor.id, executor.address).catch(error => {
      this.#state.log.warn({ executor: executor.id, cause: error.message }, "cannot relay; check its --advertise-host");
      throw error;
    });
    if (call.destroyed) return;
    const onward = client.link();
    onward.write(first);
    call.pipe<Writable>(onward);
    // The readable side also ends after an error, whose status must be the one that the driver gets.
    onward.pipe<Writable>(call, { end: false });
    onward.on("error", error => {
      onward.unpipe();
      failCall(call, error);
    });
    onward.on("end", () => setImmediate(() => call.end()));
    call.on("close", () => onward.cancel());
  }
}
