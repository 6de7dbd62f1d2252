import { split } from "shlex";

/** Splits as a POSIX shell does. On Windows a backslash parts folders, so there it escapes nothing. */
export function wordsOf(command: string, platform: NodeJS.Platform = process.platform): string[] {
  if (platform !== "win32") return split(command);
  // No argument can hold a NUL.
  return split(command.replaceAll("\\", "\0")).map(word => word.replaceAll("\0", "\\"));
}
