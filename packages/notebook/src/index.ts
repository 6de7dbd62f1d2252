export { IncompleteInput } from "./cells/compile.ts";
export { describeError } from "./cells/errors.ts";
export { Evaluator } from "./cells/evaluator.ts";
export { installKernel } from "./kernel/install.ts";
export { runKernel } from "./kernel/kernel.ts";
export type { Library } from "./kernel/workbench.ts";
