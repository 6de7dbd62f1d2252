import type { Debugger } from "node:inspector";
import path from "node:path";
import { fileURLToPath } from "node:url";
import { PACKAGE_ROOT, remembered } from "#base";
import { ask, type ParsedScript, parsedScripts, positionOf, withDebugger } from "./inspector.ts";

/** A piece of source that V8 has compiled. */
export interface Script {
  id: string;
  /** Empty for evaluated text. */
  url: string;
  /** Its absolute path, if it is a file. */
  file: string | undefined;
  isModule: boolean;
  /** The folder of the installed package that it belongs to. */
  packageFolder: string | undefined;
  parsed: ParsedScript | undefined;
}

const OWN_FOLDER = path.join(PACKAGE_ROOT, "dist") + path.sep;

export const isOwnFile = (file: string | undefined): boolean => file?.startsWith(OWN_FOLDER) ?? false;

export function fileOf(url: string): string | undefined {
  if (url.startsWith("file:")) return fileURLToPath(url);
  return path.isAbsolute(url) ? url : undefined;
}

const PACKAGE_FOLDER = /^.*[/\\]node_modules[/\\](?:@[^/\\]+[/\\])?[^/\\.][^/\\]*(?=[/\\])/;

/** The program itself may be installed, as a command is. Its own package is then the user's code. */
const programFolder = (): string | undefined => PACKAGE_FOLDER.exec(process.argv[1] ?? "")?.[0];

export function packageFolderOf(file: string | undefined): string | undefined {
  const folder = PACKAGE_FOLDER.exec(file ?? "")?.[0];
  return folder === PACKAGE_ROOT || folder === programFolder() ? undefined : folder;
}

const scripts = new Map<string, Script>();

export function scriptById(id: string): Script {
  return remembered(scripts, id, () => {
    if (!parsedScripts.has(id)) withDebugger(() => {});
    const parsed = parsedScripts.get(id);
    const url = parsed?.url ?? "";
    const file = fileOf(url);
    return { id, url, file, isModule: parsed?.isModule ?? false, packageFolder: packageFolderOf(file), parsed };
  });
}

/** In the order in which they were compiled, as of the last time that an unknown one was met. */
export function knownScripts(): Script[] {
  return [...parsedScripts.keys()].sort((a, b) => Number(a) - Number(b)).map(scriptById);
}

export function sourceOf(script: Script): string {
  const request = { scriptId: script.id };
  return withDebugger(() => ask<Debugger.GetScriptSourceReturnType>("Debugger.getScriptSource", request).scriptSource);
}

/** Gives nothing for a native function, or for a value that is no function. */
export function scriptOf(value: unknown): Script | undefined {
  const position = typeof value === "function" && positionOf(value);
  return position ? scriptById(position.scriptId) : undefined;
}

export type Origin = "native" | "node" | "package" | "user";

export function originOf(fn: object): Origin {
  const script = scriptOf(fn);
  if (!script) return "native";
  if (script.url.startsWith("node:")) return "node";
  return script.packageFolder ? "package" : "user";
}
