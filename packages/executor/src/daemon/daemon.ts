import { addAbortListener } from "node:events";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import { status } from "@grpc/grpc-js";
import type { Logger } from "pino";
import { availableCores } from "#base";
import type { ExecutorInfo } from "#plan";
import {
  answering,
  Backoff,
  batchFormat,
  type CallError,
  dialMaster,
  type ExecutorHandlers,
  failureCause,
  followCall,
  type GrpcServer,
  homeFolder,
  joinHostPort,
  masterPatience,
  type Orders,
  prepareEndpoint,
  proofOf,
  refusalOf,
  serve,
  streaming,
  unreachableMaster,
} from "#protocol";
import { type ExecutorSettings, masterAddress } from "#settings";
import { defaultMemoryBytes } from "../memory.ts";
import { answerFetches } from "./fetch.ts";
import type { DriverHost } from "./hosted-driver.ts";
import { Identity } from "./identity.ts";

const OUTAGE_REMINDER_MS = 60_000;

/** An executor on a cluster: the core, with a gRPC server and its membership at the master. */
export class ExecutorDaemon {
  readonly #host: DriverHost;
  readonly #log: Logger;
  readonly #server: GrpcServer;
  readonly #info: Omit<ExecutorInfo, "id">;
  readonly #stopping = new AbortController();
  #identity: Identity;
  #draining = false;
  #sendHeartbeat: (() => void) | undefined;

  static async start(given: ExecutorSettings, log: Logger): Promise<ExecutorDaemon> {
    const master = masterAddress(given["hibana.executor.master"]);
    const endpoint = await prepareEndpoint(given);
    const settings = { ...given, ...endpoint.settings };
    const workDir = path.resolve(settings["hibana.workDir"] ?? path.join(homeFolder(settings), "executors"));
    const server = await serve(endpoint, settings["hibana.executor.port"]);
    try {
      const daemon = new ExecutorDaemon({ masterAddress: master, workDir, settings }, server, log);
      server.provide("Executor", daemon.#handlers(endpoint.token));
      return daemon;
    } catch (error) {
      server.close();
      throw error;
    }
  }

  private constructor(host: DriverHost, server: GrpcServer, log: Logger) {
    const { settings } = host;
    this.#host = host;
    this.#server = server;
    this.#log = log;
    const advertisedHost = settings["hibana.executor.advertiseHost"] ?? settings["hibana.host"];
    this.#info = {
      address: joinHostPort(advertisedHost, settings["hibana.executor.advertisePort"] ?? server.port),
      cores: settings["hibana.executor.cores"] ?? availableCores(),
      memoryBytes: settings["hibana.executor.memory"] ?? defaultMemoryBytes(),
    };
    this.#identity = new Identity(this.#info, host, log);
  }

  /** Stays in the cluster until it is stopped. Rejects if the master will not have it. */
  async run(): Promise<void> {
    const { signal } = this.#stopping;
    const { masterAddress, settings } = this.#host;
    const backoff = new Backoff();
    let remindedMs = 0;
    try {
      while (!signal.aborted) {
        const { ending, registered } = await this.#register();
        if (signal.aborted) break;
        if (ending.code === status.ABORTED) {
          await this.#renewIdentity(ending.details);
          continue;
        }
        const refusal = refusalOf(ending, masterAddress, settings);
        if (refusal) throw refusal;
        if (registered) {
          backoff.reset();
          remindedMs = Date.now();
          this.#log.warn({ cause: failureCause(ending) }, "lost the master; running jobs go on while it is away");
        } else if (Date.now() - remindedMs > OUTAGE_REMINDER_MS) {
          remindedMs = Date.now();
          this.#log.warn(`${unreachableMaster(ending, masterAddress, settings).message} Still trying.`);
        }
        await backoff.wait(signal);
      }
    } finally {
      await this.#identity.stop("it was stopped");
      this.#server.close();
    }
  }

  /** Stops once the jobs that may need its blocks, and the drivers that run here, have ended. */
  drain(): void {
    if (this.#draining) return;
    this.#draining = true;
    this.#log.info("draining");
    const timeout = sleep(this.#host.settings["hibana.executor.drainTimeout"], undefined, { ref: false });
    void Promise.race([this.#identity.drain(), timeout]).then(() => this.stop());
    this.#sendHeartbeat?.();
  }

  stop(): void {
    this.#stopping.abort();
  }

  #handlers(token: string): ExecutorHandlers {
    return {
      Prove: answering(({ request }) => ({ mac: proofOf(token, this.#identity.info.id, request.nonce) })),
      Link: call => this.#identity.links.serve(call),
      Fetch: streaming(call => answerFetches(call, request => this.#identity.core.serve(request))),
    };
  }

  /** One call to the master. */
  async #register(): Promise<{ ending: CallError; registered: boolean }> {
    const identity = this.#identity;
    const draining = this.#draining;
    const { masterAddress, settings } = this.#host;
    const master = dialMaster(masterAddress, settings);
    const call = master.register();
    const listener = addAbortListener(this.#stopping.signal, () => call.cancel());
    const maxDrivers = settings["hibana.executor.maxDrivers"];
    call.write({ hello: { executor: identity.info, batchFormat: batchFormat(), maxDrivers, draining } });
    const sendHeartbeat = (): unknown => call.write({ heartbeat: identity.heartbeat() });
    this.#sendHeartbeat = sendHeartbeat;

    let heartbeats: NodeJS.Timeout | undefined;
    const ending = await followCall(call, masterPatience(settings).answerMs, (orders: Orders) => {
      if (!heartbeats) {
        heartbeats = setInterval(sendHeartbeat, orders.heartbeatMs);
        identity.links.setMasterUp(true);
        const { id, address, cores } = identity.info;
        this.#log.info({ executor: id, address, cores, master: masterAddress }, "registered");
      }
      identity.obey(orders, call);
    });
    clearInterval(heartbeats);
    this.#sendHeartbeat = undefined;
    identity.links.setMasterUp(false);
    listener[Symbol.dispose]();
    master.close();
    return { ending, registered: heartbeats !== undefined };
  }

  /** What it stored has been written off by every driver, and reconciling that is harder than computing it again. */
  async #renewIdentity(reason: string): Promise<void> {
    if (this.#draining) return this.stop();
    this.#log.warn({ executor: this.#identity.info.id, reason }, "starting afresh under a new identity");
    await this.#identity.stop("the master declared it lost");
    if (this.#draining) return this.stop();
    this.#identity = new Identity(this.#info, this.#host, this.#log);
  }
}
