// The functions of a combine, over totals that are kept as numbers in one array.
import { codecOf, type NumberTree, numberTreeOf, widthOf } from "#records";
import type { Operand } from "./ir/nodes.ts";
import { literal } from "./ir/operands.ts";
import type { Evaluator } from "./language/scope.ts";
import { compileProcedure, type Run } from "./procedure.ts";
import type { Program } from "./program.ts";
import { storeTree, treeOf, treeValue } from "./sinks/numbers.ts";
import { functionAt } from "./steps.ts";
import { Refusal } from "./values/attempt.ts";
import type { Binding } from "./values/bindings.ts";
import type { Finding } from "./values/decisions.ts";
import { ABSENT, type Site, type Value } from "./values/value.ts";

export interface TotalsRequest {
  program: Program;
  /** `[merge, create]`, either of which may be missing. */
  functions: unknown[];
  /** What each total starts from, if there is such a thing. */
  zero?: { value: unknown };
  value: NumberTree;
  findings: Iterable<[Site, Finding]>;
}

/**
 * A procedure's data is a list of places in a batch. Its sink has that batch's `numbers` and `rows`, and the `totals`.
 * No guard can fail in it.
 */
export interface TotalsProcedure {
  run: Run;
  bindings: Binding[];
}

export interface CompiledTotals {
  total: NumberTree;
  /** For the first value of each key. */
  start: TotalsProcedure;
  merge: TotalsProcedure;
}

type Make = (evaluator: Evaluator, value: Value, total: (tree: NumberTree) => Value) => Value;

function compileStep({ program, findings, value }: TotalsRequest, make: Make): TotalsProcedure & { tree: NumberTree } {
  const { run, bindings, attempt, result } = compileProcedure(
    "totals",
    program,
    findings,
    (evaluator, { data, sink, from, to }) => {
      const { attempt } = evaluator;
      const { code } = attempt;
      let tree: NumberTree | undefined;
      code.count(from, to, next => {
        const index = code.load("int", data, next, "none");
        const row = code.load("int", code.part("any", sink, "rows"), index, "none");
        const placeOf = (of: NumberTree, at: Operand, offset: number): Operand =>
          code.plus(code.binary(at, "*", widthOf(of), "int"), offset);
        const load = (array: string, of: NumberTree, at: Operand): Value =>
          treeValue(attempt, array, of, offset =>
            code.load("number", code.part("any", sink, array), placeOf(of, at, offset)),
          );
        const total = make(evaluator, load("numbers", value, index), of => load("totals", of, row));
        const its = (tree =
          treeOf(attempt, total) ?? attempt.refuse("gives a total that is not a fixed arrangement of numbers"));
        storeTree(attempt, its, total, (offset, number) =>
          code.store(code.part("any", sink, "totals"), placeOf(its, row, offset), number),
        );
      });
      code.add({ kind: "return", value: to });
      return { tree, variables: [] };
    },
  );
  if (attempt.guards.length > 0 || attempt.readsStateAt || !result.tree) {
    throw new Refusal("does more than arithmetic", attempt.guards[0]?.position ?? attempt.readsStateAt?.position, 0);
  }
  return { run, bindings, tree: result.tree };
}

/** Throws a `Refusal`. */
export function compileTotals(request: TotalsRequest): CompiledTotals {
  const { functions, zero } = request;
  const call = (evaluator: Evaluator, index: number, ...args: Value[]): Value =>
    evaluator.invoke(functionAt(evaluator.attempt, functions, index), ABSENT, args, "fold");
  const start = compileStep(request, (evaluator, value) => {
    const { attempt } = evaluator;
    if (!zero) return functions[1] ? call(evaluator, 1, value) : value;
    const tree =
      numberTreeOf(zero.value, attempt.program) ??
      attempt.refuse("starts from a zero that is not a fixed arrangement of numbers");
    const numbers = new Float64Array(widthOf(tree));
    codecOf(tree, attempt.program).pack(zero.value, numbers, 0);
    return call(
      evaluator,
      0,
      treeValue(attempt, "zero", tree, index => literal(numbers[index])),
      value,
    );
  });
  const merge = compileStep(request, (evaluator, value, total) =>
    functions[0] ? call(evaluator, 0, total(start.tree), value) : total(start.tree),
  );
  if (JSON.stringify(merge.tree) !== JSON.stringify(start.tree))
    throw new Refusal("changes the arrangement of its total", undefined, 0);
  return { total: start.tree, start, merge };
}
