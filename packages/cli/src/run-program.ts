import Module, { createRequire } from "node:module";
import path from "node:path";
import { pathToFileURL } from "node:url";
import { entryFile } from "#base";
import { resolveSession, type SessionConfig, SUBMITTED_CONF_VARIABLE } from "#settings";
import { isTypeScript, isTypeScriptModule, isWithin } from "./module-kinds.ts";

function canResolve(name: string, from: string): boolean {
  try {
    createRequire(from).resolve(name);
    return true;
  } catch (error) {
    // Any other failure, such as a package that can only be imported, means that it is there.
    return (error as NodeJS.ErrnoException).code !== "MODULE_NOT_FOUND";
  }
}

/** Node 20 has no public hook for `require`. */
function lendToCommonJs(borrowed: string[]): void {
  const loader = Module as unknown as { _resolveFilename(request: string, ...rest: unknown[]): string };
  const resolveFilename = loader._resolveFilename;
  const here = Object.assign(new Module(entryFile("cli")), {
    filename: entryFile("cli"),
    paths: createRequire(entryFile("cli")).resolve.paths("hibana"),
  });
  loader._resolveFilename = function (request, parent, ...rest) {
    return resolveFilename.call(this, request, isWithin(borrowed, request) ? here : parent, ...rest);
  };
}

async function loadTypeScriptSupport(entry: string): Promise<void> {
  const [esm, commonJs, { findTsconfig }] = await Promise.all([
    import("tsx/esm/api"),
    import("tsx/cjs/api"),
    import("get-tsconfig"),
  ]);
  // The program's own, wherever it is run from.
  const tsconfig = findTsconfig(path.dirname(entry));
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
  if (borrowed.length) lendToCommonJs(borrowed);
  if (isTypeScript(entry)) await loadTypeScriptSupport(entry);
  // Hooks start a thread, which plain JavaScript in a project of its own can do without.
  if (isTypeScript(entry) || borrowed.length) {
    Module.register(pathToFileURL(entryFile("program-hooks")), { data: borrowed });
  }
  if (isTypeScriptModule(entry)) await import(pathToFileURL(entry).href);
  else Module.runMain(entry);
}
