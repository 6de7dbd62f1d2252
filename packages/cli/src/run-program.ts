import { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { entryFile, redirectRequire, runAsMain } from "#base";
import { resolveSession, type SessionConfig, SUBMITTED_CONF_VARIABLE } from "#settings";
import { isTypeScript, isTypeScriptModule, isWithin } from "./module-kinds.ts";
import { registerProgramHooks } from "./program-hooks.ts";

function canResolve(name: string, from: string): boolean {
  try {
    createRequire(from).resolve(name);
    return true;
  } catch (error) {
    // Any other failure, such as a package that can only be imported, means that it is there.
    return (error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND";
  }
}

export async function loadTypeScriptSupport(folder: string): Promise<void> {
  const [esm, commonJs, { findTsconfig }] = await Promise.all([
    import("tsx/esm/api"),
    import("tsx/cjs/api"),
    import("get-tsconfig"),
  ]);
  // The program's own, wherever it is run from.
  const tsconfig = findTsconfig(folder);
  if (tsconfig) process.env.TSX_TSCONFIG_PATH ??= tsconfig;
  commonJs.register();
  esm.register({ tsconfig: process.env.TSX_TSCONFIG_PATH ?? false });
}

/** Checks the settings, and leaves them where a session that starts in this process finds them. */
export function handOverSettings(conf: Record<string, string>): SessionConfig {
  const session = resolveSession(conf);
  Object.assign(process.env, session.env, { [SUBMITTED_CONF_VARIABLE]: JSON.stringify(session.conf) });
  return session;
}

/**
 * Runs a program in this process as `node` would, so that its arguments, input, signals and exit code need no passing
 * on. If it cannot find hibana or an external package where it lies, it gets that of this installation.
 */
export async function runProgram(entry: string, args: string[], external: string[]): Promise<void> {
  process.argv = [process.execPath, entry, ...args];
  const borrowed = ["hibana", ...external].filter(name => !canResolve(name, entry));
  if (borrowed.length) redirectRequire(specifier => isWithin(borrowed, specifier), entryFile("cli"));
  if (isTypeScript(entry)) await loadTypeScriptSupport(path.dirname(entry));
  // Hooks may start a thread, which plain JavaScript in a project of its own can do without.
  if (isTypeScript(entry) || borrowed.length) registerProgramHooks(borrowed);
  if (isTypeScriptModule(entry)) await import(pathToFileURL(entry).href);
  else runAsMain(entry);
}
