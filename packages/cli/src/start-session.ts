import fs from "node:fs";
import { pathToFileURL } from "node:url";
import { entryFile } from "#base";
import type { SparkSession } from "#hibana";
import type { Library } from "#notebook";
import { homeFolder } from "#protocol";
import type { Given } from "./options.ts";
import { handOverSettings } from "./run-program.ts";

/** Sessions then start with these settings. `home` is the folder for a history, which exists if there is a terminal. */
export async function loadLibrary(given: Given): Promise<{ hibana: Library; home: string }> {
  const home = homeFolder(handOverSettings(given).connection);
  if (process.stdin.isTTY) fs.mkdirSync(home, { recursive: true, mode: 0o700 });
  // The library as a program has it, and not a copy within this command, so that closures can refer to its classes.
  const hibana: Library = await import(pathToFileURL(entryFile("index")).href);
  return { hibana, home };
}

/** A session for a prompt. */
export async function startSession(given: Given): Promise<{ hibana: Library; spark: SparkSession; home: string }> {
  const { hibana, home } = await loadLibrary(given);
  return { hibana, spark: await hibana.SparkSession.builder().getOrCreate(), home };
}
