// What a master keeps in an application's folder beside its event log. The master's pages and the history both read it.
import fs from "node:fs";
import path from "node:path";
import { buffer } from "node:stream/consumers";
import { stripVTControlCharacters } from "node:util";
import type { ApplicationSummary } from "#plan";

export const STATE_FILE = "state.json";
export const DRIVER_LOG_FILE = "driver.log";

/** Raised whenever an application's folder would no longer be read rightly. */
export const STATE_VERSION = 1;

const DRIVER_OUTPUT_BYTES = 128 * 2 ** 10;

export interface SavedApplication {
  version: number;
  application: ApplicationSummary;
}

export interface OutputLine {
  /** Where it starts in the file. */
  offset: number;
  text: string;
}

export const readSavedApplication = (folder: string): SavedApplication =>
  JSON.parse(fs.readFileSync(path.join(folder, STATE_FILE), "utf8"));

/** The last lines that a submitted application's driver has printed, if any. */
export async function readDriverOutput(folder: string): Promise<OutputLine[] | undefined> {
  const file = path.join(folder, DRIVER_LOG_FILE);
  const size = fs.statSync(file, { throwIfNoEntry: false })?.size;
  if (!size) return undefined;
  const start = Math.max(0, size - DRIVER_OUTPUT_BYTES);
  const bytes = await buffer(fs.createReadStream(file, { start, end: size - 1 }));
  const lines: OutputLine[] = [];
  for (let at = 0, end: number; at < bytes.length; at = end) {
    end = bytes.indexOf("\n", at) + 1 || bytes.length;
    lines.push({ offset: start + at, text: stripVTControlCharacters(bytes.toString("utf8", at, end)).trimEnd() });
  }
  // The first is only the end of a line.
  return start > 0 && lines.length > 1 ? lines.slice(1) : lines;
}
