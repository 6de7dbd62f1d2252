import { entryFile, redirectRequire } from "#base";
import { Evaluator, type Library } from "#notebook";
import { isWithin } from "../module-kinds.ts";
import { registerProgramHooks } from "../program-hooks.ts";
import { loadTypeScriptSupport } from "../run-program.ts";

/** The current folder need not have hibana installed, and a copy there would know nothing of the session. */
const BORROWED = ["hibana"];

/** For the shell and the kernel: hibana's exports are globals, and imports are resolved from the current folder. */
export async function startEvaluator(hibana: Library): Promise<Evaluator> {
  redirectRequire(specifier => isWithin(BORROWED, specifier), entryFile("cli"));
  await loadTypeScriptSupport(process.cwd());
  registerProgramHooks(BORROWED);
  Object.assign(globalThis, hibana, { hibana });
  return Evaluator.start(() => hibana.SparkSession.getActiveSession()?.sparkContext.cancelAllJobs());
}
