// A store's own code throws only the reason and the cure. What was being done, and to which path, is added here.
import { HibanaError } from "#base";
import type { ListedFile } from "#plan";
import { changedError } from "../errors.ts";
import type { InputFile } from "../file-system.ts";
import { remoteInput } from "../streams.ts";
import { type Bytes, download } from "./download.ts";

/** A `HibanaError` is for the user to mend. Any other may pass, so a task that meets one is tried again. */
function faultIn(verb: string, path: string, cause: unknown): Error {
  const reason = cause instanceof Error ? cause.message : String(cause);
  const message = `Cannot ${verb} ${path}: ${reason.replace(/\.?$/, ".")}`;
  return cause instanceof HibanaError ? new HibanaError(message) : new Error(message);
}

export async function doing<T>(verb: string, path: string, action: () => Promise<T>): Promise<T> {
  try {
    return await action();
  } catch (error) {
    throw faultIn(verb, path, error);
  }
}

/** `fetch` gives nothing if the listed version of the file has gone. It is asked for at most `mostBytes` at a time. */
export function versionedInput(
  { path }: ListedFile,
  fetch: (start: number, end: number) => Promise<Bytes | undefined>,
  mostBytes: number = Number.MAX_SAFE_INTEGER,
): InputFile {
  return remoteInput(async function* (start, end) {
    const changed = changedError(path);
    try {
      for (let from = start; from < end; from += mostBytes) {
        const to = Math.min(end, from + mostBytes);
        yield* download(from, to, async position => (await fetch(position, to)) ?? Promise.reject(changed));
      }
    } catch (error) {
      throw error === changed ? changed : faultIn("read", path, error);
    }
  });
}
