import { CodeCache, type KeyTable, type NumberTree, numberTreeOf } from "#records";
import type { Obstacle } from "../compiled/reports.ts";
import type { Outcome, Variant } from "../compiled/variants.ts";
import type { Compiling } from "../loop/segment.ts";
import type { Folding } from "./combine-template.ts";
import { type TypedFolding, TypedTotals } from "./typed-totals.ts";

const variants = new CodeCache<Variant<TypedFolding>>();

/** The arrangement that a folding's values had last, so that a later task can start with typed totals. */
const lastTrees = new CodeCache<{ tree?: NumberTree }>();

export const lastTreeOf = ({ fingerprint }: Folding): { tree?: NumberTree } => lastTrees.get(fingerprint, () => ({}));

/** Typed totals for values of that arrangement, or why there can be none. */
export function typedTotalsFor(
  { compiler, task, newVariant }: Compiling,
  table: KeyTable,
  folding: Folding,
  value: NumberTree | undefined,
): { typed?: TypedTotals; obstacle?: Obstacle } {
  const { functions, zero, fingerprint } = folding;
  if (!functions) return {};
  if (!value || (zero && !numberTreeOf(zero.value)))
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
  return found ? { typed: new TypedTotals(table, found.code, found.bound) } : { obstacle: variant.outcome?.refusal };
}
