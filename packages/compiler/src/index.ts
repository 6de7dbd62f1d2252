// Functions' syntax in, a stage's loop out. Only a slot that has met enough records loads this.
export { type CompiledFunction, compileFunction, missed } from "./compile-function.ts";
export { type CompiledLoop, compileLoop, failure, type LoopRequest } from "./compile-loop.ts";
export { type CompiledTotals, compileTotals, type TotalsProcedure } from "./compile-totals.ts";
export type { FunctionSyntax, Program, Syntax } from "./program.ts";
export type { SinkPlan } from "./sinks/index.ts";
export type { Source } from "./sources/index.ts";
export { Chunk } from "./support/chunk.ts";
export { type Guard, type Position, Refusal } from "./values/attempt.ts";
export { type Binding, bind } from "./values/bindings.ts";
export type { Finding } from "./values/decisions.ts";
