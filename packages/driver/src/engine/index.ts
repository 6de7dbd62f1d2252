export { Engine } from "./engine.ts";
export { DataChangedError, LineageNeededError, TaskError } from "./errors.ts";
export type * from "./types.ts";
