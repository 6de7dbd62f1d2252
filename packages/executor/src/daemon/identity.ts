import { randomBytes } from "node:crypto";
import type { Writable } from "node:stream";
import type { Logger } from "pino";
import type { ExecutorInfo } from "#plan";
import type { Heartbeat, Orders } from "#protocol";
import { Executor } from "../executor.ts";
import { DriverLinks } from "./driver-links.ts";
import { PeerClient } from "./fetch.ts";
import { type DriverHost, HostedDriver } from "./hosted-driver.ts";

/** One life of an executor. When the master declares it lost, all of this is thrown away and a new one begins. */
export class Identity {
  readonly info: ExecutorInfo;
  readonly core: Executor;
  readonly links: DriverLinks;
  readonly #host: DriverHost;
  readonly #log: Logger;
  readonly #peers: PeerClient;
  readonly #drivers = new Map<string, HostedDriver>();
  #becameIdle: (() => void) | undefined;

  constructor(info: Omit<ExecutorInfo, "id">, host: DriverHost, log: Logger) {
    const id = `exec-${randomBytes(4).toString("hex")}`;
    this.info = { id, ...info };
    this.#host = host;
    this.#log = log.child({ executor: id });
    this.#peers = new PeerClient(host.settings);
    this.core = new Executor({ ...this.info, workDir: host.workDir, peers: this.#peers, log: this.#log });
    this.links = new DriverLinks({
      id,
      core: this.core,
      log: this.#log,
      outageMs: host.settings["hibana.master.outageTimeout"],
      linkClosed: () => this.#checkIdle(),
    });
  }

  heartbeat(): Heartbeat {
    const { draining, cachedBytes, applications } = this.core.status();
    const coresInUse = Object.fromEntries(applications.map(({ id, coresInUse }) => [id, coresInUse]));
    return { draining, cachedBytes, coresInUse };
  }

  /** Makes the drivers that run here match the master's list. They report on `call`. */
  obey({ drivers }: Orders, call: Writable): void {
    for (const [application, driver] of this.#drivers) {
      if (drivers.some(wanted => wanted.application === application)) continue;
      driver.stop();
      void driver.gone.then(() => this.#drivers.delete(application) && this.#checkIdle());
    }
    for (const { application, logBytes } of drivers) {
      if (!this.#drivers.has(application)) {
        this.#log.info({ application }, "starting a driver");
        this.#drivers.set(application, new HostedDriver(application, this.#host));
      }
      this.#drivers.get(application)!.reportTo(call, logBytes);
    }
  }

  /** Takes nothing new. Resolves when no job needs its blocks and no driver runs here. */
  drain(): Promise<void> {
    // Drivers must hear of it before their queued tasks come back, or they would send them here again.
    this.links.drain();
    void this.core.drain();
    return new Promise(resolve => {
      this.#becameIdle = resolve;
      this.#checkIdle();
    });
  }

  async stop(reason: string): Promise<void> {
    const drivers = [...this.#drivers.values()];
    for (const driver of drivers) driver.stop();
    await Promise.all([this.links.abandon(reason), this.core.stop(), ...drivers.map(driver => driver.gone)]);
    this.#peers.close();
  }

  #checkIdle(): void {
    if (!this.links.size && !this.#drivers.size) this.#becameIdle?.();
  }
}
