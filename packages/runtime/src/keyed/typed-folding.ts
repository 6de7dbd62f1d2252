import { CodeCache, type NumberTree, numberTreeOf } from "#records";
import type { Obstacle } from "../compiled/reports.ts";
import type { Outcome, Variant } from "../compiled/variants.ts";
import type { Compiling } from "../loop/segment.ts";
import type { Folding } from "./combine-template.ts";
import type { TypedFolding } from "./typed-totals.ts";

/** What the compiler needs to know of a folding. */
export type Foldable = Pick<Folding, "functions" | "zero" | "fingerprint">;

/** `bound` has this task's values for the code's `start`, and then for its `merge`. */
export interface BoundFolding {
  code: TypedFolding;
  bound: unknown[][];
}

const variants = new CodeCache<Variant<TypedFolding>>();

/** The arrangement that a folding's values had last, so that a later task can start with typed totals. */
const lastTrees = new CodeCache<{ tree?: NumberTree }>();

export const lastTreeOf = ({ fingerprint }: Foldable): { tree?: NumberTree } => lastTrees.get(fingerprint, () => ({}));

/** The code of typed totals for values of that arrangement, or why there can be none. */
export function typedFoldingFor(
  { compiler, task, newVariant }: Compiling,
  folding: Foldable,
  value: NumberTree | undefined,
): { found?: BoundFolding; obstacle?: Obstacle } {
  const { functions, zero, fingerprint } = folding;
  if (!functions) return {};
  if (!value || (zero && !numberTreeOf(zero.value, task.classes)))
    return { obstacle: { message: `${value ? "starts from" : "is given"} something other than plain numbers` } };
  const exactly = (_: string, part: unknown): unknown => (typeof part === "number" ? `${part} ${1 / part}` : part);
  const variant = variants.get(`${fingerprint} ${JSON.stringify([value, zero], exactly)}`, newVariant);
  const compile = (): Outcome<TypedFolding> => {
    const compiled = compiler.compileTotals({
      program: task.program,
      functions,
      zero,
      value,
      findings: variant.findings,
    });
    return { code: { ...compiled, plan: { kind: "combine", tree: value } } };
  };
  const found = variant.boundFor(task.program, functions, compile, ({ start, merge }) => [
    start.bindings,
    merge.bindings,
  ]);
  return found ? { found } : { obstacle: variant.outcome?.refusal };
}
