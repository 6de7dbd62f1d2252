export { describeFailure } from "./failures.ts";
export type * from "./interface.ts";
export type { Graph } from "./pipeline.ts";
export { Scheduler } from "./scheduler.ts";
