import { unescape as unescapePercents } from "node:querystring";
import { remembered } from "#base";
import { fileOf, isOwnFile } from "./scripts.ts";

/** More than the frames that hibana puts between the user's call and here. */
const MAX_FRAMES = 24;

function stackFrom(format: typeof Error.prepareStackTrace, frames: number): unknown {
  const { prepareStackTrace, stackTraceLimit } = Error;
  Object.assign(Error, { prepareStackTrace: format, stackTraceLimit: frames });
  try {
    return new Error().stack;
  } finally {
    Object.assign(Error, { prepareStackTrace, stackTraceLimit });
  }
}

export function currentFrames(limit: number): NodeJS.CallSite[] {
  return stackFrom((_error, frames) => frames, limit) as NodeJS.CallSite[];
}

const ownUrls = new Map<string, boolean>();
const sites = new Map<string, string>();

function isUsers(frame: NodeJS.CallSite): boolean {
  const url = frame.getFileName();
  return Boolean(url) && !remembered(ownUrls, url!, () => url!.startsWith("node:") || isOwnFile(fileOf(url!)));
}

/** A file's name may hold spaces and brackets. A script with no folder, such as a REPL's, has neither. */
const [IN_FILE, IN_SCRIPT] = [/[/\\]([^/\\]+):(\d+):\d+\)?$/, /([^( ]+):(\d+):\d+\)?$/];

/** The `file:line` of a stack's last frame. */
function siteIn(stack: string): string | undefined {
  const frame = stack.split("\n").at(-1)!;
  const [, name, line] = IN_FILE.exec(frame) ?? IN_SCRIPT.exec(frame) ?? [];
  return name && `${frame.includes("file:/") ? unescapePercents(name) : name}:${line}`;
}

/** The `file:line` at which the user's code called hibana. */
export function callSite(): string {
  // The first three frames are this file's.
  const frames = currentFrames(MAX_FRAMES);
  const index = frames.findIndex((frame, depth) => depth >= 3 && isUsers(frame));
  if (index < 0) return "<unknown>";
  const frame = frames[index];
  const key = `${frame.getFileName()}:${frame.getLineNumber()}:${frame.getColumnNumber()}`;
  // Whatever runs TypeScript also maps the text of stacks. This stack has one frame fewer, that of `currentFrames`.
  if (!sites.has(key)) sites.set(key, siteIn(String(stackFrom(Error.prepareStackTrace, index))) ?? siteIn(key)!);
  return sites.get(key)!;
}
