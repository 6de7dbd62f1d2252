import fs from "node:fs";
import path from "node:path";
import { HibanaError } from "#base";
import { TASK_ENV_PREFIX } from "./session.ts";

/** The real path of a program that is to be submitted. */
export function existingFile(file: string): string {
  if (fs.statSync(file, { throwIfNoEntry: false })?.isFile()) return fs.realpathSync(file);
  throw new HibanaError(`There is no file ${path.resolve(file)} to run.`);
}

function variable(given: string): [string, string] {
  const [name, ...value] = given.split("=");
  if (value.length) return [name, value.join("=")];
  if (process.env[name] !== undefined) return [name, process.env[name]];
  throw new HibanaError(
    `The variable ${name} is not set here, so it cannot be passed on. Set it, or write ${name}=VALUE.`,
  );
}

/** The settings that pass these variables to tasks. In a list, each is `NAME=VALUE`, or the name of one set here. */
export function passedVariables(env: Record<string, string> | string[]): Record<string, string> {
  const variables = Array.isArray(env) ? env.map(variable) : Object.entries(env);
  return Object.fromEntries(variables.map(([name, value]) => [TASK_ENV_PREFIX + name, value]));
}
