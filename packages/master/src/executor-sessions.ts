import { status } from "@grpc/grpc-js";
import {
  CallError,
  type ExecutorHello,
  type ExecutorReport,
  failCall,
  type MasterHandlers,
  onEachMessage,
} from "#protocol";
import { AddressMix, reachableAddress } from "./addresses.ts";
import { checkBatchFormat, checkId } from "./checks.ts";
import type { ClusterState } from "./cluster-state.ts";

type RegisterCall = Parameters<MasterHandlers["Register"]>[0];

const declaredLost = (reason?: string): CallError => new CallError(status.ABORTED, `Declared lost: ${reason}.`);

/** Serves `Register`: turns executors' reports into events, and the registry's decisions into their orders. */
export class ExecutorSessions {
  readonly #state: ClusterState;
  readonly #calls = new Map<string, RegisterCall>();
  readonly #addresses = new AddressMix();

  constructor(state: ClusterState) {
    this.#state = state;
    state.on("executor", ({ id, address, state, reason }) => {
      this.#addresses.set(id, state === "alive" ? address : undefined);
      if (state === "lost") this.#dismiss(id, declaredLost(reason));
    });
    state.on("application", ({ executor }) => executor && this.#sendOrders(executor));
  }

  serve(call: RegisterCall): void {
    let executor: string | undefined;
    onEachMessage(call, (report: ExecutorReport) => {
      if (!executor) executor = this.#admit(call, report.hello);
      else if (this.#calls.get(executor) === call) this.#receive(executor, report);
    });
    call.on("end", () => call.end());
    call.on("close", () => {
      if (!executor || this.#calls.get(executor) !== call) return;
      this.#calls.delete(executor);
      this.#state.dispatch({ type: "executor-disconnected", executor });
    });
  }

  #admit(call: RegisterCall, hello: ExecutorHello | null | undefined): string {
    if (!hello?.executor) throw new CallError(status.INVALID_ARGUMENT, "An executor must first say hello.");
    checkBatchFormat(hello.batchFormat);
    const id = checkId(hello.executor.id);
    const known = this.#state.registry.executor(id);
    if (known?.state === "lost") throw declaredLost(known.reason);
    const executor = { ...hello.executor, address: reachableAddress(hello.executor.address, call.getPeer()) };
    this.#dismiss(id, new CallError(status.UNAVAILABLE, "A later call has replaced this one."));
    this.#calls.set(id, call);
    this.#state.dispatch({
      type: "executor-registered",
      executor,
      maxDrivers: hello.maxDrivers,
      draining: hello.draining,
    });
    this.#sendOrders(id);
    if (this.#addresses.isMixed) {
      this.#state.log.warn("executors elsewhere cannot fetch blocks from those on loopback; give all of them --host");
    }
    return id;
  }

  #receive(executor: string, { heartbeat, log, exit }: ExecutorReport): void {
    const state = this.#state;
    if (heartbeat) state.dispatch({ type: "heartbeat", executor, ...heartbeat });
    if (exit) state.dispatch({ type: "driver-exited", executor, ...exit, reason: exit.reason || undefined });
    if (log && state.registry.application(log.application)?.executor === executor) {
      state.tryToStore(log.application, () => state.store.appendLog(log.application, log.offset, log.data));
      state.emit("log", log.application);
    }
  }

  #sendOrders(executor: string): void {
    const { registry, store, heartbeatMs } = this.#state;
    const drivers = registry.driversOn(executor).map(id => ({ application: id, logBytes: store.logBytes(id) }));
    this.#calls.get(executor)?.write({ heartbeatMs, drivers });
  }

  #dismiss(executor: string, error: CallError): void {
    const call = this.#calls.get(executor);
    this.#calls.delete(executor);
    if (call) failCall(call, error);
  }
}
