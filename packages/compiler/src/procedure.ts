// Turns a way of building code into a function, by as many attempts as it takes for the decisions to settle.
import { toJavaScript } from "./backends/javascript.ts";
import type { Input, Procedure, Statement, Variable } from "./ir/nodes.ts";
import { parameter, variable } from "./ir/operands.ts";
import { Interpreter } from "./language/expressions.ts";
import { optimise } from "./passes/index.ts";
import type { Program } from "./program.ts";
import { Attempt, type Compilation, Refusal } from "./values/attempt.ts";
import type { Binding } from "./values/bindings.ts";
import { BEGIN_AGAIN, Decisions, type Finding } from "./values/decisions.ts";
import type { Site } from "./values/value.ts";

const MAX_ATTEMPTS = 200;
/** V8 does not optimise a function much larger. */
const MAX_STATEMENTS = 6000;

/** Works on the rows from `from` up to `to`. `bound` is what `bind` gave for this task. */
export type Run = (data: unknown, bound: unknown[], sink: unknown, from: number, to: number) => number;

export interface Parameters {
  data: Input;
  sink: Input;
  from: Input;
  to: Input;
  failedGuard: Variable;
}

export interface Compiled<Result> {
  run: Run;
  bindings: Binding[];
  /** The last attempt, with what it learnt. */
  attempt: Attempt;
  result: Result;
}

/** `build` may give variables that outlive a failed guard, and what to do then. Throws a `Refusal`. */
export function compileProcedure<Result extends { variables?: Variable[]; onFailure?: Statement[] }>(
  name: string,
  program: Program,
  findings: Iterable<[Site, Finding]>,
  build: (evaluator: Interpreter, parameters: Parameters) => Result,
): Compiled<Result> {
  const compilation: Compilation = { program, decisions: new Decisions(findings), bindings: [], bound: parameter() };
  const { decisions, bindings, bound } = compilation;
  const parameters = {
    data: parameter(),
    sink: parameter(),
    from: parameter("int"),
    to: parameter("int"),
    failedGuard: variable("int", true),
  };
  for (let attempts = 1; ; attempts++) {
    const attempt = new Attempt(compilation);
    decisions.areNew = false;
    let result: Result | undefined;
    try {
      result = build(new Interpreter(attempt), parameters);
    } catch (thrown) {
      // What stopped an attempt that was working from wrong decisions may not stop the next.
      if (thrown !== BEGIN_AGAIN && !(thrown instanceof Refusal && decisions.areNew)) throw thrown;
    }
    if (attempt.code.size > MAX_STATEMENTS || attempts === MAX_ATTEMPTS) attempt.refuse("is too large");
    if (!result || decisions.areNew) continue;
    const { data, sink, from, to, failedGuard } = parameters;
    const { variables = [], onFailure = [] } = result;
    const body = [...attempt.prologue, ...attempt.code.body];
    const procedure: Procedure = { parameters: [data, bound, sink, from, to], variables, body, onFailure, failedGuard };
    return { run: toJavaScript(name, optimise(procedure)), bindings, attempt, result };
  }
}
