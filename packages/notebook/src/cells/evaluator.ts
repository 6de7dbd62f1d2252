import { createRequire, SourceMap } from "node:module";
import path from "node:path";
import { setTimeout as sleep } from "node:timers/promises";
import vm from "node:vm";
import { compile, standInFor } from "./compile.ts";
import { Interrupt } from "./errors.ts";
import type { CellFunction } from "./rewrite.ts";

/** An action that is still being planned has no job to cancel yet, so an interrupt tries again for a while. */
const CANCEL_ATTEMPTS = 20;
const CANCEL_INTERVAL_MS = 50;

const IMPORTS = { importModuleDynamically: vm.constants.USE_MAIN_CONTEXT_DEFAULT_LOADER };

/** Calls a function so that SIGINT can stop it, up to its first `await`. */
const callBreakably = <T>(call: () => T): T =>
  vm.runInNewContext("call()", { call }, { breakOnSigint: true, filename: import.meta.url });

/** Node warns, at the first `import()` of a script, that its loader for them is experimental. */
async function spendLoaderWarning(): Promise<void> {
  const { emitWarning } = process;
  process.emitWarning = () => {};
  const loading = vm.runInThisContext('import("node:path")', IMPORTS);
  process.emitWarning = emitWarning;
  await loading;
}

interface Running {
  isInterrupted: boolean;
  abandon(): void;
}

/** Runs the cells of a notebook and the lines of the shell, in the global scope, where closures are read from. */
export class Evaluator {
  readonly #cancelJobs: () => void;
  /** Scripts are kept because V8 would forget them, and an action reads their imports. */
  readonly #cells = new Map<string, { script: vm.Script; sourceMap: SourceMap }>();
  #shadowed: string[] = [];
  #running?: Running;

  private constructor(cancelJobs: () => void) {
    this.#cancelJobs = cancelJobs;
  }

  static async start(cancelJobs: () => void): Promise<Evaluator> {
    await spendLoaderWarning();
    const evaluator = new Evaluator(cancelJobs);
    Object.assign(globalThis, { require: createRequire(path.resolve("cell.ts")) });
    const format = Error.prepareStackTrace!;
    Error.prepareStackTrace = (error, frames) => evaluator.#withSourceLines(format(error, frames));
    return evaluator;
  }

  /** Throws a `SyntaxError`, which may be an `IncompleteInput`, unless the input could run. */
  check(input: string): void {
    compile(input, "cell.ts", []);
  }

  /** Compiles at once, and gives the function that runs the input. `name` is what stacks and the web UI call it. */
  prepare(input: string, name: string): () => Promise<{ value: unknown }> {
    const filename = path.resolve(`${name}.ts`);
    const { code, sourceMap, shadowed } = compile(input, filename, this.#shadowed);
    const script = new vm.Script(code, { filename, ...IMPORTS });
    this.#cells.set(filename, { script, sourceMap: new SourceMap(JSON.parse(sourceMap)) });
    this.#shadowed = shadowed;
    return () => this.run(script.runInThisContext());
  }

  /** Runs a cell, or other work that `interrupt` is to end. */
  async run(cell: CellFunction): Promise<{ value: unknown }> {
    const running: Running = { isInterrupted: false, abandon() {} };
    const interrupt = new Interrupt("The cell was stopped, and its jobs were cancelled.");
    const abandoned = new Promise<never>((_, reject) => (running.abandon = () => reject(interrupt)));
    const resume = <T>(value: T): T => {
      if (running.isInterrupted) throw interrupt;
      return value;
    };
    this.#running = running;
    try {
      const box = await Promise.race([callBreakably(() => cell(resume)), abandoned]);
      return { value: box?.[0] };
    } catch (error) {
      const wasBusy = (error as NodeJS.ErrnoException)?.code === "ERR_SCRIPT_EXECUTION_INTERRUPTED";
      if (wasBusy) this.#cancelJobs();
      throw wasBusy || running.isInterrupted ? interrupt : error;
    } finally {
      if (this.#running === running) this.#running = undefined;
    }
  }

  /** Cancels every job, and ends the running cell. One that waits for something else goes no further than that. */
  async interrupt(): Promise<void> {
    const running = this.#running;
    this.#cancelJobs();
    if (!running) return;
    running.isInterrupted = true;
    for (let attempt = 0; attempt < CANCEL_ATTEMPTS; attempt++) {
      await sleep(CANCEL_INTERVAL_MS);
      if (this.#running !== running) return;
      this.#cancelJobs();
    }
    running.abandon();
  }

  /** The value that a name has in a cell. */
  variable(name: string): unknown {
    return Reflect.get(globalThis, this.#shadowed.includes(name) ? standInFor(name) : name);
  }

  #withSourceLines(stack: string): string {
    return stack.replace(/^(\s+at (?:async )?(?:.*? \()?)(.+):(\d+):(\d+)/gm, (frame, before, file, line, column) => {
      const origin = this.#cells.get(file)?.sourceMap.findOrigin(Number(line), Number(column));
      return origin && "lineNumber" in origin ? `${before}${file}:${origin.lineNumber}:${origin.columnNumber}` : frame;
    });
  }
}
