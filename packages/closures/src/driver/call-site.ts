import path from "node:path";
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

/** The `file:line` at which the user's code called hibana. */
export function callSite(): string {
  // The first three frames are this file's.
  const frames = currentFrames(MAX_FRAMES);
  const index = frames.findIndex((frame, depth) => depth >= 3 && isUsers(frame));
  if (index < 0) return "<unknown>";
  const frame = frames[index];
  const key = `${frame.getFileName()}:${frame.getLineNumber()}:${frame.getColumnNumber()}`;
  let site = sites.get(key);
  if (!site) {
    // Whatever runs TypeScript also maps the text of stacks. This stack has one frame fewer, that of `currentFrames`.
    const mapped = String(stackFrom(Error.prepareStackTrace, index)).split("\n").at(-1)!;
    const [, url, line] = /([^/\\( ]+):(\d+):\d+\)?$/.exec(mapped) ?? /(.*):(\d+):\d+$/.exec(key)!;
    sites.set(
      key,
      (site = `${path.basename(frame.getFileName()!.startsWith("file:") ? url.replaceAll("%20", " ") : url)}:${line}`),
    );
  }
  return site;
}
