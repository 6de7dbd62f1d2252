// A stage's loop, from its source through as many steps as can be compiled.
//
// Compiled code has no effect but on its sink, and tests each thing that it takes for granted before the sink can see
// a result of it. So where a guard fails, the record can simply be run again by the user's own functions, leaving out
// the results that it has given already. Errors therefore always come from those functions.
import type { Step } from "#plan";
import { constant, variable } from "./ir/operands.ts";
import { compileProcedure, type Run } from "./procedure.ts";
import type { Program } from "./program.ts";
import { deliver, type SinkPlan } from "./sinks/index.ts";
import { recordAt, type Source } from "./sources/index.ts";
import { runSteps } from "./steps.ts";
import { type Guard, Refusal } from "./values/attempt.ts";
import type { Binding } from "./values/bindings.ts";
import type { Finding } from "./values/decisions.ts";
import type { Site } from "./values/value.ts";

export interface LoopRequest {
  program: Program;
  source: Source;
  kinds: Step["kind"][];
  /** One for each step. */
  functions: unknown[];
  sink: SinkPlan;
  findings: Iterable<[Site, Finding]>;
  /** Whether the steps from this one on, or the sink, run code that could change what was captured. */
  mayChangeState(step: number): boolean;
  /** Whether the sink gives the records themselves to the user's code. */
  sinkMayChangeRecords?: boolean;
  /** Of a step that compiled, but whose guards then failed too often. The loop ends before it. */
  refusal?: Refusal;
}

export interface CompiledLoop {
  /** Gives the row at which it stopped: the end, the one whose guard failed, or the next once an array has enough. */
  run: Run;
  /** How many of the steps it covers. If not all, or if the request said so, its sink is an array. */
  steps: number;
  fillsArray: boolean;
  /** If it reads captured objects: the first of the steps that must be unable to change them. */
  stateHoldsFrom: number | undefined;
  bindings: Binding[];
  guards: Guard[];
}

/** Set when a guard fails: its id, and how many results its record has given. Whoever reads the id resets it to -1. */
export const failure: Int32Array = Int32Array.of(-1, 0);

/** A loop pauses once its array has this many, so that they stay in the processor's cache. */
const ARRAY_RECORDS = 512;

function compileSteps(request: LoopRequest, steps: number, plan: SinkPlan): CompiledLoop | undefined {
  const { program, source, functions, findings } = request;
  const kinds = request.kinds.slice(0, steps);
  const { run, bindings, attempt } = compileProcedure(
    "compiled",
    program,
    findings,
    (evaluator, { data, sink, from, to, failedGuard }) => {
      const { code } = evaluator.attempt;
      const [row, given] = [variable("int", true), variable("int", true)];
      code.count(from, to, index => {
        evaluator.attempt.beginRecord();
        code.assign(row, index);
        code.assign(given, 0);
        runSteps(evaluator, { kinds, functions }, 0, recordAt(evaluator.attempt, source, data, index), record => {
          deliver(evaluator.attempt, plan, sink, record);
          code.assign(given, code.plus(code.now(given), 1));
        });
        if (plan.kind !== "array") return;
        const hasEnough = code.binary(code.load("int", sink, "length"), ">=", ARRAY_RECORDS);
        code.if(hasEnough, () => code.leave({ kind: "return", value: code.plus(index, 1) }));
      });
      code.add({ kind: "return", value: to });
      const onFailure = code.nested(() => {
        code.store(constant(failure), 0, failedGuard);
        code.store(constant(failure), 1, given);
        code.add({ kind: "return", value: row });
      });
      return { variables: [row, given], onFailure: onFailure.body };
    },
  );
  const fillsArray = plan.kind === "array";
  // Compiled steps run ahead of the others, and a record may be run again, so nothing may change what they read.
  const { readsStateAt } = attempt;
  const firstPlainStep = attempt.leavesOutCode ? 0 : steps;
  if (
    readsStateAt &&
    (request.mayChangeState(firstPlainStep) || (attempt.sharesObjects && steps < request.kinds.length))
  ) {
    throw new Refusal(
      "reads captured data that a later function may change",
      readsStateAt.position,
      readsStateAt.step,
      "state",
    );
  }
  if (attempt.readsResultsFrom !== undefined && (steps < request.kinds.length || request.sinkMayChangeRecords)) {
    throw new Refusal("reads an object that a later function may change", undefined, attempt.readsResultsFrom);
  }
  // The array would show each result as the last change left it, and not as it was when it was given.
  const changesAt = attempt.realChanges.find(step => step >= attempt.repeatsFrom);
  if (changesAt !== undefined && attempt.readsResultsFrom !== undefined && attempt.sharesObjects) {
    throw new Refusal("changes an object that it may have handed on", undefined, changesAt);
  }
  if (fillsArray && !attempt.gains) return undefined;
  return { run, steps, fillsArray, stateHoldsFrom: readsStateAt && firstPlainStep, bindings, guards: attempt.guards };
}

/** Gives no loop where it would be no faster than the plain one. `refusal` says why the first step left out was. */
export function compileLoop(request: LoopRequest): { loop?: CompiledLoop; refusal?: Refusal } {
  let { refusal } = request;
  for (
    let steps = refusal?.step ?? request.kinds.length, plan: SinkPlan = refusal ? { kind: "array" } : request.sink;
    steps > 0 || plan.kind !== "array";
    plan = { kind: "array" }
  ) {
    try {
      return { loop: compileSteps(request, steps, plan), refusal };
    } catch (error) {
      if (!(error instanceof Refusal)) throw error;
      refusal = error;
      steps = Math.min(error.step, plan.kind === "array" ? steps - 1 : steps);
    }
  }
  return { refusal };
}
