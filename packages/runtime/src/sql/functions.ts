import { describeRecord, HibanaError } from "#base";
import { defineScalarFunction } from "#duckdb";
import type { SqlFunction } from "#plan";
import { asText } from "../library/batches.ts";
import { refusePromise } from "../library/callbacks.ts";
import type { SqlContext } from "./context.ts";

const refuse = (value: unknown, { kind }: { kind: string }): Error =>
  new HibanaError(
    `A user-defined function returned ${describeRecord(value)}, which is no ${kind}. ` +
      "Declare the type that it returns as udf's second argument.",
  );

/** Makes a JavaScript function callable from SQL. What it throws becomes the task's error, as it was thrown. */
export async function defineFunction(context: SqlContext, name: string, definition: SqlFunction): Promise<void> {
  const { task, scope, connection, timeZone } = context;
  const { parameters, returns } = definition;
  const fn =
    "builtin" in definition.fn
      ? (await import("#builtins")).openBuiltin(definition.fn.builtin, returns, timeZone)
      : (await task.callback(definition.fn)).fn;
  const givesText = returns.kind === "string";
  function apply(columns: unknown[][], count: number): unknown[] {
    const operands = new Array(columns.length);
    const results = new Array(count);
    task.scope = scope;
    for (let row = 0; row < count; row++) {
      for (let i = 0; i < columns.length; i++) operands[i] = columns[i][row];
      const result = refusePromise(fn(...operands), "udf");
      results[row] = givesText ? asText(result) : result;
    }
    return results;
  }
  function failed(thrown: unknown): void {
    task.upstreamError ??= { thrown };
  }
  context.defer(defineScalarFunction(connection, name, { parameters, returns, apply, refuse, failed, timeZone }));
}
