import { describeRecord, HibanaError } from "#base";
import { defineScalarFunction } from "#duckdb";
import type { SqlFunction } from "#plan";
import { CodeCache, compileTemplate } from "#records";
import { asText } from "../library/batches.ts";
import { refusePromise } from "../library/callbacks.ts";
import type { SqlContext } from "./context.ts";

const refuse = (value: unknown, { kind }: { kind: string }): Error =>
  new HibanaError(
    `A user-defined function returned ${describeRecord(value)}, which is no ${kind}. ` +
      "Declare the type that it returns as udf's second argument.",
  );

/** Results that are not of the usual `typeof` go through `settle`. */
type Loop = (
  fn: unknown,
  columns: ArrayLike<unknown>[],
  count: number,
  settle: (result: unknown) => unknown,
) => unknown[];

let loops: CodeCache<Loop> | undefined;

/** Each function has a loop of its own, so that V8 inlines it there and leaves its numbers unboxed. */
function loopFor(fn: unknown, operands: number, usual: "string" | "number"): Loop {
  const names = Array.from({ length: operands }, (_, index) => `column${index}`);
  const body = `return (fn, [${names}], count, settle) => {
    const results = new Array(count);
    for (let row = 0; row < count; row++) {
      const result = fn(${names.map(name => `${name}[row]`)});
      results[row] = typeof result === "${usual}" || result === null ? result : settle(result);
    }
    return results;
  };`;
  const key = body + Function.prototype.toString.call(fn);
  return (loops ??= new CodeCache()).get(key, () => compileTemplate("udf", body, {}));
}

/** Makes a JavaScript function callable from SQL. What it throws becomes the task's error, as it was thrown. */
export async function defineFunction(context: SqlContext, name: string, definition: SqlFunction): Promise<void> {
  const { task, scope, connection, timeZone } = context;
  const { parameters, returns } = definition;
  const fn =
    "builtin" in definition.fn
      ? (await import("#builtins")).openBuiltin(definition.fn.builtin, returns, timeZone)
      : (await task.callback(definition.fn)).fn;
  const givesText = returns.kind === "string";
  const loop = loopFor(fn, parameters.length, givesText ? "string" : "number");
  const settle = (result: unknown): unknown =>
    refusePromise(givesText ? asText(result) : result, "udf", "Declare the function async, and it is awaited.");
  function apply(columns: ArrayLike<unknown>[], count: number): unknown[] {
    task.scope = scope;
    return loop(fn, columns, count, settle);
  }
  function failed(thrown: unknown): void {
    task.upstreamError ??= { thrown };
  }
  context.defer(defineScalarFunction(connection, name, { parameters, returns, apply, refuse, failed, timeZone }));
}
