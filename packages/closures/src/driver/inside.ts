/**
 * Evaluates an expression inside a function without running the function. That is the only way to read an arrow's
 * `this`, or to assign a variable of a scope. The function is called, and the debugger steps into it, evaluates the
 * expression before anything else happens there, and drops the call. V8 drops a call only for a debugger on another
 * thread, which is `inside.entry.ts`.
 */

import { types } from "node:util";
import type { Worker } from "node:worker_threads";
import { entryFile, HibanaError } from "#base";
import { textOf } from "../reflection.ts";

/** The global through which the debugger's expressions reach the errand. */
export const ERRAND = "hibana errand";

interface Errand {
  /** The debugger takes it, and leaves an empty one. */
  expression: string;
  /** Set by the debugger. */
  outcome?: { value: unknown };
  isOver: boolean;
}

const MAX_WAIT_MS = 60_000;

/** Fits most patterns among parameters, and keeps default values from being computed. */
const ARGUMENTS: unknown[] = Array(16).fill([]);

let helper: { worker: Worker; answers: Int32Array } | undefined;
let isAttached = false;

function tell(message: "attach" | "detach"): void {
  if (!helper) {
    const answers = new Int32Array(new SharedArrayBuffer(4));
    const { Worker } = process.getBuiltinModule("node:worker_threads");
    helper = { worker: new Worker(entryFile("inside"), { workerData: answers, execArgv: [], env: {} }), answers };
    helper.worker.unref();
  }
  const before = Atomics.load(helper.answers, 0);
  helper.worker.postMessage(message);
  // The debugger's requests interrupt the wait, and so are served meanwhile.
  if (Atomics.wait(helper.answers, 0, before, MAX_WAIT_MS) === "timed-out") {
    // If it attached later, it would hold up the program's exit.
    void helper.worker.terminate();
    [helper, isAttached] = [undefined, false];
    throw new HibanaError(
      "The thread that reads closures did not answer. If a debugger has paused it, let it run, and try the action again.",
    );
  }
  isAttached = message === "attach";
}

/** The debugger starts this again in place of the call, and the errand is over by then. */
function enter(fn: (...parameters: unknown[]) => void, errand: Errand): void {
  if (errand.isOver) return;
  // biome-ignore lint/suspicious/noDebugger: the other thread takes over here
  debugger;
  // If it has not, the function must not be called.
  if (errand.expression === "") fn(...ARGUMENTS);
}

/** V8 cannot drop the call of a function that can be suspended, and a class cannot be called. */
const canBeEntered = (fn: object): boolean =>
  process.getBuiltinModule("node:worker_threads").isMainThread &&
  !types.isAsyncFunction(fn) &&
  !types.isGeneratorFunction(fn) &&
  !/^class\b/.test(textOf(fn));

/** Gives nothing if it could not be done. Call `leave` after the last one. */
export function evaluateInside(fn: object, expression: string): { value: unknown } | undefined {
  if (!canBeEntered(fn)) return undefined;
  if (!isAttached) tell("attach");
  const errand: Errand = { expression, isOver: false };
  Object.defineProperty(globalThis, ERRAND, { value: errand, configurable: true });
  try {
    enter(fn as () => void, errand);
  } finally {
    Reflect.deleteProperty(globalThis, ERRAND);
  }
  return errand.outcome;
}

/** An attached debugger slows the program, and holds up its exit. */
export function leave(): void {
  if (isAttached) tell("detach");
}
