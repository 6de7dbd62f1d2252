// The Python process of a slot. It is in the slot's process group, and shares its standard streams, so it dies with the
// slot and prints to the task's log. `python/hibana_worker.py` is the other end, and describes the messages.
import { type ChildProcess, spawn } from "node:child_process";
import type { Socket } from "node:net";
import path from "node:path";
import { HibanaError, PACKAGE_ROOT } from "#base";
import type { PythonFunction } from "#plan";

const HEADER_BYTES = 5;
/** As in Spark. */
const IDLE_MS = 60_000;

export const unfitPython = ({ python, version }: PythonFunction, problem: string): HibanaError =>
  new HibanaError(
    `Python functions cannot run, since the executor's ${python} ${problem}. Install Python ${version} with PySpark ` +
      "4.1, pandas and pyarrow on every executor, and give its path to hibana connect in PYSPARK_PYTHON or " +
      "--conf spark.pyspark.python.",
  );

let idle: { child: PythonChild; timer: NodeJS.Timeout } | undefined;

export class PythonChild {
  readonly #session: string;
  readonly #process: ChildProcess;
  readonly #input: Socket;
  readonly #output: Socket;
  readonly #chunks: AsyncIterator<Buffer>;
  /** Resolves with the error of a task that still needed it. */
  readonly #ended: Promise<Error>;
  #unread: Buffer = Buffer.alloc(0);

  private constructor(own: PythonFunction) {
    this.#session = own.session;
    this.#process = spawn(own.python, ["-B", "-u", path.join(PACKAGE_ROOT, "dist/python/hibana_worker.py")], {
      // As in Spark: the other cores are other tasks', and hash(text) must be the same in all of them.
      env: { OMP_NUM_THREADS: "1", PYTHONHASHSEED: "0", PYTHONIOENCODING: "utf-8", ...process.env },
      stdio: ["ignore", "inherit", "inherit", "pipe", "pipe"],
      windowsHide: true,
    });
    [this.#input, this.#output] = this.#process.stdio.slice(3) as Socket[];
    this.#input.on("error", () => {});
    this.#chunks = this.#output[Symbol.asyncIterator]();
    this.#ended = new Promise(resolve => {
      this.#process.on("error", error => resolve(unfitPython(own, `could not be started (${error.message})`)));
      this.#process.on("exit", (code, signal) => {
        // A process that it has forked may hold the pipe open.
        this.#output.destroy();
        const how = signal ? `was killed by ${signal}` : `exited with status ${code}`;
        resolve(new Error(`${own.python} ${how} while it ran a Python function. The task's log has what it printed.`));
      });
    });
  }

  /** The child that the last task left, if it is the same session's, or else a new one. */
  static take(own: PythonFunction): PythonChild {
    const left = idle?.child;
    clearTimeout(idle?.timer);
    idle = undefined;
    if (left && left.#session === own.session && !left.#output.destroyed) return left.#holdSlot("ref");
    left?.kill();
    return new PythonChild(own);
  }

  /** Keeps it for the next task. */
  release(): void {
    if (idle) this.kill();
    else idle = { child: this.#holdSlot("unref"), timer: setTimeout(() => this.kill(), IDLE_MS).unref() };
  }

  kill(): void {
    this.#process.kill("SIGKILL");
    this.#input.destroy();
    this.#output.destroy();
  }

  send(...bodies: Uint8Array[]): void {
    for (const body of bodies) {
      const header = Buffer.alloc(HEADER_BYTES);
      header.writeUInt32LE(body.length, 1);
      this.#input.write(header);
      this.#input.write(body);
    }
  }

  async receive(): Promise<{ kind: string; body: Buffer }> {
    const header = await this.#read(HEADER_BYTES);
    return { kind: String.fromCharCode(header[0]), body: await this.#read(header.readUInt32LE(1)) };
  }

  async #read(length: number): Promise<Buffer> {
    // Bytes of its own, which Arrow's arrays find aligned.
    const bytes = Buffer.allocUnsafeSlow(length);
    for (let filled = 0; filled < length; ) {
      if (this.#unread.length === 0) {
        const chunk = await this.#chunks.next().catch(() => undefined);
        if (!chunk || chunk.done) throw await this.#ended;
        this.#unread = chunk.value;
      }
      const copied = this.#unread.copy(bytes, filled);
      this.#unread = this.#unread.subarray(copied);
      filled += copied;
    }
    return bytes;
  }

  /** A slot knows that a task is stuck when nothing keeps its event loop alive. */
  #holdSlot(how: "ref" | "unref"): this {
    for (const handle of [this.#process, this.#input, this.#output]) handle[how]();
    return this;
  }
}
