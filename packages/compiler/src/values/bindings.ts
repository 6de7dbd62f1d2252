// Compiled code is kept for later tasks, each of which has its own copy of the captured values. A binding says how to
// find one of those from the stage's functions, and what the code takes for granted about it.
import type { Program } from "../program.ts";
import type { Site } from "./value.ts";

export interface Binding {
  site: Site;
  /** The binding that it is found from. Without one, it is found from the list of the stage's functions. */
  parent?: number;
  find(parent: never, program: Program): unknown;
  fits(value: unknown, program: Program): boolean;
}

/** A task's own value for each binding, and the bindings that their values do not fit. */
export function bind(
  bindings: Binding[],
  functions: unknown[],
  program: Program,
): { values: unknown[]; misfits: Binding[] } {
  const values: unknown[] = [];
  const misfits: Binding[] = [];
  for (const binding of bindings) {
    const { parent } = binding;
    const isOrphan = parent !== undefined && (values[parent] === undefined || misfits.includes(bindings[parent]));
    const value = isOrphan
      ? undefined
      : binding.find((parent === undefined ? functions : values[parent]) as never, program);
    if (!isOrphan && !binding.fits(value, program)) misfits.push(binding);
    values.push(value);
  }
  return { values, misfits };
}
