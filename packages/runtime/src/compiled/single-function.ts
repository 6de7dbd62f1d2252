import type { CompiledFunction } from "#compiler";
import { CodeCache } from "#records";
import type { Compiling } from "../loop/segment.ts";
import type { Callback } from "../task.ts";
import type { Outcome, Tally, Variant } from "./variants.ts";

type Fn = (first: unknown, second?: unknown) => unknown;

const variants = new CodeCache<Variant<CompiledFunction & Tally>>();

/** A function that does just what the user's does, faster, or nothing. */
export function inlined(
  { compiler, task: { program }, newVariant }: Compiling,
  { fn, fingerprint }: Pick<Callback, "fingerprint"> & { fn: Fn },
  arity: 1 | 2,
  stateMayChange: () => boolean,
): Fn | undefined {
  const { missed } = compiler;
  const variant = variants.get(`${arity} ${fingerprint}`, newVariant);
  const compile = (): Outcome<CompiledFunction & Tally> => {
    const code = compiler.compileFunction(program, fn, arity, variant.findings);
    return { code: code && { ...code, records: 0, misses: [] } };
  };
  const prepare = (): ReturnType<typeof variant.boundFor> => {
    const found = variant.boundFor(program, [fn], compile, code => [code.bindings]);
    return found?.code.readsState && stateMayChange() ? undefined : found;
  };
  let ready = prepare();
  if (!ready) return undefined;
  return (first, second) => {
    if (ready) {
      const { code, bound } = ready;
      code.records++;
      const result = code.run(first, bound[0], second);
      if (result !== missed) return result;
      if (variant.noteMiss(code, missed.guard)) ready = prepare();
    }
    return arity === 1 ? fn(first) : fn(first, second);
  };
}
