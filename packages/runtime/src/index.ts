export * from "./library/index.ts";
export { reportError } from "./report-error.ts";
export { TaskRunner } from "./runner.ts";
export { driverFiles, SparkFiles, TaskContext } from "./shared/task-context.ts";
export type { SlotSetup } from "./slot-setup.ts";
export { WELL_KNOWN } from "./well-known.ts";
