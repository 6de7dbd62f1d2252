import { DuckDBScalarFunction } from "@duckdb/node-api";
import bindings, { type DataChunk, type Vector } from "@duckdb/node-bindings";
import { describeRecord, HibanaError } from "#base";
import { engineTypeOf, readColumn, writeColumn } from "#duckdb";
import type { SqlFunction } from "#plan";
import { refusePromise } from "../library/callbacks.ts";
import type { SqlContext } from "./context.ts";

type Body = (input: DataChunk, output: Vector) => void;

/** A function is registered with the database for good, while each task has its own copy of the closure. */
const bodies = new Map<string, Body | undefined>();

/** As in PySpark, a function that is declared to give strings, which is the default, may give these too. */
const PRINTABLE = new Set(["number", "bigint", "boolean"]);

function register({ connection }: SqlContext, name: string, { parameters, returns }: SqlFunction): void {
  const declared = DuckDBScalarFunction.create({
    name,
    parameterTypes: parameters.map(engineTypeOf),
    returnType: engineTypeOf(returns),
    specialHandling: true,
    volatile: true,
    mainFunction() {},
  });
  bindings.scalar_function_set_function(declared.scalar_function, (info, input, output) => {
    try {
      bodies.get(name)!(input, output);
    } catch {
      bindings.scalar_function_set_error(info, "A user-defined function failed.");
    }
  });
  connection.registerScalarFunction(declared);
}

/** Makes a JavaScript function callable from SQL. What it throws becomes the task's error, as it was thrown. */
export async function defineFunction(context: SqlContext, name: string, definition: SqlFunction): Promise<void> {
  const { task, scope } = context;
  const { fn } = await task.callback(definition.fn);
  const refuse = (value: unknown, { kind }: { kind: string }): Error =>
    new HibanaError(
      `A user-defined function returned ${describeRecord(value)}, which is no ${kind}. ` +
        "Declare the type that it returns as udf's second argument.",
    );
  const givesText = definition.returns.kind === "string";
  if (!bodies.has(name)) register(context, name, definition);
  context.defer(() => bodies.set(name, undefined));
  bodies.set(name, (input, output) => {
    try {
      const count = bindings.data_chunk_get_size(input);
      const columns = definition.parameters.map((type, index) =>
        readColumn(bindings.data_chunk_get_vector(input, index), type, count),
      );
      const operands = new Array(columns.length);
      const results = new Array(count);
      task.scope = scope;
      for (let row = 0; row < count; row++) {
        for (let i = 0; i < columns.length; i++) operands[i] = columns[i][row];
        const result = refusePromise(fn(...operands), "udf");
        results[row] = givesText && PRINTABLE.has(typeof result) ? String(result) : result;
      }
      writeColumn(output, definition.returns, results, refuse);
    } catch (thrown) {
      task.upstreamError ??= { thrown };
      throw thrown;
    }
  });
}
