import { DuckDBScalarFunction } from "@duckdb/node-api";
import bindings, { type DataChunk, type Vector } from "@duckdb/node-bindings";
import { BUILTIN_PREFIX } from "#plan";
import type { DataType } from "#schema";
import type { Connection } from "./engine.ts";
import { readOperands } from "./from-engine.ts";
import { sweepAfter } from "./sweep.ts";
import { type Refusal, writeColumn } from "./to-engine.ts";
import { engineTypeOf } from "./types.ts";

export interface ScalarFunction {
  parameters: DataType[];
  returns: DataType;
  /** Gives a result for each of `count` rows, whose operands come in `columns`. */
  apply(columns: ArrayLike<unknown>[], count: number): unknown[];
  refuse: Refusal;
  /** The zone whose days fill date results. */
  timeZone?: string;
  /** The query's own error says only that a function failed. */
  failed(thrown: unknown): void;
}

/** A name is registered with the process's database for good, while each task has its own copy of the function. */
const defined = new Map<string, ScalarFunction | undefined>();

function call(
  { parameters, returns, apply, refuse, timeZone }: ScalarFunction,
  input: DataChunk,
  output: Vector,
): void {
  const count = bindings.data_chunk_get_size(input);
  const columns = parameters.map((type, index) =>
    readOperands(bindings.data_chunk_get_vector(input, index), type, count),
  );
  writeColumn(output, returns, apply(columns, count), refuse, timeZone);
  sweepAfter(parameters.length + 1);
}

function register(connection: Connection, name: string, { parameters, returns }: ScalarFunction): void {
  const declared = DuckDBScalarFunction.create({
    name,
    parameterTypes: parameters.map(engineTypeOf),
    returnType: engineTypeOf(returns),
    specialHandling: true,
    volatile: !name.startsWith(BUILTIN_PREFIX),
    mainFunction() {},
  });
  bindings.scalar_function_set_function(declared.scalar_function, (info, input, output) => {
    try {
      call(defined.get(name)!, input, output);
    } catch (thrown) {
      defined.get(name)?.failed(thrown);
      bindings.scalar_function_set_error(info, "A user-defined function failed.");
    }
  });
  connection.registerScalarFunction(declared);
}

/** Makes `fn` callable from SQL, and gives the way to let go of it. A name keeps the types that it first had. */
export function defineScalarFunction(connection: Connection, name: string, fn: ScalarFunction): () => void {
  if (!defined.has(name)) register(connection, name, fn);
  defined.set(name, fn);
  return () => void defined.set(name, undefined);
}
