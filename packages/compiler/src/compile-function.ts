// One function by itself, for where a loop cannot have it inside: after a step that was not compiled, or as the merge
// of totals that are objects. It takes and gives real values, and gains by what it spares in between.
import { constant, newId } from "./ir/operands.ts";
import { compileProcedure } from "./procedure.ts";
import type { Program } from "./program.ts";
import { functionAt } from "./steps.ts";
import type { Guard } from "./values/attempt.ts";
import type { Binding } from "./values/bindings.ts";
import type { Finding } from "./values/decisions.ts";
import { real } from "./values/making.ts";
import { ABSENT, type Site, scalar } from "./values/value.ts";

/** What a compiled function gives where a guard has failed. It has then had no effect. */
export const missed = { guard: -1 };

export interface CompiledFunction {
  run(first: unknown, bound: unknown[], second: unknown): unknown;
  readsState: boolean;
  bindings: Binding[];
  guards: Guard[];
}

/** Gives nothing where it would be no faster than the function itself. Throws a `Refusal`. */
export function compileFunction(
  program: Program,
  fn: unknown,
  arity: 1 | 2,
  findings: Iterable<[Site, Finding]>,
): CompiledFunction | undefined {
  const { run, bindings, attempt } = compileProcedure("inlined", program, findings, (evaluator, parameters) => {
    const { attempt } = evaluator;
    const { code } = attempt;
    const args = [parameters.data, parameters.sink].slice(0, arity).map(scalar);
    attempt.beginRecord();
    // Nested, since control may never reach its end.
    const { body } = code.nested(() => {
      const result = evaluator.invoke(functionAt(attempt, [fn], 0), ABSENT, args, "call");
      code.add({ kind: "return", value: real(attempt, result) });
    });
    code.add({ kind: "block", label: { id: newId() }, body });
    const onFailure = code.nested(() => {
      code.store(constant(missed), "guard", parameters.failedGuard);
      code.add({ kind: "return", value: constant(missed) });
    });
    return { onFailure: onFailure.body };
  });
  if (!attempt.gains) return undefined;
  const { guards, readsStateAt } = attempt;
  return { run: run as CompiledFunction["run"], readsState: readsStateAt !== undefined, bindings, guards };
}
