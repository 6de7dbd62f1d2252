import type { Step } from "./parts.ts";

/** Where a value is in a fresh copy of a package. */
export interface Location {
  file: string;
  steps: Step[];
}

/** What a walk over changes needs to know. */
export interface SetUpView {
  /** The files that a slot loads, in order, before it applies the changes. */
  files: string[];
  /** The packages whose exports may be the set-up's work, and so have no names but their locations. */
  folders: Set<string>;
  locationOf(value: unknown): Location | undefined;
}

export const SET_UP_CURE: string =
  "Move the set-up into sc.setup(() => { … }), which runs it on the driver now and in every slot before its first task.";
