// What the compiler made of a stage's functions: as slots report it, and as users read it.
import type { NodeId } from "./graph.ts";

/** Names a piece of advice, which the driver puts into words. */
export type Cure = "effect" | "state" | "pattern" | "private" | "order" | "uneven";

export interface ReportedOperator {
  node: NodeId;
  label: string;
  callSite?: string;
}

export interface ReportedRefusal {
  node: NodeId;
  /** Reads on from "because it". */
  reason: string;
  /** As a stack frame would say it, before any source map. */
  place?: string;
  cure?: Cure;
}

/** What became of one loop's steps, or of one combine's totals, in a task that met enough records. */
export interface LoopReport {
  part: "function" | "totals";
  operators: ReportedOperator[];
  /** The first so many of them. */
  compiled: NodeId[];
  /** Why the next one was not. */
  refusal?: ReportedRefusal;
  /** How many records went into a compiled loop, and how many of those were then left to the user's functions. */
  records: number;
  misses: number;
}

/** What the compiler made of one operator, over all the tasks of a stage. */
export interface CompilerNote extends ReportedOperator, Pick<LoopReport, "part" | "records" | "misses"> {
  /** Whether any task ran it compiled. With a `reason` too, others did not. */
  compiled: boolean;
  /** Why not, as a clause such as "it reads the clock". */
  reason?: string;
  /** The `file:line` in the user's source that the reason is about. */
  line?: string;
  advice?: string;
}
