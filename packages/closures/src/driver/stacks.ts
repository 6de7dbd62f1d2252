import fs from "node:fs";
import { pathToFileURL } from "node:url";
import type { TraceMap } from "@jridgewell/trace-mapping";
import { remembered } from "#base";
import { SHIFT_TAG, shiftsByTag } from "./factory-text.ts";
import { lazily } from "./lazy.ts";
import { fileOf, isOwnFile, knownScripts, type Script } from "./scripts.ts";

const traceMapping = lazily<typeof import("@jridgewell/trace-mapping")>("@jridgewell/trace-mapping");

const FRAME = /^(\s+at (?:async )?(?:.*? \()?)(.*?):(\d+):(\d+)(\)?)$/;

const sourceMaps = new WeakMap<Script, TraceMap | null>();

function readSourceMap({ file, parsed }: Script): TraceMap | null {
  if (!file || !parsed?.sourceMapURL) return null;
  const { TraceMap } = traceMapping();
  try {
    const url = new URL(parsed.sourceMapURL, pathToFileURL(file));
    if (url.protocol !== "data:") return new TraceMap(fs.readFileSync(url, "utf8"), url.href);
    return new TraceMap(Buffer.from(url.pathname.split(",")[1], "base64").toString(), pathToFileURL(file).href);
  } catch {
    // A missing or broken map must not hide the error whose stack this is.
    return null;
  }
}

function unshifted(tag: string | undefined, line: number, column: number): number {
  const passed = (shiftsByTag.get(tag ?? "") ?? []).filter(shift => shift[0] === line && shift[1] <= column);
  return passed.reduce((result, [, , by]) => result - by, column);
}

/** `line` and `column` count from 1, as in a stack. */
function originalPlace(script: Script, line: number, column: number): string {
  const map = remembered(sourceMaps, script, () => readSourceMap(script));
  const original = map && traceMapping().originalPositionFor(map, { line, column: Math.max(0, column - 1) });
  if (!original?.source) return `${script.file ?? script.url}:${line}:${column}`;
  return `${fileOf(original.source) ?? original.source}:${original.line}:${original.column + 1}`;
}

/**
 * Puts a task's stack in terms of the user's source files, without the engine's frames.
 * `driverFileOf` gives the driver's path for a file of a shipped package.
 */
export function mapStack(stack: string, driverFileOf: (file: string) => string | undefined): string {
  const scripts = new Map(knownScripts().map(script => [script.url, script]));
  const lines: string[] = [];
  /** Frames of built-in functions, which are of interest only if the user's code called them. */
  let builtIn: string[] = [];
  let foundUsers = false;
  for (const text of stack.split("\n")) {
    if (!/^\s+at /.test(text)) {
      lines.push(text);
      continue;
    }
    const [, before, taggedUrl = "", line, column, after] = FRAME.exec(text) ?? [];
    const url = taggedUrl.replace(SHIFT_TAG, "");
    const script = url && !url.startsWith("node:") ? scripts.get(url) : undefined;
    const packageFile = driverFileOf(fileOf(url) ?? "");
    if (packageFile || (script && !isOwnFile(script.file))) {
      const originalColumn = unshifted(SHIFT_TAG.exec(taggedUrl)?.[1], Number(line) - 1, Number(column) - 1) + 1;
      const place = packageFile
        ? `${packageFile}:${line}:${column}`
        : originalPlace(script!, Number(line), originalColumn);
      lines.push(...builtIn.splice(0), before + place + after);
      foundUsers = true;
    } else if (!url || url.startsWith("node:")) {
      builtIn.push(text);
    } else {
      builtIn = [];
    }
  }
  // With no frame of the user's, the fault may be the engine's own, and its frames are all there is to go on.
  return foundUsers ? lines.join("\n") : stack;
}
