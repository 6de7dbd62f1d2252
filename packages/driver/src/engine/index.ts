export { Engine } from "./engine.ts";
export { DataChangedError, TaskError } from "./errors.ts";
export type * from "./types.ts";
