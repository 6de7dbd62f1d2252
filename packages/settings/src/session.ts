import path from "node:path";
import { HibanaError } from "#base";
import { type Master, parseMasterUrl } from "./master-url.ts";
import { isStoreKey } from "./store-keys.ts";
import {
  APPLICATION_SETTINGS,
  CONNECTION_SETTINGS,
  type ConnectionSettings,
  readSettings,
  type Settings,
  type SettingTable,
} from "./table.ts";
import { CREDENTIALS_PROVIDER, checkUnknownKey, isAnonymous, nearestKey } from "./unknown-keys.ts";

/** The variable in which `hibana submit` hands its options to the program, as JSON of keys and values. */
export const SUBMITTED_CONF_VARIABLE = "HIBANA_SUBMITTED_CONF";

export const TASK_ENV_PREFIX = "spark.executorEnv.";

export interface SessionConfig {
  /** As the user wrote it. */
  masterUrl: string;
  master: Master;
  name: string;
  settings: Settings;
  /** Holds the token, so it is for the cluster backend alone. */
  connection: ConnectionSettings;
  /** The variables passed to tasks. The values are secrets. */
  env: Record<string, string>;
  /** Every key that was given, the user's own too. Show it only through `hideSecrets`. */
  conf: Record<string, string>;
  /** About keys that have no effect, to be printed once. */
  warnings: string[];
}

const KNOWN_KEYS = [...Object.keys(APPLICATION_SETTINGS), ...Object.keys(CONNECTION_SETTINGS)];

export const isKnownKey = (key: string): boolean => KNOWN_KEYS.includes(key) || isStoreKey(key);

/** The values as text, for a `reader` that takes no key outside its table. */
export function knownSettings(
  reader: string,
  table: SettingTable,
  given: Record<string, unknown>,
): Record<string, string> {
  const unknown = Object.keys(given).find(key => !Object.hasOwn(table, key));
  if (!unknown) return Object.fromEntries(Object.entries(given).map(asText));
  const { key } = nearestKey(unknown, Object.keys(table));
  throw new HibanaError(`${reader} has no setting ${unknown}. Did you mean ${key}?`);
}

function taskEnvironment(conf: Record<string, string>): Record<string, string> {
  const variables = Object.entries(conf)
    .filter(([key]) => key.startsWith(TASK_ENV_PREFIX))
    .map(([key, value]) => [key.slice(TASK_ENV_PREFIX.length), value]);
  for (const [name, value] of variables) {
    if (!/^[^=\0]+$/.test(name) || value.includes("\0")) {
      throw new HibanaError(`Each ${TASK_ENV_PREFIX}NAME needs a name without "=", and no NUL character.`);
    }
  }
  return Object.fromEntries(variables);
}

function asText([key, value]: [string, unknown]): [string, string] {
  if (Array.isArray(value) || ["string", "number", "boolean"].includes(typeof value)) return [key, String(value)];
  throw new HibanaError(`${key} must be a string, number or boolean, not ${value === null ? "null" : typeof value}.`);
}

/**
 * Validates what a session is given. The builder's values (`.master` is `spark.master`, `.appName` is
 * `spark.app.name`) win over those of `hibana submit`, which win over environment variables.
 */
export function resolveSession(given: Record<string, unknown>, env: NodeJS.ProcessEnv = process.env): SessionConfig {
  const submitted = JSON.parse(env[SUBMITTED_CONF_VARIABLE] || "{}");
  const conf = Object.fromEntries(Object.entries({ ...submitted, ...given }).map(asText));
  const warnings = Object.keys(conf)
    .filter(key => !isKnownKey(key) && !key.startsWith(TASK_ENV_PREFIX))
    .flatMap(key => checkUnknownKey(key, conf[key], [...KNOWN_KEYS, TASK_ENV_PREFIX + key.split(".").at(-1)]));

  const settings = readSettings(APPLICATION_SETTINGS, conf, env);
  if (isAnonymous(conf[CREDENTIALS_PROVIDER])) settings["hibana.s3.anonymous"] = true;
  const masterUrl = settings["spark.master"];
  const master = parseMasterUrl(masterUrl);
  if (master.kind === "local" && master.maxFailures) settings["spark.task.maxFailures"] = master.maxFailures;
  const name = (settings["spark.app.name"] ??= path.basename(process.argv[1] ?? "hibana"));
  const connection = readSettings(CONNECTION_SETTINGS, conf, env);
  return { masterUrl, master, name, settings, connection, env: taskEnvironment(conf), conf, warnings };
}
