import os from "node:os";
import type { ApplicationSpec, Backend, BackendListener, DriverMessage, ExecutorId, ExecutorMessage } from "#plan";
import type { Attachment, ExecutorLog, Peers } from "./contract.ts";
import { Executor } from "./executor.ts";
import { availableMemoryBytes } from "./memory.ts";

const ID: ExecutorId = "local";

const NO_PEERS: Peers = {
  fetch(peer) {
    throw new Error(`Local mode has no executor ${peer.id}`);
  },
};

/** Whatever matters to the user reaches the driver as a task's failure. */
const SILENT: ExecutorLog = { debug() {}, info() {}, warn() {}, error() {} };

const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** One executor inside the driver's process. Its tasks run in slots, just as on a cluster. */
export class LocalBackend implements Backend {
  readonly #cores: number;
  #executor: Executor | undefined;
  #attachment: Attachment | undefined;
  /** Nothing of the executor's keeps the process alive, so this timer does while there is work. */
  #keepAlive: NodeJS.Timeout | undefined;

  constructor(options: { cores: number }) {
    this.#cores = options.cores;
  }

  async start(application: ApplicationSpec, listener: BackendListener): Promise<void> {
    const cores = this.#cores;
    const memoryBytes = application.settings["spark.executor.memory"] ?? Math.floor(availableMemoryBytes() / 2);
    this.#executor = new Executor({
      id: ID,
      cores,
      memoryBytes,
      workDir: application.settings["spark.local.dir"] ?? os.tmpdir(),
      peers: NO_PEERS,
      log: SILENT,
      embedded: true,
    });
    this.#attachment = this.#executor.attach(messages => {
      listener.received(ID, messages);
      return consoleDrained(messages);
    });
    this.#attachment.receive([{ type: "open", application }]);
    this.#keepAlive = setInterval(() => {}, LONGEST_TIMER_MS).unref();
    listener.executorJoined({ id: ID, address: "", cores, memoryBytes });
  }

  send(_executor: ExecutorId, messages: DriverMessage[]): void {
    this.#attachment?.receive(messages);
  }

  setBusy(busy: boolean): void {
    if (busy) this.#keepAlive?.ref();
    else this.#keepAlive?.unref();
  }

  async stop(): Promise<void> {
    await this.#executor?.stop();
    clearInterval(this.#keepAlive);
  }
}

/** Tasks print no faster than whoever reads the driver's own output. */
function consoleDrained(messages: ExecutorMessage[]): Promise<void> | undefined {
  for (const message of messages) {
    if (message.type === "console" && process[message.stream].writableNeedDrain) {
      return new Promise(resolve => process[message.stream].write("", () => resolve()));
    }
  }
}
