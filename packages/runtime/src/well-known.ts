import { ValueMap } from "#records";
import { LIBRARY } from "./library/index.ts";
import { SparkFiles, TaskContext } from "./shared/task-context.ts";

/** The values of hibana's own that a closure may refer to. Driver and slot both have them, so they travel by name. */
export const WELL_KNOWN: Record<string, unknown> = { ...LIBRARY, SparkFiles, TaskContext, ValueMap };
