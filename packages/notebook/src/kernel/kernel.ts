import { once } from "node:events";
import { setImmediate as nextTurn } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { entryFile, HibanaError, offerNotebook, VERSION } from "#base";
import { describeError } from "../cells/errors.ts";
import type { Evaluator } from "../cells/evaluator.ts";
import { PROTOCOL_VERSION, type Request, readConnection, replyTo } from "./messages.ts";
import { Output } from "./output.ts";
import { type Library, Workbench } from "./workbench.ts";

const PARENT_CHECK_MS = 1000;

const KERNEL_INFO = {
  protocol_version: PROTOCOL_VERSION,
  implementation: "hibana",
  implementation_version: VERSION,
  banner: `hibana ${VERSION}. \`sc\` and \`spark\` are ready.`,
  language_info: { name: "typescript", version: "", mimetype: "text/typescript", file_extension: ".ts" },
  help_links: [],
};

function failureOf(error: unknown): object {
  const text = describeError(error);
  const { name, message } = error instanceof Error ? error : { name: "Error", message: text };
  return { ename: name, evalue: message, traceback: text.split("\n") };
}

/** Answers Jupyter's requests: those of the shell channel in turn, and those of the control channel at once. */
class Kernel {
  readonly #hibana: Library;
  readonly #evaluator: Evaluator;
  readonly #sockets: Worker;
  readonly #output: Output;
  readonly #workbench: Workbench;
  /** Each request that waits for its turn, and whether a cell before it has failed. */
  readonly #waiting = new Map<Request, { isAborted: boolean }>();
  #lastAnswer = Promise.resolve();
  #executionCount = 0;
  /** While a cell runs, the failures of its calls of `display` that it did not await. */
  #unawaited?: unknown[];

  constructor(hibana: Library, evaluator: Evaluator, sockets: Worker) {
    this.#hibana = hibana;
    this.#evaluator = evaluator;
    this.#sockets = sockets;
    this.#output = new Output(message => sockets.postMessage(message));
    this.#workbench = new Workbench(hibana, evaluator, this.#output);
    offerNotebook(this.#output);
  }

  receive(request: Request): void {
    if (request.channel === "control") return void this.#answer(request);
    this.#waiting.set(request, { isAborted: false });
    this.#lastAnswer = this.#lastAnswer.then(() => this.#answer(request));
  }

  async stop(): Promise<void> {
    await this.#hibana.SparkSession.getActiveSession()?.sparkContext.stop();
    this.#sockets.postMessage(null);
  }

  async #answer(request: Request): Promise<void> {
    this.#output.publish("status", { execution_state: "busy" }, request);
    const reply = await this.#replyFor(request).catch(error => ({ status: "error", ...failureOf(error) }));
    this.#waiting.delete(request);
    if (reply) this.#sockets.postMessage(replyTo(request, { status: "ok", ...reply }));
    this.#output.publish("status", { execution_state: "idle" }, request);
    if (request.header.msg_type === "shutdown_request") await this.stop();
  }

  async #replyFor(request: Request): Promise<object | undefined> {
    const { content } = request;
    switch (request.header.msg_type) {
      case "kernel_info_request":
        return KERNEL_INFO;
      case "execute_request":
        return this.#waiting.get(request)?.isAborted ? { status: "aborted" } : this.#execute(request);
      case "complete_request":
        return this.#complete(String(content.code), Number(content.cursor_pos));
      case "is_complete_request":
        return { status: this.#workbench.completeness(String(content.code)), indent: "" };
      case "inspect_request":
        return { found: false, data: {}, metadata: {} };
      case "history_request":
        return { history: [] };
      case "comm_info_request":
        return { comms: {} };
      case "interrupt_request":
        void this.#evaluator.interrupt();
        return {};
      case "shutdown_request":
        return { restart: Boolean(content.restart) };
      default:
        return undefined;
    }
  }

  async #execute(request: Request): Promise<object> {
    const { code, silent, store_history = true, stop_on_error = true } = request.content;
    if (!silent && store_history) this.#executionCount++;
    const counted = { execution_count: this.#executionCount };
    if (!silent) {
      this.#output.beginCell(request);
      this.#output.publish("execute_input", { code, ...counted });
    }
    const unawaited: unknown[] = (this.#unawaited = []);
    try {
      const data = await this.#workbench.execute(String(code), `cell-${this.#executionCount}`);
      // Node reports a rejection that nobody awaited at the end of the turn.
      await nextTurn();
      if (unawaited.length > 0) throw unawaited[0];
      if (data && !silent) this.#output.publish("execute_result", { data, metadata: {}, ...counted });
      return { ...counted, payload: [], user_expressions: {} };
    } catch (error) {
      const failure = failureOf(error);
      this.#output.publish("error", failure, request);
      // Cells that were sent while this one kept the thread busy have yet to arrive.
      await nextTurn();
      if (stop_on_error && !silent) for (const waiting of this.#waiting.values()) waiting.isAborted = true;
      return { status: "error", ...counted, ...failure };
    } finally {
      this.#unawaited = undefined;
    }
  }

  /** Jupyter counts positions in code points. */
  async #complete(code: string, cursor: number): Promise<object> {
    const { typed, matches } = await this.#workbench.complete([...code].slice(0, cursor).join(""));
    return { matches, cursor_start: cursor - [...typed].length, cursor_end: cursor, metadata: {} };
  }

  /** From here on, nothing that a cell prints or throws is lost, or ends the kernel. */
  takeOverProcess(): void {
    this.#output.captureStreams();
    process.on("uncaughtException", error => {
      if (this.#unawaited && this.#output.failures.has(error)) this.#unawaited.push(error);
      else console.error(`Uncaught ${describeError(error)}`);
    });
    // Jupyter starts a kernel in a session of its own, so a server that is killed would leave it running.
    const parent = process.ppid;
    if (process.env.JPY_PARENT_PID) setInterval(() => process.ppid !== parent && this.stop(), PARENT_CHECK_MS);
  }
}

/** Serves the notebook of a connection file, until Jupyter shuts the kernel down. */
export async function runKernel(connectionFile: string, hibana: Library, evaluator: Evaluator): Promise<void> {
  process.on("SIGINT", () => evaluator.interrupt());
  const sockets = new Worker(entryFile("kernel-sockets"), { workerData: readConnection(connectionFile) });
  const kernel = new Kernel(hibana, evaluator, sockets);
  sockets.once("message", () => kernel.takeOverProcess()).on("message", request => kernel.receive(request));
  await once(sockets, "exit").catch(cause => {
    throw new HibanaError(`The kernel cannot serve ${connectionFile}: ${cause.message}`, { cause });
  });
}
